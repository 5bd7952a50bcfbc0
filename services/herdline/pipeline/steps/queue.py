"""What the steps' loop does in a tick: what readings have just closed, one job of alerts, and a batch of the rest."""

from collections.abc import Iterable
from itertools import accumulate

from herdline.alerts.rule import JOBS as ALERT_JOBS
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
        self._features_first = False
        self.memories: dict[int, FarmMemory] = {}

    def due(self, share: Share) -> list[Due]:
        due = work.marked(self._history, share.farm_ids, share.early_us, rescoring=False)
        return [one for one in due if not (one.job in ALERT_JOBS and one.farm.farm.id in share.behind)]

    def choose(self, due: list[Due], share: Share) -> list[Due]:
        """While more is urgent than fits in a batch, only its features are, and its answers join the rest."""
        urgent, alerts = [one for one in due if one.urgent], [one for one in due if one.job in ALERT_JOBS]
        rest = [one for one in due if not (one.urgent or one.job in ALERT_JOBS)]
        self._features_first = not share.early_us and sum(one.subjects for one in urgent) > self._most
        taken = accumulate((one.subjects for one in rest), initial=0)
        batch = [one for one, before in zip(rest, taken, strict=False) if before < self._most]
        return sorted(alerts[:1] + urgent + batch, key=lambda one: one.since_us)

    def traceparents(self, due: Due) -> Iterable[str]:
        return self._memory(due).take_traceparents() if due.urgent else []

    def task(self, due: Due, share: Share) -> Task | None:
        memory = self._memory(due)
        if due.job in ALERT_JOBS:
            return Alerting(memory, self._around, due.job)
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

    def _memory(self, due: Due) -> FarmMemory:
        farm_id = due.farm.farm.id
        return self.memories.get(farm_id) or self.memories.setdefault(farm_id, FarmMemory(due.farm))
