"""The stream's second process, which runs the steps' loop and compacts, one tick each time that it is asked."""

import gc
import multiprocessing
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from herdline.cli.compose import build_service
from herdline.cli.processes import in_background, stop_signal
from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.history.readings.compaction import compact_in_turn
from herdline.pipeline.task import Share
from herdline.runtime.clock import Clock
from herdline.runtime.settings import Settings
from herdline.runtime.telemetry import metrics
from herdline.runtime.telemetry.start import flush, start

_METRICS = {metric.name: metric for metric in metrics.ALL}


class StepsProcess:
    """It works only while its parent asks, so it stops with a parent that stalls, and ends with one that dies."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._arguments = settings, clock
        self._start()

    def run(self, share: Share) -> None:
        try:
            self._pipe.send(share)
            recorded, failure = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            code = self._process.exitcode
            self._start()
            raise UnavailableError(f"its process ended with code {code}, and was started again") from None
        for name, value, labels in recorded:
            _METRICS[name].record(value, **labels)
        if failure:
            raise UnavailableError(failure)

    def close(self) -> None:
        self._pipe.close()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs, *self._arguments), name="steps")
        self._process.start()
        theirs.close()


def serve(pipe: Connection, settings: Settings, clock: Clock) -> None:
    stop_signal()
    start(settings, "stream", recorded := list[metrics.Recorded]())
    pipeline, share, stop = build_service(settings, clock).pipeline, Share(()), threading.Event()
    pipeline.around.online.open()
    # Otherwise each full collection walks the libraries' objects again, and stalls a tick.
    gc.freeze()
    with (
        in_background("compaction", lambda: compact_in_turn(pipeline.history, share.farm_ids, stop), stop),
        suppress(EOFError, ConnectionError),
    ):
        while True:
            share, failure = pipe.recv(), ""
            pipeline.keep_only(share.farm_ids or ())
            try:
                pipeline.steps.run(share)
            except HerdlineError as error:
                failure = str(error)
            pipe.send(([recorded.pop(0) for _ in range(len(recorded))], failure))
    flush()
