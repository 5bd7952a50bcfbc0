"""What makes a look at a farm due. Each job has one mark for the whole farm, since its animals are compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herdline.alerts.rule import ANIMALS, BARNS, JOBS, MATING
from herdline.alerts.rules import mating
from herdline.domain.farm import Subject
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import DAY_US, FOREVER_US, SECOND_US, Ints
from herdline.features.usual import DAYS
from herdline.features.views import View
from herdline.history import marks
from herdline.history.alerts import rule_inputs
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.marks import Marks

CORRECTED_US = 0
"""The time of a change that a person made, to the rules, the herd or the readings. It may touch any sign."""
FARM = np.zeros(1, np.int64)
IN_SIGHT_US = (DAYS + 2) * DAY_US

_PAUSE_US_PER_ANIMAL = 100
"""Between looks, so that a large herd whose tags report one by one takes a bounded share of the time."""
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


def behavior_told(tx: Tx, seconds: Records, labels: Sequence[str]) -> None:
    """These seconds have just been stored, from a model with these labels."""
    if wanted := [index for index, label in enumerate(labels) if label.lower() in _MATING_LABELS]:
        sure = seconds.values[:, Second.CONFIDENCE_PER_10K] >= _MATING_CONFIDENCE_PER_10K
        mates = sure & np.isin(seconds.values[:, Second.LABEL], wanted)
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
    """Levels that come alone close no step either.

    Waking has a look that is under way done again, and a large herd's levels come too often for one ever to end.
    So they wake none that is already due. What that look misses, the next hour's finds.
    """
    mark, oldest_us = marks.of(tx, ANIMALS, FARM), tx.now_us - IN_SIGHT_US
    looking = mark.ready_us[0] <= tx.now_us and mark.last_us[0] > oldest_us
    if time_us.max() > oldest_us and not looking:
        wake(tx, ANIMALS, int(time_us.max()), int(time_us.min()), calm=True)


def record_changed(tx: Tx) -> None:
    """Something other than a new reading has changed, so every alert is judged again."""
    for job in JOBS:
        wake(tx, job, changed_us=CORRECTED_US)


def wake(tx: Tx, job: str, reading_us: int = 0, changed_us: int = FOREVER_US, calm: bool = False) -> None:
    """In these marks `published_us` is the time of the last look, and `due_us` is never after it."""
    mark = marks.of(tx, job, FARM)
    animals = 0 if job == BARNS else len(herds.load(tx).animals)
    pause_us = max(_PAUSE_US_PER_ANIMAL * animals, calm * min(_CALM_US_PER_ANIMAL * animals, _CALM_US_MAX))
    # A look that is dated after the present was made while the machine's clock was ahead.
    looked_us = np.where(mark.published_us > tx.now_us, 0, mark.published_us)
    woken = replace(
        mark,
        last_us=np.maximum(mark.last_us, reading_us),
        due_us=np.minimum(np.minimum(mark.due_us, mark.published_us), changed_us),
        ready_us=np.minimum(mark.ready_us, np.maximum(looked_us + pause_us, tx.now_us)),
        stamp=mark.stamp + 1,
    )
    marks.save(tx, job, woken)
