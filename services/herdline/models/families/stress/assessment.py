"""What each hour says of an animal, measured against its own last two weeks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs
from herdline.domain.time import Grid, Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.families.stress import activity, rhythm
from herdline.models.forecasting import gaps

CHANGES = {"feeding_change_min": "feeding_min", "rumination_change_min": "rumination_min"}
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

_REFERENCE = 14 * 24
"""The hours from which thresholds and the usual rhythm come. They are renewed each day."""
_TODAY = _REFERENCE + activity.STUCK_HOURS_MAX
"""The reference ends this early so that any stuck hour in it has been found."""
_OWN_HOURS_MIN, _HERD_HOURS_MIN = 4 * 24, 48
_SPREAD_MIN = 1.0
"""In minutes. Without it, an animal as regular as a clock would be high on a rounding error."""


def assess(data: FarmData, budgets: Sequence[str], ids: Ints, origins: Ints) -> Inputs:
    """`figures[row, FIGURES]`, and `hours[row, 24, budget + 2]` that end with the hour's sine and cosine."""
    figures = np.empty((len(ids), len(FIGURES)), np.float32)
    hours = np.empty((len(ids), 24, len(budgets) + 2), np.float32)
    for day in np.unique(origins // 24).tolist():
        rows = np.flatnonzero(origins // 24 == day)
        animals, animal = np.unique(ids[rows], return_inverse=True)
        end = int(origins[rows].max()) + 1
        named, hours[rows] = _Fortnight(data, budgets, animals, day, end).at(
            animal, origins[rows] % 24 + _TODAY
        )
        figures[rows] = np.column_stack([named.get(name, np.full(len(rows), np.nan)) for name in FIGURES])
    figures[:, FIGURES.index("thi")] = _thi(data, ids, origins)
    return {"figures": figures, "hours": hours}


def figure(inputs: Inputs, name: str) -> Floats:
    return inputs["figures"][:, FIGURES.index(name)]


def level(inputs: Inputs) -> Floats:
    """0, 1 or 2; NaN where there is no distance or no threshold."""
    sigmas = figure(inputs, "sigmas")
    return np.where(np.isnan(sigmas), np.nan, np.digitize(sigmas, (1, 2), right=True))


@dataclass(frozen=True)
class _Expected:
    """`[animal, hour]` of activity levels, by one way of telling the time."""

    yesterday: Floats
    usual: Floats
    days: Floats
    """How many days the usual level is the mean of."""


class _Fortnight:
    """Some animals from two weeks before a day up to `end`, and an empty hour after. Arrays are `[animal, hour]`."""

    def __init__(self, data: FarmData, budgets: Sequence[str], ids: Ints, day: int, end: int) -> None:
        self._data, self._budgets, self._day = data, budgets, day
        series, start = data.view(ANIMAL_HOURLY), 24 * day - _TODAY
        # A young farm keeps no empty fortnight in memory.
        first = min(max(start, activity.first_hour(data)), end - 1)
        empty = ((0, 0), (first - start, 1), (0, 0))
        self._hours = np.pad(series.table(budgets, ids, first, end), empty, constant_values=np.nan)
        self._found_stuck = activity.found_stuck(self._hours, budgets)
        self._level = activity.farm_weights(data, budgets, 24 * day).level(self._hours)
        self._sound = np.where(np.isinf(self._found_stuck), self._level, np.nan)
        self._clock = series.steps.clock_hour(np.arange(start, end + 1)).astype(np.int64)
        # When the clock is moved, an animal may follow the farm's routine or the sun. Neither is stress.
        sun = (self._clock[0] + np.arange(len(self._clock))) % 24
        self._expected = [
            _Expected(rhythm.yesterday(self._sound, clock), *rhythm.usual(self._sound, clock, _REFERENCE))
            for clock in ([self._clock] if (sun == self._clock).all() else [self._clock, sun])
        ]

    def at(self, animal: Ints, hour: Ints) -> tuple[dict[str, Floats], Floats]:
        """Each row's figures, and its last 24 hours."""
        row, day = animal[:, None], hour[:, None] + np.arange(-23, 1)
        sound = self._found_stuck[row, day] > hour[:, None]
        stuck = ~sound[:, -1]
        # Lifeless hours count only once the tag has shown life again.
        lifeless = activity.lifeless(self._hours, self._budgets)[row, day]
        sound &= ~np.logical_and.accumulate(lifeless[:, ::-1], axis=1)[:, ::-1]
        seen = np.where(sound, self._level[row, day], np.nan)
        center, spread, own = (values[animal] for values in self._thresholds())
        expected, span = self._expected[0], day[:, -rhythm.SHIFT :]

        def distance(levels: Floats, ahead: int) -> Floats:
            changes = (levels[:, -rhythm.SHIFT :] - e.yesterday[row, span + ahead] for e in self._expected)
            return np.fmin.reduce([rhythm.distance(change) for change in changes])

        def sigmas_if(following: Floats) -> Floats:
            return (distance(np.column_stack([seen, following]), 1) - center) / spread

        now = np.where(stuck, np.nan, distance(seen, 0))
        sigmas, score = (now - center) / spread, self._score(row, span, seen[:, -rhythm.SHIFT :])
        usual, usual_next = expected.usual[row, day], expected.usual[animal, hour + 1]
        misses = np.square(self._sound - expected.usual)
        spread_next = np.sqrt(rhythm.usual(misses, self._clock, _REFERENCE)[0][animal, hour + 1])
        filled = gaps.either(seen, usual, gaps.mean(seen))
        (amplitude, peak), (usual_amplitude, usual_peak) = rhythm.wave(filled), rhythm.wave(usual)
        hours, turn = np.where(sound[..., None], self._hours[row, day], np.nan), self._clock[day] * np.pi / 12
        figures = {
            "score": np.where(own & ~np.isnan(score), score, sigmas),
            "sigmas": sigmas,
            "sigmas_before": (distance(seen[:, :-1], -1) - center) / spread,
            "sigmas_if_quiet": sigmas_if(usual_next - spread_next),
            "sigmas_if_usual": sigmas_if(usual_next),
            "sigmas_if_busy": sigmas_if(usual_next + spread_next),
            "unusual_now": (seen - usual)[:, -1] / spread,
            "unusual_before": (seen - usual)[:, -2] / spread,
            "usual_next": usual_next / spread,
            "spread_next": spread_next / spread,
            "hour_sin": np.sin(turn[:, -1]),
            "hour_cos": np.cos(turn[:, -1]),
            "distance": now,
            "threshold_mild": center + spread,
            "threshold_high": center + 2 * spread,
            "own_thresholds": own,
            "amplitude": amplitude,
            "usual_amplitude": usual_amplitude,
            "phase_shift_h": (peak - usual_peak + 12) % 24 - 12,
            "stuck": stuck,
        }
        for name, budget in CHANGES.items():
            if budget in self._budgets:
                index = self._budgets.index(budget)
                minutes = np.where(np.isnan(self._sound), np.nan, self._hours[..., index])
                normal = rhythm.usual(minutes, self._clock, _REFERENCE)[0][row, span]
                figures[name] = rhythm.SHIFT * gaps.mean(hours[:, -rhythm.SHIFT :, index] - normal)[:, 0]
        return figures, np.dstack([hours, np.sin(turn), np.cos(turn)])

    @cached_property
    def distances(self) -> Floats:
        """In the reference."""
        changes = ((self._sound - e.yesterday)[:, :_REFERENCE] for e in self._expected)
        return np.fmin.reduce([rhythm.distance(rhythm.spans(change)) for change in changes])

    def _thresholds(self) -> tuple[Floats, Floats, np.ndarray]:
        """Each animal's mean distance and its spread, and whether they are its own rather than the herd's."""
        center, spread = _moments(self.distances)
        own = (~np.isnan(self.distances)).sum(axis=1) >= _OWN_HOURS_MIN
        if not own.all():
            key = "herd thresholds", self._day, *self._budgets
            center[~own], spread[~own] = self._data.remembered(key, self._herd_thresholds)
        return center, spread, own

    def _herd_thresholds(self) -> tuple[tuple[Floats | float, ...], int]:
        """They leave out the hour before the day, whose reports are still coming when it begins."""
        data, end = self._data, 24 * self._day - 1
        herd = _Fortnight(data, self._budgets, activity.herd_sample(data, end), self._day, end).distances
        enough = (~np.isnan(herd)).sum() >= _HERD_HOURS_MIN
        found = _moments(herd.reshape(1, -1)) if enough else (np.nan, np.nan)
        return found, int(data.view(ANIMAL_HOURLY).steps.start_us(end))

    def _score(self, row: Ints, span: Ints, seen: Floats) -> Floats:
        """The same distance, but from the usual rhythm instead of yesterday's, in standard deviations."""
        past, now = [], []
        for expected in self._expected:
            # A day is closer to a mean that it is part of than a new day will be.
            days = np.where(expected.days > 1, expected.days, np.nan)
            miss = ((self._sound - expected.usual) * np.sqrt(days / (days - 1)))[:, :_REFERENCE]
            past.append(rhythm.distance(rhythm.spans(miss)))
            shrink = np.sqrt(days / (days + 1))[row, span]
            now.append(rhythm.distance((seen - expected.usual[row, span]) * shrink))
        center, spread = _moments(np.fmin.reduce(past))
        return (np.fmin.reduce(now) - center[row[:, 0]]) / spread[row[:, 0]]


def _moments(distances: Floats) -> tuple[Floats, Floats]:
    center = gaps.mean(distances)
    return center[:, 0], np.sqrt(gaps.mean(np.square(distances - center)))[:, 0].clip(_SPREAD_MIN)


def _thi(data: FarmData, ids: Ints, origins: Ints) -> Floats:
    """In the animal's barn, else outdoors."""
    barns = data.view(ANIMAL_HOURLY).barns(ids, origins).clip(0)
    inside, outside = (
        data.series(subject, Grid.HOUR).windows(["thi"], where, origins, 1)[:, 0, 0]
        for subject, where in ((Subject.BARN, barns), (Subject.FARM, np.zeros_like(barns)))
    )
    return np.where(np.isnan(inside), outside, inside)
