"""Judging one farm, with what is worth remembering from one time to the next."""

import numpy as np

from herdline.alerts import tags
from herdline.alerts.baseline import Baseline
from herdline.alerts.choices import Choices, Chosen
from herdline.alerts.context import Context
from herdline.alerts.due import CORRECTED_US
from herdline.alerts.record import Record
from herdline.alerts.rule import JOBS
from herdline.alerts.window import Question, window
from herdline.domain.farm import Subject
from herdline.domain.time import FOREVER_US, Grid, Ints, Steps
from herdline.features.farm_data import FarmData

_FAR = 3
"""In standard deviations. No default rule opens an animal's own alert with less."""
_BASELINES_KEPT = 2


class Watch:
    """It holds for one `FarmData`."""

    def __init__(self) -> None:
        self.live: dict[tuple[Subject, int, int], bool] = {}
        self.unjudged_us = dict.fromkeys(JOBS, 1)
        """For each job, the earliest change since it was last judged. A new watch cannot know, so it takes all."""
        self._baselines: dict[int, Baseline] = {}
        self._choices: Choices | None = None

    def changed(self, job: str, time_us: int) -> int:
        """Note that the record is different from this time on; return the earliest change that is still unjudged."""
        self.forget_outdated(time_us)
        self.unjudged_us[job] = min(self.unjudged_us[job], time_us)
        return self.unjudged_us[job]

    def forget_outdated(self, changed_us: int) -> None:
        """Let go of each usual that rests on the record from this time on."""
        self._baselines = {day: one for day, one in self._baselines.items() if one.stands(changed_us)}

    def herd_edited(self, new_animals: int) -> None:
        self.forget_outdated(CORRECTED_US)
        for baseline in self._baselines.values() if new_animals else ():
            baseline.add_animals(new_animals)

    def judged(self, job: str) -> None:
        self.unjudged_us[job] = FOREVER_US

    def context(self, data: FarmData, chosen: Chosen, record: Record, now_us: int) -> Context:
        if not self._choices or self._choices.chosen != chosen or self._choices.herd is not data.herd:
            self._choices = Choices(data.herd, chosen)
        today = int(Steps(Grid.DAY, data.farm.timezone).at(now_us))
        if today in self._baselines:
            self._baselines[today] = self._baselines.pop(today)
        else:
            lately_used = list(self._baselines.items())[1 - _BASELINES_KEPT :]
            self._baselines = dict([*lately_used, (today, Baseline(data, today))])
            self.live.clear()
        return Context(data, self._choices, record, self._baselines[today], now_us)

    def forget_past(self) -> None:
        for baseline in self._baselines.values():
            baseline.forget_past()

    def strikes(self, data: FarmData, ids: Ints, now_us: int) -> bool:
        """Whether these animals' newest hours are worth judging at once. It costs nothing for the rest of the herd."""
        baseline = self._baselines.get(int(Steps(Grid.DAY, data.farm.timezone).at(now_us)))
        if not baseline or not self._choices:
            return True
        steps = data.hours.steps
        recent = tags.recent(data.hours, ids, int(steps.at(now_us)))
        if recent.still[:, -3:].all(axis=1).any():
            return True
        fever_c = self._choices.threshold("fever")
        if tags.TEMP in recent.seen and (recent.seen[tags.TEMP][:, -1] >= fever_c).any():
            return True
        for question, spread in list(baseline.known.items()):
            if isinstance(question, Question):
                miss = window(question, recent, baseline.usual(question.name), ids).miss
                if (np.abs(miss) >= _FAR * spread[ids]).any():
                    return True
        return False
