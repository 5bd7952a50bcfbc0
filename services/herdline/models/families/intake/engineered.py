"""From a row's days to what a model reads. A window that was cut short stays so in every feature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Grid, Ints
from herdline.features import transforms
from herdline.features.derived import DAILY_FACTS, FORMULAS, WEATHER
from herdline.features.transforms import Feature, Transform
from herdline.features.views import ANIMAL_DAILY, FARM_WEATHER
from herdline.models.families.intake.inputs import PAST_INTAKE, summary, variables
from herdline.models.forecasting import gaps

WEEK = 7
_DATED = {
    *DAILY_FACTS[Subject.ANIMAL],
    *(WEATHER + name for name in DAILY_FACTS[Subject.FARM]),
    "weight_age_days",
}


def week(inputs: Inputs, params: Params, length: int = WEEK) -> NDArray[np.float32]:
    """`[row, length, feature]`: the daily views' features of each variable, which are the intake paper's.

    Then a mask for each variable, and the summary, which is the same on every day.
    """
    # A longer window's first days look back past the inputs, and find a gap there.
    before = (0, 0), (max(length - WEEK, 0), 0), (0, 0)
    days, features = np.pad(inputs["days"], before, constant_values=np.nan), {}
    for index, name in enumerate(variables(params)):
        name = params["target"] if name == PAST_INTAKE else name
        view, prefix = (FARM_WEATHER, WEATHER) if name.startswith(WEATHER) else (ANIMAL_DAILY, "")
        own = [
            f
            for f in view.features
            if prefix + f.variable == name and f.transform not in (Transform.LAST, Transform.AGE)
        ]
        for feature in own or [Feature(name)]:
            features[prefix + feature.name] = transforms.apply(feature, Grid.DAY, days[..., index], length)
    for subject, prefix in ((Subject.ANIMAL, ""), (Subject.FARM, WEATHER)):
        for name, formula in FORMULAS[subject].items():
            if all(prefix + part in features for part in formula.inputs):
                features[prefix + name] = formula.value(*(features[prefix + part] for part in formula.inputs))
    parts = [
        np.stack(list(features.values()), axis=2),
        np.isnan(days[:, -length:]),
        summary(inputs)[:, None].repeat(length, 1),
    ]
    return np.concatenate(parts, axis=2, dtype=np.float32)


def flat(inputs: Inputs, params: Params, traits: "Vocabulary") -> NDArray[np.float32]:
    """`[row, figure]`: the day itself, how its week went, the summary, and a column for each known trait."""
    days = inputs["days"].transpose(0, 2, 1)
    moving = days[
        :,
        [
            (name not in _DATED and not name.endswith(("_min", "_max", "_range")))
            or name in params["signals"]
            for name in variables(params)
        ],
    ]
    weight, moving = moving[:, 0], moving[:, 1:]
    last_week = gaps.mean(moving[..., -WEEK:])
    spread = np.sqrt(gaps.mean(np.square(moving[..., -WEEK:] - last_week)))
    course = np.dstack([moving[..., -3:-1], gaps.mean(moving[..., -3:]), last_week, spread])
    gained = weight[:, -1:] - weight[:, [-2, -4, -8]]
    codes = traits.codes(inputs["traits"])
    marks = [codes[:, [trait]] == np.arange(1, len(known) + 1) for trait, known in enumerate(traits.known)]
    return np.hstack(
        [days[..., -1], course.reshape(len(days), -1), gained, summary(inputs), *marks], dtype=np.float32
    )


def season_columns(params: Params) -> list[int]:
    """Where a day's variables, and `flat`, hold the time of year."""
    names = (f"{WEATHER}{turn}_{wave}" for turn in ("day_of_year", "month") for wave in ("sin", "cos"))
    return [variables(params).index(name) for name in names]


def season_angle(seasons: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.arctan2(seasons[:, 0], seasons[:, 1])


@dataclass(frozen=True)
class Vocabulary:
    """The values of each trait that a model was trained on. Any other is code 0, the unknown token."""

    known: list[list[int]]

    @classmethod
    def of(cls, traits: Ints, values_max: int = 30) -> "Vocabulary":
        counted = (np.unique(column[column > 0], return_counts=True) for column in traits.T)
        return cls(
            [values[np.argsort(-counts, kind="stable")[:values_max]].tolist() for values, counts in counted]
        )

    def codes(self, traits: Ints) -> Ints:
        found = (
            (column[:, None] == np.array([0, *known])).argmax(axis=1)
            for column, known in zip(traits.T, self.known, strict=True)
        )
        return np.column_stack(list(found))
