"""What each hour says of an animal, measured against its own last two weeks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.kinds import MINUTES
from herdline.domain.predictions import Inputs, Params, edition_of
from herdline.domain.time import Grid, Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.usual import MAD_TO_SD, median
from herdline.features.views import ANIMAL_HOURLY
from herdline.models import tags
from herdline.models.families.stress import activity, rhythm
from herdline.models.families.stress.expected import expectations
from herdline.models.families.stress.record import REFERENCE, RHYTHM_PERIOD_H_MAX, TODAY, Record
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

_OWN_HOURS_MIN, _HERD_HOURS_MIN, _DISTANCES_MIN = 4 * 24, 48, 10
_SPREAD_MIN = 1.0
"""In minutes. Without it, an animal as regular as a clock would be high on a rounding error."""
_EPISODE_SIGMAS = 6


def assess(data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
    """`figures[row, FIGURES]`, `hours[row, 24, budget + 2]` that end with the hour's sine and cosine, and periods."""
    figures = np.empty((len(ids), len(FIGURES)), np.float32)
    hours = np.full((len(ids), 24, len(params["budgets"]) + 2), np.nan, np.float32)
    choice, period_h = chosen(data, params, ids, origins)
    for day, number in np.unique(np.column_stack([origins // 24, choice]), axis=0).tolist():
        rows = np.flatnonzero((origins // 24 == day) & (choice == number))
        animals, animal = np.unique(ids[rows], return_inverse=True)
        fortnight = _Fortnight(
            data, params, _choices(params)[number], animals, day, int(origins[rows].max()) + 1
        )
        named, seen, hours[rows, :, -2:] = fortnight.at(animal, origins[rows] % 24 + TODAY)
        figures[rows] = np.column_stack([named.get(name, np.full(len(rows), np.nan)) for name in FIGURES])
        if not number:
            hours[rows, :, :-2] = seen
    figures[:, FIGURES.index("thi")] = _thi(data, ids, origins)
    for name in ("amplitude", "usual_amplitude", "phase_shift_h"):
        figures[period_h > RHYTHM_PERIOD_H_MAX, FIGURES.index(name)] = np.nan
    return {"figures": figures, "hours": hours} | ({tags.PERIOD: period_h} if tags.any_period(params) else {})


def chosen(data: FarmData, params: Params, ids: Ints, origins: Ints) -> tuple[Ints, np.ndarray]:
    """For each row, the first of the choices that her tag has lately reported most often, and its period."""
    periods = np.full((len(_choices(params)), len(ids)), np.inf, np.float32)
    for day in np.unique(origins // 24).tolist():
        rows, start = np.flatnonzero(origins // 24 == day), 24 * day - rhythm.SHIFT + 1
        animals, animal = np.unique(ids[rows], return_inverse=True)
        span = (origins[rows] % 24)[:, None] + np.arange(rhythm.SHIFT)
        for found, names in zip(periods, _choices(params), strict=True):
            timed = tags.read(data, params, names, animals, start, int(origins[rows].max()) + 1)
            period_h, wait = (array[animal[:, None], :, span] for array in (timed.period_h, timed.wait))
            ended = (span[..., None] + wait <= span[:, -1:, None]) & ~np.isnan(period_h)
            found[rows] = np.where(ended, period_h, np.inf).min(axis=(1, 2))
    finest = periods.min(axis=0)
    return periods.argmin(axis=0), np.where(np.isinf(finest), np.float32("nan"), finest)


def _choices(params: Params) -> list[list[str]]:
    """The sets of variables that an activity level can be made from. Other units would drown the minutes."""
    return [params["budgets"], *([name] for name in params.get("otherwise", ()))]


def figure(inputs: Inputs, name: str) -> Floats:
    return inputs["figures"][:, FIGURES.index(name)]


def level(inputs: Inputs) -> Floats:
    """0, 1 or 2; NaN where there is no distance or no threshold."""
    sigmas = figure(inputs, "sigmas")
    return np.where(np.isnan(sigmas), np.nan, np.digitize(sigmas, (1, 2), right=True))


class _Fortnight:
    """Some animals on one day, against the two weeks before it."""

    def __init__(
        self, data: FarmData, params: Params, budgets: Sequence[str], ids: Ints, day: int, end: int
    ) -> None:
        self._data, self._params, self._day = data, params, day
        self._record = record = Record(data, params, budgets, ids, day, end)
        self._expected = expectations(record, params)
        # A maker's index may run from 0 to 1, or into the thousands.
        unitless = tags.any_period(params) and budgets[0] not in MINUTES
        self._spread_min = (
            np.clip(record.weights.center[0] / 30, 1e-6, _SPREAD_MIN) if unitless else _SPREAD_MIN
        )

    def at(self, animal: Ints, hour: Ints) -> tuple[dict[str, Floats], Floats, Floats]:
        """Each row's figures, and the budgets and the clock's sine and cosine in its last 24 hours."""
        record, row, day = self._record, animal[:, None], hour[:, None] + np.arange(-23, 1)
        sound = record.sound(row, day, hour[:, None])
        # The newest hour may belong to a reading that is still running.
        waiting = (record.known_at[animal, hour] > hour) | np.isnan(record.level[animal, hour])
        newest = hour - (waiting & (record.wait[animal, hour - 1] == 1))
        stuck = record.found_stuck[animal, newest] <= hour
        grain = record.grain[row, newest[:, None]]
        sound &= record.grain[row, day] == grain
        # Lifeless hours count only once the tag has shown life again.
        reported = np.where(
            (record.known_at[row, day] <= hour[:, None])[..., None], record.hours[row, day], np.nan
        )
        lifeless = activity.lifeless(reported, record.budgets) | (day > newest[:, None])
        sound &= ~np.logical_and.accumulate(lifeless[:, ::-1], axis=1)[:, ::-1]
        seen = np.where(sound, record.level[row, day], np.nan)
        center, spread, own = (values[animal] for values in self._thresholds())
        expected, span = self._expected[0], day[:, -rhythm.SHIFT :]

        def distance(levels: Floats, ahead: int) -> Floats:
            distances = []
            for then in (e.yesterday[span + ahead] for e in self._expected):
                usable = record.sound(row, then, hour[:, None]) & (record.grain[row, then] == grain)
                before = np.where(usable, record.level[row, then], np.nan)
                distances.append(rhythm.distance(levels[:, -rhythm.SHIFT :] - before))
            return np.fmin.reduce(distances)

        def sigmas_if(following: Floats) -> Floats:
            return (distance(np.column_stack([seen, following]), 1) - center) / spread

        now = np.where(stuck, np.nan, distance(seen, 0))
        sigmas, score = (now - center) / spread, self._score(row, span, seen[:, -rhythm.SHIFT :])
        usual, usual_next = expected.level[row, day], expected.level[animal, hour + 1]
        misses = rhythm.by_clock(np.square(record.reference - expected.level), record.clock)[0]
        spread_next = np.sqrt(misses[animal, record.clock[hour + 1]])
        filled = gaps.either(seen, usual, gaps.mean(seen))
        (amplitude, peak), (usual_amplitude, usual_peak) = rhythm.wave(filled), rhythm.wave(usual)
        hours, turn = np.where(sound[..., None], reported, np.nan), record.clock[day] * np.pi / 12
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
            if budget in record.budgets:
                index = record.budgets.index(budget)
                normal = expected.budgets[row, record.clock[span], index]
                figures[name] = rhythm.SHIFT * gaps.mean(hours[:, -rhythm.SHIFT :, index] - normal)[:, 0]
        return figures, hours, np.dstack([np.sin(turn), np.cos(turn)])

    @cached_property
    def distances(self) -> Floats:
        """`[animal, hour]` of the reference."""
        levels = self._record.reference
        return self._past([(levels - levels[:, e.yesterday])[:, :REFERENCE] for e in self._expected])

    def hours_judged(self) -> tuple[Ints, Floats]:
        """For each animal, how many distances she has, and how many hours they stand for."""
        known = ~np.isnan(self.distances)
        return known.sum(axis=1), (known * self._record.period_h[:, :REFERENCE]).sum(axis=1)

    def _past(self, changes: list[Floats]) -> Floats:
        least = np.fmin.reduce([rhythm.distance(rhythm.spans(change)) for change in changes])
        return np.where(self._record.judged, least, np.nan)

    def _thresholds(self) -> tuple[Floats, Floats, np.ndarray]:
        """Each animal's mean distance and its spread, and whether they are its own rather than the herd's."""
        (center, spread), (count, hours) = self._moments(self.distances), self.hours_judged()
        own = (hours >= _OWN_HOURS_MIN) & (count >= _DISTANCES_MIN)
        if not own.all():
            key = "herd thresholds", tags.any_period(self._params), self._day, *self._record.budgets
            center[~own], spread[~own] = self._data.remembered(key, self._herd_thresholds)
        return center, spread, own

    def _herd_thresholds(self) -> tuple[tuple[Floats | float, ...], int]:
        """They leave out the hour before the day, whose reports are still coming when it begins."""
        data, params, budgets, end = self._data, self._params, self._record.budgets, 24 * self._day - 1
        herd = _Fortnight(
            data, params, budgets, activity.herd_sample(data, params, budgets, end), self._day, end
        )
        count, hours = herd.hours_judged()
        enough = hours.sum() >= _HERD_HOURS_MIN and count.sum() >= _DISTANCES_MIN
        found = self._moments(herd.distances.reshape(1, -1)) if enough else (np.nan, np.nan)
        return found, int(data.hours.steps.start_us(end))

    def _score(self, row: Ints, span: Ints, seen: Floats) -> Floats:
        """The same distance, but from the usual rhythm instead of yesterday's, in standard deviations."""
        past = self._past([e.past_misses for e in self._expected])
        center, spread = self._moments(past if edition_of(self._params) == 1 else self._ordinary(past))
        now = [rhythm.distance((seen - e.level[row, span]) * e.shrink[row, span]) for e in self._expected]
        return (np.fmin.reduce(now) - center[row[:, 0]]) / spread[row[:, 0]]

    def _ordinary(self, distances: Floats) -> Floats:
        """Without those of an episode: yesterday's illness must not make today's look ordinary."""
        middle = median(distances)[:, None]
        spread = (MAD_TO_SD * median(np.abs(distances - middle)))[:, None].clip(self._spread_min)
        return np.where(distances > middle + _EPISODE_SIGMAS * spread, np.nan, distances)

    def _moments(self, distances: Floats) -> tuple[Floats, Floats]:
        center = gaps.mean(distances)
        return center[:, 0], np.sqrt(gaps.mean(np.square(distances - center)))[:, 0].clip(self._spread_min)


def _thi(data: FarmData, ids: Ints, origins: Ints) -> Floats:
    """In the animal's barn, else outdoors."""
    barns = data.view(ANIMAL_HOURLY).barns(ids, origins).clip(0)
    inside, outside = (
        data.series(subject, Grid.HOUR).windows(["thi"], where, origins, 1)[:, 0, 0]
        for subject, where in ((Subject.BARN, barns), (Subject.FARM, np.zeros_like(barns)))
    )
    return np.where(np.isnan(inside), outside, inside)
