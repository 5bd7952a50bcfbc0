"""The memory, processor time and disk of the stack."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil
from sqlalchemy import text

from herdline.history.database import History
from load_tests.herd.profiles import Profile

EVERY_S, _PSS_EVERY_S = 5, 30
GENERATOR, ELSEWHERE, STOLEN = "generator", "other_programs", "stolen"
_OUTSIDE = (GENERATOR, ELSEWHERE, STOLEN)


def of_stack(used: dict[str, float]) -> float:
    return sum(amount for name, amount in used.items() if name not in _OUTSIDE)


@dataclass(frozen=True)
class Sample:
    time_s: float
    cpu_s: dict[str, float]
    """So far, for each part with all the processes that it has started."""
    stream_cpu_s: dict[int, float]
    """The same for each of the stream's processes alone, by its id."""
    rss_mb: dict[str, float]
    """Summed over a part's processes, so shared pages count once for each."""
    pss_mb: float | None
    """Each shared page is divided among the processes that share it. It is slow to find, so few samples have it."""
    lag: int | None


class Usage:
    def __init__(self, profile: Profile, now: Callable[[], float]) -> None:
        self._profile, self._now = profile, now
        self.samples: list[Sample] = []

    def sample_until(self, first_s: float, stop: threading.Event) -> None:
        while not stop.wait(first_s + EVERY_S * len(self.samples) - self._now()):
            self.samples.append(self._sample(len(self.samples) % (_PSS_EVERY_S // EVERY_S) == 0))
        self.samples.append(self._sample(with_pss=True))

    def between(self, start_s: float, end_s: float) -> tuple[Sample, Sample]:
        """The samples nearest to these times; two different ones."""
        first = min(self.samples[:-1], key=lambda sample: abs(sample.time_s - start_s))
        later = (sample for sample in self.samples if sample.time_s > first.time_s)
        return first, min(later, key=lambda sample: abs(sample.time_s - end_s))

    def _sample(self, with_pss: bool) -> Sample:
        parts = {name: process.tree() for name, process in self._profile.stack.processes.copy().items()}
        parts[GENERATOR] = [psutil.Process()]
        time_s, machine = self._now(), psutil.cpu_times()
        cpu_s = {name: _summed(tree, _cpu_s) for name, tree in parts.items()}
        busy_s = machine.user + machine.nice + machine.system + machine.irq + machine.softirq
        cpu_s |= {ELSEWHERE: busy_s - sum(cpu_s.values()), STOLEN: machine.steal}
        streams = [process for name, tree in parts.items() if name.startswith("stream") for process in tree]
        stream_cpu_s = {process.pid: _summed([process], _cpu_s) for process in streams}
        rss_mb = {name: _summed(tree, lambda p: p.memory_info().rss / 1e6) for name, tree in parts.items()}
        pss_mb = None
        if with_pss:
            pss_mb = of_stack(
                {n: _summed(t, lambda p: p.memory_full_info().pss / 1e6) for n, t in parts.items()}
            )
        return Sample(time_s, cpu_s, stream_cpu_s, rss_mb, pss_mb, self._profile.lag())


def disk(profile: Profile, collar_seconds: int) -> dict[str, tuple[float, float]]:
    """Bytes, and the collar-seconds that they hold: the input topics' files, and the tracks' segments.

    Seconds that are still in a track's log count on neither side, so a short run gives a true ratio.
    """
    stack = profile.stack
    if stack.settings.profile != "cluster":
        return {}
    logs = stack.folder.glob("kafka/herdline.in.*/*.log")
    found = {"kafka": (float(sum(path.stat().st_size for path in logs)), float(collar_seconds))}
    history = History(stack.settings.history_url)
    with history.connect() as connection:
        for track in ("acceleration", "behavior"):
            size = connection.scalar(text(f"SELECT hypertable_size('{track}_segments')"))
            held = connection.scalar(
                text(f"SELECT sum((last_us - time_us) / 1000000 + 1) FROM {track}_segments")
            )
            found[track] = float(size), float(held or 0)
    history.close()
    return found


def _cpu_s(process: psutil.Process) -> float:
    """With that of its children that have ended."""
    return sum(process.cpu_times()[:4])


def _summed(processes: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total
