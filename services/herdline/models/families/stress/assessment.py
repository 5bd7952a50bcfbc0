"""What each hour says of an animal, measured against its own last two weeks."""

from collections.abc import Iterator

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Grid, Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_HOURLY
from herdline.models import tags
from herdline.models.families.stress import rhythm
from herdline.models.families.stress.comparison import CHANGES, LastDay, compare
from herdline.models.families.stress.expected import expectations
from herdline.models.families.stress.record import RHYTHM_PERIOD_H_MAX, TODAY, Record
from herdline.models.families.stress.thresholds import thresholds

EXPLAINING = (
    *("distance", "threshold_mild", "threshold_high", "own_thresholds"),
    *("amplitude", "usual_amplitude", "phase_shift_h", *CHANGES, "thi"),
)
FORETELLING = (
    *("sigmas", "sigmas_before", "sigmas_if_quiet", "sigmas_if_usual", "sigmas_if_busy"),
    *("unusual_now", "unusual_before", "usual_next", "spread_next", "hour_sin", "hour_cos"),
)
"""`sigmas` is the distance in standard deviations above its mean; `if` is for the next hour."""
FIGURES = ("score", *FORETELLING, *EXPLAINING, "stuck")

_ANIMALS_AT_ONCE = 128
"""Their arrays then fit in the processor's cache, and memory does not grow with the herd."""


def assess(data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
    """`figures[row, FIGURES]`, `hours[row, 24, budget + 2]` that end with the hour's sine and cosine, and periods."""
    figures = np.full((len(ids), len(FIGURES)), np.nan, np.float32)
    hours = np.full((len(ids), 24, len(params["budgets"]) + 2), np.nan, np.float32)
    choices, (choice, period_h) = _choices(params), chosen(data, params, ids, origins)
    for key, rows, animals, animal in _groups(origins // 24 * len(choices) + choice, ids):
        day, number = divmod(key, len(choices))
        record = Record(data, params, choices[number], animals, day, int(origins[rows].max()) + 1)
        expected, last = expectations(record, params), LastDay(record, animal, origins[rows] % 24 + TODAY)
        named = compare(last, expected, thresholds(data, params, record, expected))
        figures[rows[:, None], [FIGURES.index(name) for name in named]] = np.array(list(named.values())).T
        turn = record.clock * np.pi / 12
        hours[rows, :, -2], hours[rows, :, -1] = np.sin(turn)[last.day], np.cos(turn)[last.day]
        if not number:
            hours[rows, :, :-2] = last.budgets
    figures[:, FIGURES.index("thi")] = _thi(data, ids, origins)
    for name in ("amplitude", "usual_amplitude", "phase_shift_h"):
        figures[period_h > RHYTHM_PERIOD_H_MAX, FIGURES.index(name)] = np.nan
    return {"figures": figures, "hours": hours} | ({tags.PERIOD: period_h} if tags.any_period(params) else {})


def chosen(data: FarmData, params: Params, ids: Ints, origins: Ints) -> tuple[Ints, np.ndarray]:
    """For each row, the first of the choices that her tag has lately reported most often, and its period."""
    choices = _choices(params)
    names, firsts = [name for names in choices for name in names], np.cumsum([0, *map(len, choices[:-1])])
    periods = np.empty((len(choices), len(ids)), np.float32)
    for _, rows, animals, animal in _groups(origins // 24, ids):
        start = int(origins[rows].min()) - rhythm.SHIFT + 1
        timed = tags.read(data, params, names, animals, start, int(origins[rows].max()) + 1)
        span = (origins[rows] - start)[:, None] + np.arange(1 - rhythm.SHIFT, 1)
        period_h, wait = (array[animal[:, None], :, span] for array in (timed.period_h, timed.wait))
        ended = (span[..., None] + wait <= span[:, -1:, None]) & ~np.isnan(period_h)
        periods[:, rows] = np.minimum.reduceat(
            np.where(ended, period_h, np.inf).min(axis=1), firsts, axis=1
        ).T
    finest = periods.min(axis=0)
    return periods.argmin(axis=0), np.where(np.isinf(finest), np.float32("nan"), finest)


def _groups(keys: Ints, ids: Ints) -> Iterator[tuple[int, Ints, Ints, Ints]]:
    """Rows with one key, some animals at a time: the key, the rows, their animals, and each row's place among those."""
    for key in sorted(set(keys.tolist())):
        rows = np.flatnonzero(keys == key)
        animals, animal = np.unique(ids[rows], return_inverse=True)
        for first in range(0, len(animals), _ANIMALS_AT_ONCE):
            some = (animal >= first) & (animal < first + _ANIMALS_AT_ONCE)
            yield key, rows[some], animals[first : first + _ANIMALS_AT_ONCE], animal[some] - first


def _choices(params: Params) -> list[list[str]]:
    """The sets of variables that an activity level can be made from. Other units would drown the minutes."""
    return [params["budgets"], *([name] for name in params.get("otherwise", ()))]


def figure(inputs: Inputs, name: str) -> Floats:
    return inputs["figures"][:, FIGURES.index(name)]


def level(inputs: Inputs) -> Floats:
    """0, 1 or 2; NaN where there is no distance or no threshold."""
    sigmas = figure(inputs, "sigmas")
    return np.where(np.isnan(sigmas), np.nan, np.digitize(sigmas, (1, 2), right=True))


def _thi(data: FarmData, ids: Ints, origins: Ints) -> Floats:
    """In the animal's barn, else outdoors."""
    barns = data.view(ANIMAL_HOURLY).barns(ids, origins).clip(0)
    thi = data.series(Subject.BARN, Grid.HOUR).windows(["thi"], barns, origins, 1).ravel()
    if (unknown := np.isnan(thi)).any():
        outdoors = data.series(Subject.FARM, Grid.HOUR).windows(["thi"], np.zeros_like(barns), origins, 1)
        thi[unknown] = outdoors.ravel()[unknown]
    return thi
