"""Whether a process is making progress, told by its loops."""

import time

from herdline.runtime.telemetry import metrics

_loops: set[str] = set()
_came_round_s: dict[str, float] = {}
_succeeded_s: dict[str, float] = {}
"""By vital loop. All the others count as one."""


def beat(loop: str, ok: bool, vital: bool = False) -> None:
    """A loop is starting, or has finished a step, well or not."""
    name, now_s = loop if vital else "", time.monotonic()
    _succeeded_s[name] = now_s if ok else _succeeded_s.get(name, float("-inf"))
    _came_round_s[name] = now_s
    if ok or loop not in _loops:
        _loops.add(loop)
        metrics.SUCCESS.record(time.time(), loop=loop)


def live(stall_s: float) -> bool:
    """False once a vital loop hangs, or all others. Steps that fail count: a restart would not bring a server back."""
    return time.monotonic() - min(_came_round_s.values(), default=float("inf")) < stall_s


def ready(stall_s: float) -> bool:
    """Whether a step of each has lately gone well."""
    return time.monotonic() - min(_succeeded_s.values(), default=float("-inf")) < stall_s
