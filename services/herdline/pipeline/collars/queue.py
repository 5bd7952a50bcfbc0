"""What the collars' loop does in a tick: every farm's new acceleration, and a slice of what a new model redoes."""

from collections import defaultdict, deque
from dataclasses import dataclass

from herdline.domain.records import Records, merge
from herdline.history import marks, work
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, FarmState, Tx
from herdline.history.readings.tracks import ACCELERATION, RECORDS_PER_PASS
from herdline.history.work import RESCORE, SIGNAL, Due
from herdline.pipeline.collars.recent_motion import RecentMotion
from herdline.pipeline.collars.scoring import NewBehavior, Rescore
from herdline.pipeline.task import Share, Surroundings, Task
from herdline.runtime import telemetry


@dataclass(frozen=True)
class _Stored:
    """A row of acceleration that this process has logged, and need not read back."""

    farm: FarmHistory
    after: int
    sequence: int
    samples: Records
    traceparents: list[str]


class CollarsQueue:
    name = "collars"

    def __init__(self, history: History, around: Surroundings) -> None:
        self._history, self._around = history, around
        self.memories: dict[int, RecentMotion] = defaultdict(RecentMotion)
        self._arriving: deque[_Stored] = deque()
        self._arriving_samples = 0
        self._stored: dict[FarmHistory, list[_Stored]] = {}
        self._unscored: dict[FarmHistory, FarmSnapshot] = {}

    def stored(self, tx: Tx, after: int, samples: Records) -> None:
        """This transaction has logged these samples. Any thread may call it."""
        self._arriving_samples += len(samples)
        if self._arriving_samples <= RECORDS_PER_PASS:
            row = _Stored(tx.history, after, tx.state.signal_sequence, samples, telemetry.traceparents())
            tx.on_commit.append(lambda: self._arriving.append(row))

    def due(self, share: Share) -> list[Due]:
        self._stored, self._arriving_samples = defaultdict(list), 0
        while self._arriving:
            self._stored[self._arriving[0].farm].append(self._arriving.popleft())
        self._unscored = {farm.history: farm for farm in work.unscored(self._history, share.farm_ids)}
        new = [
            Due(farm, SIGNAL, True, found.stored_state.get("unscored_since_us") or farm.clock(), 1)
            for farm, found in self._unscored.items()
        ]
        return work.marked(self._history, share.farm_ids, 0, rescoring=True) + sorted(
            new, key=lambda one: one.since_us
        )

    def choose(self, due: list[Due], share: Share) -> list[Due]:
        """The slice comes first, since its farm's new behavior would outdate it."""
        return [one for one in due if one.job == RESCORE][:1] + [one for one in due if one.job == SIGNAL]

    def traceparents(self, due: Due) -> list[str]:
        return [header for row in self._stored[due.farm] for header in row.traceparents]

    def task(self, due: Due, share: Share) -> Task | None:
        if due.job == RESCORE:
            with due.farm.read() as tx:
                taken = marks.ready(tx, RESCORE, self._around.schedule.pace.batch_subjects)
                return Rescore(tx, self._around, taken) if len(taken) else None
        with self._unscored[due.farm].read() as tx:
            samples, through = self._in_memory(due.farm, tx.state) or ACCELERATION.logged(
                tx,
                tx.state.scored_sequence,
                tx.state.signal_sequence,
                RECORDS_PER_PASS // len(self._unscored),
            )
            # None are left if they were erased or compacted after the farm's state was read.
            motion = self.memories[due.farm.farm.id]
            return NewBehavior(tx, self._around, motion, samples, through) if len(samples) else None

    def _in_memory(self, farm: FarmHistory, state: FarmState) -> tuple[Records, int] | None:
        through, parts = state.scored_sequence, []
        for row in self._stored[farm]:
            if row.after == through and row.sequence <= state.signal_sequence:
                through = row.sequence
                parts.append(row.samples)
        return (merge(parts), through) if parts else None
