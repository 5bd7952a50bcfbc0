"""Whether a process is making progress, told by its loops."""

import time

from herdline.runtime.telemetry import metrics

_loops: set[str] = set()
_came_round_s: float | None = None
_succeeded_s: float | None = None


def beat(loop: str, ok: bool) -> None:
    """A loop is starting, or has finished a step, well or not."""
    global _came_round_s, _succeeded_s
    _came_round_s = time.monotonic()
    if ok:
        _succeeded_s = _came_round_s
    if ok or loop not in _loops:
        _loops.add(loop)
        metrics.SUCCESS.record(time.time(), loop=loop)


def live(stall_s: float) -> bool:
    """False once every loop hangs. Steps that fail still count: a restart would not bring a server back."""
    return _came_round_s is None or time.monotonic() - _came_round_s < stall_s


def ready(stall_s: float) -> bool:
    """Whether a step has lately gone well."""
    return _succeeded_s is not None and time.monotonic() - _succeeded_s < stall_s
