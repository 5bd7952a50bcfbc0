"""A server process with a log, which can be stopped, killed and started again."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil


def listening(port: int) -> Callable[[], bool]:
    def check() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    return check


class Process:
    def __init__(
        self,
        command: Sequence[object],
        log: Path,
        ready: Callable[[], bool] = lambda: True,
        env: Mapping[str, str] | None = None,
        stop_signal: int = signal.SIGTERM,
    ) -> None:
        self.log = log
        self._command, self._ready, self._env = list(map(str, command)), ready, {**os.environ, **(env or {})}
        self._stop_signal = stop_signal
        self._popen: subprocess.Popen[bytes] | None = None

    def start(self) -> "Process":
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._env,
                start_new_session=True,
            )
        return self

    def wait_ready(self, timeout_s: float = 400) -> "Process":
        deadline = time.monotonic() + timeout_s
        while not self._ready():
            if not self.running or time.monotonic() > deadline:
                raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-4000:]}")
            time.sleep(0.2)
        return self

    @property
    def running(self) -> bool:
        return self._popen is not None and self._popen.poll() is None

    def tree(self) -> list[psutil.Process]:
        """It and everything that it started."""
        if not (self._popen and self.running):
            return []
        own = psutil.Process(self._popen.pid)
        return [own, *own.children(recursive=True)]

    def signal(self, number: int) -> None:
        if self._popen:
            self._popen.send_signal(number)

    def stop(self, timeout_s: float = 30) -> int | None:
        """Ask it to end, kill whatever is then left of it, and give its exit status."""
        if self._popen is None:
            return None
        tree = self.tree()
        if timeout_s:
            self.signal(self._stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(timeout_s)
        for process in tree:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return self._popen.wait()

    def kill(self) -> None:
        self.stop(timeout_s=0)
