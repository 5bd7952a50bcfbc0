"""What a run saw, as figures."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from herdline.domain.time import MINUTE_US
from load_tests.herd.farms import BURST_US, HOUR_ENDS_US, seconds
from load_tests.herd.host import Speed
from load_tests.herd.usage import EVERY_S, Usage, of_stack
from load_tests.herd.watcher import BEHAVIOR

_CURRENT_S, _STAYS_S = 2, 10
"""The stream is current once nothing has waited longer than the first, for as long as the second."""
_STEPS = ("stress", "animal_state", "barn_climate", "intake", "burst")


@dataclass(frozen=True)
class Times:
    started_s: float
    """When the stream's command was run."""
    measured_s: int
    end_s: int
    """Of the readings."""
    finished_s: float
    """When the last answer came, or the run stopped waiting."""


class Waits:
    """How long answers took. One that never came counts as having waited until the run ended."""

    def __init__(
        self, seen: Iterable[tuple[float, float, int]], unanswered: Iterable[tuple[float, int]], end_s: float
    ) -> None:
        rows = [(*one, True) for one in seen] + [(due_s, end_s - due_s, n, False) for due_s, n in unanswered]
        self.due_s, self.late_s, self.count, self.came = np.array(sorted(rows), float).reshape(-1, 4).T

    def figures(self, start_s: float, end_s: float = inf) -> dict[str, float]:
        kept = (self.due_s >= start_s) & (self.due_s < end_s)
        if not kept.any():
            return {}
        count = self.count[kept]
        found = np.quantile(self.late_s[kept], [0.5, 0.99, 1], weights=count, method="inverted_cdf")
        figures = {
            "count": int(count.sum()),
            **dict(zip(("p50_s", "p99_s", "max_s"), found.round(3), strict=True)),
        }
        if unanswered := int(count[self.came[kept] == 0].sum()):
            figures["unanswered"] = unanswered
        return figures

    def behind_s(self, at_s: np.ndarray) -> np.ndarray:
        """How long the oldest open answer had waited at each of these times."""
        done_by_s = np.maximum.accumulate(np.where(self.came > 0, self.due_s + self.late_s, inf))
        oldest_s = np.append(self.due_s, inf)[np.searchsorted(done_by_s, at_s, "right")]
        return (at_s - oldest_s).clip(0)


def latency(groups: dict[str, Waits], start_s: float, end_s: float = inf) -> dict[str, dict[str, float]]:
    return {name: found for name, waits in groups.items() if (found := waits.figures(start_s, end_s))}


def figures(
    groups: dict[str, Waits], usage: Usage, speed: Speed, times: Times, burst: bool
) -> dict[str, Any]:
    whole, behavior = latency(groups, times.measured_s), groups[BEHAVIOR]
    behind_s = (behavior.due_s + behavior.late_s)[behavior.late_s > _CURRENT_S]
    steps = [groups[name] for name in _STEPS if name in groups]
    first, last = usage.between(times.measured_s, times.end_s)
    return {
        **{name: whole.get(BEHAVIOR, {}).get(name) for name in ("p50_s", "p99_s")},
        "latency": whole,
        "current_after_s": {
            BEHAVIOR: _current_after_s([behavior], times),
            "steps": _current_after_s(steps, times),
        },
        "last_behind_s": round(behind_s.max(initial=times.started_s) - times.started_s),
        **_memory(usage),
        "cores_used": _cores(usage, times.measured_s, times.end_s),
        "stream_cores_by_process": [
            round((used_s - first.stream_cpu_s.get(pid, 0)) / (last.time_s - first.time_s), 3)
            for pid, used_s in last.stream_cpu_s.items()
        ],
        "cpu_s_until_all_answered": {
            "from_the_start": _cpu_s(usage, times.started_s, times.finished_s),
            "after_warm_up": _cpu_s(usage, times.measured_s, times.finished_s),
        },
        "host_mb_per_s": speed.mb_per_s(times.started_s, times.finished_s),
        "phases": {
            name: {
                "latency": latency(groups, *span),
                "cores_used": _cores(usage, *span),
                "host_mb_per_s": speed.mb_per_s(*span),
            }
            for name, span in _phases(times, burst).items()
        },
        "timeline": _timeline(behavior, steps, usage, times),
    }


def _phases(times: Times, burst: bool) -> dict[str, tuple[float, float]]:
    starts = {"warm_up": times.started_s, "steady": times.measured_s, "hour": seconds(HOUR_ENDS_US)}
    starts |= {"burst" if burst else "after": seconds(BURST_US)}
    starts |= {"after": seconds(BURST_US + MINUTE_US)} if burst else {}
    edges = [times.started_s, *np.clip(list(starts.values())[1:], times.measured_s, times.end_s), times.end_s]
    return {
        name: span for name, span in zip(starts, pairwise(edges), strict=True) if span[1] - span[0] >= EVERY_S
    }


def _current_after_s(groups: list[Waits], times: Times) -> float | None:
    """None if it was not current while readings still came."""
    at_s = np.arange(times.started_s, times.end_s, 0.1)
    behind_s = np.max([waits.behind_s(at_s) for waits in groups], axis=0, initial=0)
    late_s = np.append(times.started_s, at_s[behind_s > _CURRENT_S])
    calm = np.flatnonzero(np.diff(late_s, append=times.end_s) >= _STAYS_S)
    return round(late_s[calm[0]] - times.started_s, 1) if groups and len(calm) else None


def _cores(usage: Usage, start_s: float, end_s: float) -> dict[str, float]:
    first, last = usage.between(start_s, end_s)
    cores = {
        n: (used - first.cpu_s.get(n, 0)) / (last.time_s - first.time_s) for n, used in last.cpu_s.items()
    }
    return {name: round(used, 3) for name, used in {"stack": of_stack(cores), **cores}.items()}


def _cpu_s(usage: Usage, start_s: float, end_s: float) -> float:
    first, last = usage.between(start_s, end_s)
    return round(of_stack(last.cpu_s) - of_stack(first.cpu_s), 1)


def _memory(usage: Usage) -> dict[str, Any]:
    rss_mb = [round(of_stack(sample.rss_mb)) for sample in usage.samples]
    pss_mb = [round(sample.pss_mb) for sample in usage.samples if sample.pss_mb]
    minutes = usage.samples[60 // EVERY_S :: 60 // EVERY_S]
    return {
        "peak_rss_mb": max(rss_mb),
        "peak_pss_mb": max(pss_mb),
        "rss_mb_by_minute": [round(of_stack(sample.rss_mb)) for sample in minutes],
        "pss_mb_by_minute": [round(sample.pss_mb) for sample in minutes if sample.pss_mb],
        "rss_mb_at_end": {name: round(mb) for name, mb in usage.samples[-1].rss_mb.items()},
    }


def _timeline(behavior: Waits, steps: list[Waits], usage: Usage, times: Times) -> dict[str, list[Any]]:
    at_s = np.array([sample.time_s for sample in usage.samples])
    steps_behind_s = np.max([np.zeros_like(at_s), *(waits.behind_s(at_s) for waits in steps)], axis=0)
    return {
        "since_start_s": [round(time_s - times.started_s) for time_s in at_s],
        "behavior_behind_s": behavior.behind_s(at_s).round(1).tolist(),
        "steps_behind_s": steps_behind_s.round(1).tolist(),
        "lag_messages": [sample.lag for sample in usage.samples],
        "rss_mb": [round(of_stack(sample.rss_mb)) for sample in usage.samples],
    }
