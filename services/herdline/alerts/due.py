"""What makes a farm's alert rules due. Each job has one mark for the whole farm, since its animals are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herdline.alerts.rule import ANIMALS, BARNS, JOBS, MATING
from herdline.alerts.rules import mating
from herdline.domain.farm import Subject
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import DAY_US, FOREVER_US, SECOND_US, Grid, Ints, Steps
from herdline.features.usual import DAYS
from herdline.features.views import View
from herdline.history import marks
from herdline.history.alerts import alert_rows, rule_inputs
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.marks import Marks

CORRECTED_US = 0
"""The time of a change that a person made, to the rules, the herd or the readings. It may touch any sign."""
FARM = np.zeros(1, np.int64)
IN_SIGHT_US = (DAYS + 2) * DAY_US

_PAUSE_US_PER_ANIMAL = 100
"""Between two runs, so that a large herd whose tags report one by one takes a bounded share of the time."""
_CALM_US_PER_ANIMAL, _CALM_US_MAX = 10_000, 30 * SECOND_US
"""The same, while no report shows an animal far from its usual."""
_MATING_LABELS = ("mating", "mounting")
_MATING_CONFIDENCE_PER_10K = 6000


def steps_closed(tx: Tx, view: View, taken: Marks, striking: bool) -> None:
    """These subjects' features and predictions have just been stored."""
    newest_us = int(taken.last_us.max(initial=0))
    if newest_us > tx.now_us - IN_SIGHT_US:
        changed_us = max(int(taken.due_us.min()), CORRECTED_US + 1)
        wake(tx, ANIMALS if view.subject is Subject.ANIMAL else BARNS, newest_us, changed_us, not striking)


def behavior_stored(tx: Tx, seconds: Records, labels: Sequence[str], again: bool) -> None:
    """These seconds have just been stored, from a model with these labels. Some may have been stored before."""
    if wanted := [index for index, label in enumerate(labels) if label.lower() in _MATING_LABELS]:
        sure = seconds.values[:, Second.CONFIDENCE_PER_10K] >= _MATING_CONFIDENCE_PER_10K
        mates = sure & np.isin(seconds.values[:, Second.LABEL], wanted)
        if again or mates.any():
            rule_inputs.save_mating(tx, seconds, mates)
        if (seconds.time_us[mates] > tx.now_us - mating.LIVE_US).any():
            wake(tx, MATING)
            wake(tx, ANIMALS, calm=True)


def events_logged(tx: Tx, earliest_us: int) -> None:
    """Events that may change an animal's stage have just been stored."""
    wake(tx, ANIMALS, changed_us=earliest_us)


def weather_stored(tx: Tx, time_us: Ints) -> None:
    """The weather closes no barn's step."""
    if time_us.max() > tx.now_us - IN_SIGHT_US:
        wake(tx, BARNS, int(time_us.max()), int(time_us.min()), calm=True)


def batteries_stored(tx: Tx, time_us: Ints) -> None:
    """Levels that come alone close no step either."""
    if time_us.max() > tx.now_us - IN_SIGHT_US:
        wake(tx, ANIMALS, int(time_us.max()), int(time_us.min()), calm=True)


def barn_batteries_stored(tx: Tx, time_us: Ints) -> None:
    """Every battery is judged with the animals' rules, each hour. On a farm with no tags, nothing else starts them."""
    if marks.of(tx, ANIMALS, FARM).ready_us[0] == FOREVER_US:
        batteries_stored(tx, time_us)


def record_changed(tx: Tx) -> None:
    """Something other than a new reading has changed, so every alert is judged again."""
    for job in JOBS:
        wake(tx, job, changed_us=CORRECTED_US)


def wake(tx: Tx, job: str, reading_us: int = 0, changed_us: int = FOREVER_US, calm: bool = False) -> None:
    """In these marks `published_us` is when the rules last ran, and `due_us` is never after it."""
    mark = marks.of(tx, job, FARM)
    # A run that is dated after the present was made while the machine's clock was ahead.
    judged_us = np.where(mark.published_us > tx.now_us, 0, mark.published_us)
    woken = replace(
        mark,
        last_us=np.maximum(mark.last_us, reading_us),
        due_us=np.minimum(np.minimum(mark.due_us, mark.published_us), changed_us),
        ready_us=np.minimum(mark.ready_us, np.maximum(judged_us + _pause_us(tx, job, calm), tx.now_us)),
    )
    if woken != mark:
        marks.save(tx, job, woken)


@dataclass(frozen=True)
class Begun:
    """A job that is being judged."""

    job: str
    now_us: int
    changed_us: int
    """The earliest change that it must take in."""


def begin(tx: Tx, job: str) -> Begun:
    """What is due moves from the mark to the farm's state, so that the mark shows what comes meanwhile."""
    mark = marks.of(tx, job, FARM)
    changed_us = tx.state.judging[job] = min(tx.state.judging.get(job, FOREVER_US), int(mark.due_us[0]))
    mark.published_us[0], mark.due_us[0], mark.ready_us[0] = (
        tx.now_us,
        FOREVER_US,
        min(mark.ready_us[0], tx.now_us),
    )
    marks.save(tx, job, mark)
    return Begun(job, tx.now_us, changed_us)


def corrected_since(tx: Tx, begun: Begun) -> bool:
    """Whether its alerts may rest on what a person has taken back. New readings hold up no alert."""
    return CORRECTED_US in (marks.of(tx, begun.job, FARM).due_us[0], _begun_since(tx, begun))


def finish(tx: Tx, begun: Begun, grace_us: int) -> None:
    """Set the next time. Silence and calm come with no reading, so at the latest the clock calls it."""
    mark, job, now_us = marks.of(tx, begun.job, FARM), begun.job, begun.now_us
    steps = Steps(Grid.TEN_MINUTES if job == BARNS else Grid.HOUR, tx.farm.timezone)
    if _begun_since(tx, begun) < FOREVER_US:
        return
    if mark.due_us[0] < FOREVER_US:
        ready_us = now_us + _pause_us(tx, job, calm=False)
    elif mark.last_us[0] > now_us - IN_SIGHT_US or alert_rows.any_lasting(tx):
        ready_us = int(steps.start_us(steps.at(now_us - grace_us) + 1)) + grace_us
    else:
        ready_us = FOREVER_US
    tx.state.judging.pop(job, None)
    marks.save(tx, job, replace(mark, ready_us=np.array([ready_us])))


def _begun_since(tx: Tx, begun: Begun) -> int:
    """An earlier change that another process has begun on meanwhile, if there is one."""
    changed_us = tx.state.judging.get(begun.job, FOREVER_US)
    return changed_us if changed_us < begun.changed_us else FOREVER_US


def _pause_us(tx: Tx, job: str, calm: bool) -> int:
    animals = 0 if job == BARNS else len(herds.load(tx).animals)
    return max(_PAUSE_US_PER_ANIMAL * animals, calm * min(_CALM_US_PER_ANIMAL * animals, _CALM_US_MAX))
