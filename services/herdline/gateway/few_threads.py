"""Threads for short calls, which go faster when few of them contend for the interpreter's lock.

With a thread for each call, eight connections reading one animal's features cost about a tenth more CPU on busy
cores. Threads contend more on idle ones.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from herdline.gateway.admission import THREADS_MAX

SHORT_METHODS = ("Features.GetFeatures",)
_USUAL = 2
_PATIENCE_S = 0.01


class FewThreads(ThreadPoolExecutor):
    """Two calls run at a time. One that has waited 10 ms gets a thread of its own, so a stuck call holds up none."""

    def __init__(self) -> None:
        super().__init__(THREADS_MAX, "short")
        self._waiting: deque[tuple[float, Future[Any], Callable[[], Any]]] = deque()
        self._running, self._watching, self._guard = 0, False, threading.Lock()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        with self._guard:
            self._waiting.append((time.monotonic(), future, partial(function, *arguments, **named)))
            if self._running < _USUAL:
                self._add_thread()
            elif not self._watching:
                self._watching = True
                super().submit(self._watch)
        return future

    def _add_thread(self) -> None:
        super().submit(self._work)
        self._running += 1

    def _work(self) -> None:
        first = True
        while True:
            with self._guard:
                if not self._waiting or (self._running > _USUAL and not first):
                    self._running -= 1
                    return
                (_, future, call), first = self._waiting.popleft(), False
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(error)

    def _watch(self) -> None:
        while True:
            time.sleep(_PATIENCE_S)
            with self._guard:
                if not self._waiting:
                    self._watching = False
                    return
                late_before = time.monotonic() - _PATIENCE_S
                for _ in range(sum(since < late_before for since, _, _ in self._waiting)):
                    self._add_thread()
