"""What intake is estimated from. By default none of it comes from a feeder, the animal's or its herd mates'."""

import zlib

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.predictions import Inputs, Params, edition_of
from herdline.domain.time import Grid, Ints
from herdline.features.barn_means import Averaged
from herdline.features.farm_data import FarmData
from herdline.features.life_stage import derive
from herdline.features.views import ANIMAL_DAILY
from herdline.models.families.intake import weighings
from herdline.models.families.intake.weighings import CARRY_DAYS, JUDGED_DAYS
from herdline.models.forecasting import gaps, routine
from herdline.models.forecasting.gaps import Array

DAYS = 14
"""The week that is seen, and the week that its features look back on."""
HABIT_DAYS = 28
WATER = ("water_l", "water_visits", "water_duration_s")
WEIGHT = ("weight_kg", "weight_age_days")
TRAITS = ("species", "breed", "sex", "production_system")
PAST_INTAKE = "past_intake_kg"


def variables(params: Params) -> list[str]:
    """The last axis of `days`."""
    return [*WEIGHT, *params["signals"], *params["context"]]


def token(text: str | None) -> int:
    """A trait as a number that means the same on every farm; 0 for none."""
    return zlib.crc32(text.strip().lower().encode()) if text else 0


def gather(data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
    """`days[row, 14, variable]`, `habits[row, signal, 3]`, `traits[row, trait]`, and `[row, figure]` summaries."""
    series, names = data.view(ANIMAL_DAILY), params["signals"]
    weights = _weights(data, ids, origins)
    carried, age = gaps.latest(weights)
    weight = np.dstack([carried, np.where(np.isnan(carried), np.nan, age)])[:, -DAYS:]
    signals = np.empty((len(ids), HABIT_DAYS, len(names)), np.float32)
    for index, name in enumerate(names):
        source, lag = (params["target"], 1) if name == PAST_INTAKE else (name, 0)
        signals[..., index] = _sent(name, series.windows([source], ids, origins - lag, HABIT_DAYS)[..., 0])
    system = systems(data, ids[:, None], origins[:, None] + np.arange(1 - HABIT_DAYS, 1))
    # A day away has no system, and is a gap rather than a move.
    moved = _up_to_last((system != system[:, -1:]) & (system > 0) & (system[:, -1:] > 0))
    signals[moved] = np.nan
    days = np.dstack([weight, signals[:, -DAYS:], series.windows(params["context"], ids, origins, DAYS)])
    days[(moved | _before_gap(signals))[:, -DAYS:]] = np.nan
    numbers = {"days": days, "growth": _growth(weights), "habits": _habits(signals.transpose(0, 2, 1))}
    if "water_l" in names and ("water_visits" in names or edition_of(params) > 1):
        numbers["barn_water"] = _barn_water(data, ids, origins, signals[..., names.index("water_l")])
    if "water_l" in names and "water_visits" in names:
        numbers["drinking_hours"] = _drinking_hours(data, ids, origins)
    if edition_of(params) > 1:
        numbers["barn_weight"] = _barn_weight(data, ids, origins, weights)
    own = [tokens(data.herd.animals[name])[ids] for name in TRAITS[:-1]]
    return {
        **({"in_milk": in_milk(data, ids, origins)} if params.get("equation") else {}),
        **{name: np.ascontiguousarray(values, np.float32) for name, values in numbers.items()},
        "traits": np.column_stack([*own, system[:, -1]]),
        "present": (series.barns(ids, origins) != NOBODY)
        | ~np.isnan(signals[:, -1]).all(axis=1)
        | ~np.isnan(weights[:, -1]),
    }


def in_milk(data: FarmData, ids: Ints, days: Ints) -> np.ndarray:
    """Whether each animal was milked in the week up to its day, or had given birth and not been dried off."""
    if not len(ids):
        return np.empty(0, bool)
    series = data.view(ANIMAL_DAILY)
    milked = (series.windows(["milk_kg"], ids, days, 7) > 0).any(axis=(1, 2))
    return milked | derive(data.lives(), ids, series.steps.start_us(days + 1) - 1).in_milk


def summary(inputs: Inputs) -> Array:
    """`[row, figure]`: all that is known of longer ago than the week, of the barn, and of the day's hours."""
    names = ("growth", "habits", "barn_water", "drinking_hours")
    return np.hstack([inputs[name].reshape(len(inputs["days"]), -1) for name in names if name in inputs])


def grazing(inputs: Inputs) -> np.ndarray:
    return np.isin(inputs["traits"][:, -1], [token(name) for name in ("grazing", "pasture")])


def _sent(name: str, values: Array) -> Array:
    """A day without water is a gap here: whether it counts as a zero elsewhere may rest on a visit to a feeder."""
    return np.where(values > 0, values, np.nan) if name in WATER else values


def _weights(data: FarmData, ids: Ints, origins: Ints) -> Array:
    animals, animal = np.unique(ids, return_inverse=True)
    start = int(origins.min()) - CARRY_DAYS + 1
    weighed = data.view(ANIMAL_DAILY).get("weight_kg", animals, start - JUDGED_DAYS, int(origins.max()) + 1)
    kept = weighings.without_outliers(weighed)[:, JUDGED_DAYS:]
    return kept[animal[:, None], (origins - origins.min())[:, None] + np.arange(CARRY_DAYS)]


def tokens(texts: pl.Series) -> Ints:
    distinct, which = np.unique(texts.fill_null("").to_numpy().astype(str), return_inverse=True)
    return np.array([token(text) for text in distinct], np.int64)[which]


def systems(data: FarmData, ids: Ints, days: Ints) -> Ints:
    """Each animal's production system as each day ends."""
    stay = data.herd.stay_of(ids, data.view(ANIMAL_DAILY).steps.start_us(days + 1) - 1000)
    return np.append(tokens(data.herd.stays["production_system"]), 0)[stay]


def _up_to_last(marked: np.ndarray) -> np.ndarray:
    return np.logical_or.accumulate(marked[:, ::-1], axis=1)[:, ::-1]


def _before_gap(signals: Array) -> np.ndarray:
    """`[row, day]`: up to the end of the last silence of two days or more. A weight alone has no gaps."""
    silent = np.isfinite(signals).sum(axis=2) == 0
    silent &= ~silent.all(axis=1, keepdims=True)
    ends = np.pad(silent[:, 1:] & silent[:, :-1], ((0, 0), (1, 0)))
    cut_off = _up_to_last(ends)
    cut_off[:, -1] = False
    return cut_off


def _growth(weights: Array) -> Array:
    """Metabolic weight as of today, gains a day, and the first weighing of the 120 days and how long ago it was."""
    (last, _), (first, wait) = gaps.last(weights), gaps.last(weights[:, ::-1])
    level, gain = weighings.trend(weights)
    recent = (weighings.trend(weights[:, -days:])[1] for days in (14, 56))
    on_record = np.where(np.isnan(first), np.nan, CARRY_DAYS - 1 - wait)
    return np.column_stack(
        [level.clip(0) ** 0.75, gain, *recent, first, last - first, on_record, on_record.clip(max=21)]
    )


def _habits(signals: Array) -> Array:
    """From `[row, signal, day]`: the means of four weeks and of two, and today against the first."""
    usual = gaps.mean(signals)
    return np.dstack(
        [usual, gaps.mean(signals[..., -DAYS:]), signals[..., -1:] / np.where(usual > 0, usual, np.nan)]
    )


def _barn_water(data: FarmData, ids: Ints, origins: Ints, own: Array) -> Array:
    """What the barn drank, and the animal beside it. Weather or a wetter ration moves everyone's water alike."""
    series = data.view(ANIMAL_DAILY)

    def drank(ids: Ints, start: int, end: int) -> Array:
        return _sent("water_l", series.measured.get("water_l", ids, start, end))

    barns, barn = np.unique(series.barns(ids, origins).clip(0), return_inverse=True)
    start, end = int(origins.min()) - HABIT_DAYS + 1, int(origins.max()) + 1
    means = series.barn_means.get(
        Averaged("water of those who drank", drank, [kinds.WATER]), barns, start, end
    )
    herd = means[barn[:, None], (origins - origins.min())[:, None] + np.arange(HABIT_DAYS)]
    week = gaps.mean(herd[:, -7:])
    shares = (gaps.mean((own / herd)[:, -length:]) for length in (1, 3, 7, HABIT_DAYS))
    return np.column_stack([herd[:, -2:], week, herd[:, -1:] / week, *shares])


def _barn_weight(data: FarmData, ids: Ints, origins: Ints, own: Array) -> Array:
    """The barn's last mean weight, and the animal beside those weighed with it: lately, on average, and in gain.

    A whole barn grows heavier together, so a weight alone mixes up the animal's size with the time that has passed.
    """
    series, start = data.view(ANIMAL_DAILY), int(origins.min()) - CARRY_DAYS + 1
    barns, barn = np.unique(series.barns(ids, origins).clip(0), return_inverse=True)
    means = series.barn_mean("weight_kg", barns, start, int(origins.max()) + 1)
    herd = routine.cut(means, barn, origins - origins.min(), CARRY_DAYS)
    share, gain = own / herd, weighings.trend(own - herd)[1]
    return np.column_stack([gaps.last(herd)[0], gaps.last(share)[0], gaps.mean(share), gain])


def _drinking_hours(data: FarmData, ids: Ints, origins: Ints) -> Array:
    """When the animal drank, since the evening before. Cattle drink after a meal."""
    hourly = data.series(Subject.ANIMAL, Grid.HOUR)
    last = hourly.steps.at(data.view(ANIMAL_DAILY).steps.start_us(origins + 1)) - 1
    (animals, animal), start = np.unique(ids, return_inverse=True), int(last.min()) - 29
    hours = hourly.measured.get("water_l", animals, start, int(last.max()) + 1)
    litres = np.nan_to_num(routine.cut(hours, animal, last - last.min(), 30))
    drank = litres[:, -24:] > 0
    timing = (
        drank.sum(axis=1),
        drank.argmax(axis=1),
        drank[:, ::-1].argmax(axis=1),
        litres[:, -24:].max(axis=1),
    )
    return np.column_stack([litres.reshape(len(ids), -1, 3).sum(axis=2), *timing])
