"""An animal's life as features of `animal_daily`. Each is as it stood at the end of the day."""

from collections.abc import Callable
from functools import partial

import numpy as np

from herdline.domain.herd import Herd
from herdline.domain.time import Ints, Steps
from herdline.features.derived import Fact
from herdline.features.life_index import LifeIndex
from herdline.features.life_stage import Life, Stage, day_of, derive
from herdline.features.measures import Floats

DaysSince = Callable[[Ints], Floats]


def _if_stage_known(life: Life, flag: np.ndarray) -> Floats:
    return np.where(life.is_at(Stage.UNKNOWN, Stage.MALE), np.nan, flag)


LIFE_FEATURES: dict[str, Callable[[Life, DaysSince], Floats]] = {
    "parity": lambda life, since: np.where(life.parity >= 0, life.parity, np.nan),
    "days_in_milk": lambda life, since: since(life.calved_us * life.in_milk),
    "days_to_due": lambda life, since: 0 - since(life.due_us),
    "days_since_heat": lambda life, since: since(life.heat_us),
    "days_since_insemination": lambda life, since: since(life.inseminated_us),
    "days_since_change": lambda life, since: since(life.changed_us),
    "pregnant": lambda life, since: _if_stage_known(life, life.pregnant),
    "dry": lambda life, since: _if_stage_known(life, life.dry),
    "under_treatment": lambda life, since: np.where(
        life.under_treatment | (life.treated_us > 0), life.under_treatment, np.nan
    ),
}


def life_feature(name: str, index: LifeIndex, life: Life, today: Ints) -> Floats:
    return LIFE_FEATURES[name](life, lambda us: np.where(us > 0, today - day_of(index, us), np.nan))


def life_facts(lives: Callable[[], LifeIndex]) -> dict[str, Fact]:
    """A table asks for them one after another, so they share the last life that was worked out."""
    kept: dict[object, Life] = {}

    def fact(name: str, _herd: Herd, steps: Steps, ids: Ints, step: Ints) -> Floats:
        index = lives()
        key = index, ids.tobytes(), step.tobytes()
        if key not in kept:
            kept.clear()
            kept[key] = derive(index, ids, steps.start_us(step + 1) - 1)
        return life_feature(name, index, kept[key], step)

    return {name: partial(fact, name) for name in LIFE_FEATURES}
