"""Running until told to stop."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from threadpoolctl import threadpool_limits

from herdline.domain.errors import HerdlineError
from herdline.gateway.main import Addresses, serving
from herdline.history.readings.compaction import compact_in_turn
from herdline.pipeline.task import Share
from herdline.runtime import telemetry
from herdline.runtime.telemetry.start import start
from herdline.service.core import Service
from herdline.worker.chore import all_chores

log = logging.getLogger(__name__)


def stop_signal() -> threading.Event:
    """An event that Ctrl-C and SIGTERM set, so that a process can finish its batch."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    # With the default 5 ms, one busy thread adds that much to every step of a request.
    sys.setswitchinterval(0.0005)
    # A server's matrices are small, and BLAS's threads spin between them: they tripled the cost of a collar.
    threadpool_limits(1, "blas")
    return stop


@contextmanager
def in_background(
    name: str, step: Callable[[], object], stop: threading.Event, vital: bool = False
) -> Iterator[None]:
    """Repeat a step on a thread until the block ends. A failure is logged, and the step is tried again."""

    def repeat() -> None:
        telemetry.beat(name, False, vital)
        while not stop.is_set():
            try:
                step()
                telemetry.beat(name, True, vital)
            except Exception as error:
                telemetry.beat(name, False, vital)
                log.error("%s: %s", name, error, exc_info=None if isinstance(error, HerdlineError) else error)
                stop.wait(1)

    thread = threading.Thread(target=repeat, name=name)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def embedded(service: Service, stop: threading.Event) -> Iterator[Addresses]:
    """The whole embedded profile: the gateway, and the pipeline's work behind it."""
    start(service.settings, "embedded")
    pipeline = service.pipeline

    pipeline.around.online.open()
    with (
        in_background("collars", partial(pipeline.collars.run, Share()), stop, vital=True),
        in_background("steps", partial(pipeline.steps.run, Share()), stop, vital=True),
        in_background("compaction", partial(compact_in_turn, pipeline.history, None, stop), stop),
        doing_chores(service, stop),
        serving(service) as addresses,
    ):
        yield addresses


@contextmanager
def doing_chores(service: Service, stop: threading.Event) -> Iterator[None]:
    """The worker: each chore on a thread of its own, so that a slow one delays no other."""
    with ExitStack() as stack:
        for name, chore in all_chores().items():
            stack.enter_context(in_background(name, partial(chore.once, service, stop), stop))
        yield
