"""What the steps' loop does in a tick: what readings have just closed, the farms' alerts, and a batch of the rest."""

from collections.abc import Iterable
from itertools import accumulate

from herdline.alerts.rule import JOBS as ALERT_JOBS
from herdline.domain.time import SECOND_US
from herdline.features.views import VIEWS
from herdline.history import marks, work
from herdline.history.database import History
from herdline.history.work import Due
from herdline.pipeline.steps.alerting import Alerting
from herdline.pipeline.steps.budgets import Budgets
from herdline.pipeline.steps.closed_steps import ClosedSteps
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Share, Surroundings, Task


class StepsQueue:
    name = "steps"

    def __init__(self, history: History, around: Surroundings) -> None:
        self._history, self._around = history, around
        self._most = around.schedule.pace.batch_subjects
        self._features_first, self._judging_us = False, 0
        self.memories: dict[int, FarmMemory] = {}

    def due(self, share: Share) -> list[Due]:
        due = work.marked(self._history, share.farm_ids, share.early_us, rescoring=False)
        return [one for one in due if not (one.job in ALERT_JOBS and one.farm.farm.id in share.behind)]

    def choose(self, due: list[Due], share: Share) -> list[Due]:
        """While more is urgent than fits in a batch, only its features are, and its answers join the rest."""
        urgent, self._judging_us = [one for one in due if one.urgent], 0
        # A farm's jobs of alerts would undo each other, so each farm has its oldest.
        alerts = {one.farm.farm.id: one for one in reversed(due) if one.job in ALERT_JOBS}
        rest = [one for one in due if not (one.urgent or one.job in ALERT_JOBS)]
        self._features_first = not share.early_us and sum(one.subjects for one in urgent) > self._most
        taken = accumulate((one.subjects for one in rest), initial=0)
        batch = [one for one, before in zip(rest, taken, strict=False) if before < self._most]
        return sorted([*alerts.values(), *urgent, *batch], key=lambda one: one.since_us)

    def traceparents(self, due: Due) -> Iterable[str]:
        return self._memory(due).take_traceparents() if due.urgent else []

    def task(self, due: Due, share: Share) -> Task | None:
        memory = self._memory(due)
        if due.job in ALERT_JOBS:
            return self._judge(memory, due.job)
        with due.farm.read() as tx:
            if not len(taken := marks.ready(tx, due.job, self._most, due.urgent, share.early_us)):
                return None
            if due.job not in VIEWS:
                return Budgets(tx, self._around, taken)
            steps = ClosedSteps(tx, memory, self._around, VIEWS[due.job], taken)
            if not (due.urgent and self._features_first):
                steps.ask_models(tx, more=due.subjects > self._most)
        steps.publish()
        return steps

    def _judge(self, memory: FarmMemory, job: str) -> Task | None:
        """The rules get a tick's time in each tick. Working out every farm's usual at once would hold up all else."""
        if self._judging_us > self._around.schedule.pace.tick_s * SECOND_US:
            return None
        started_us = self._history.clock()
        judged = Alerting(memory, self._around, job)
        self._judging_us += self._history.clock() - started_us
        return judged

    def _memory(self, due: Due) -> FarmMemory:
        farm_id = due.farm.farm.id
        return self.memories.get(farm_id) or self.memories.setdefault(farm_id, FarmMemory(due.farm))
