"""Residual feed intake (Koch's): what an animal ate beyond what its metabolic weight, gain and milk account for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Manifest
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_DAILY
from herdline.models.families.intake import FAMILY, weighings
from herdline.models.families.intake.estimator import means_by
from herdline.models.families.intake.inputs import in_milk, systems, tokens
from herdline.models.forecasting import gaps

SPAN_DAYS_MIN, INTAKE_DAYS_MIN, GROUP_MIN, FREEDOM_MIN = 21, 14, 3, 5
_ESTIMATED_DAYS = 20
"""A model is asked about this many days, spread over the period: its error for the animal dwarfs the days'."""
_ROWS_PER_CALL = 4096
_Z_95 = 1.96


@dataclass(frozen=True)
class Trained:
    """The farm's trained intake model."""

    manifest: Manifest
    run: Callable[[Inputs], Floats]


def residual_intake(data: FarmData, target: str, start: int, end: int, model: Trained | None) -> pl.DataFrame:
    """A row for each animal weighed in these days, with the columns of `ResidualIntake` and its animal_id."""
    series, everyone = data.view(ANIMAL_DAILY), data.herd.names[Subject.ANIMAL].all()
    weighed = series.get("weight_kg", everyone, start - weighings.JUDGED_DAYS, end)
    weights = weighings.without_outliers(weighed)[:, weighings.JUDGED_DAYS :]
    seen = ~np.isnan(weights).all(axis=1)
    ids, weights = everyone[seen], weights[seen]
    known = ~np.isnan(weights)
    first, last = known.argmax(axis=1), end - start - 1 - known[:, ::-1].argmax(axis=1)
    final_kg, gain = weighings.trend(weights, SPAN_DAYS_MIN)
    weight = final_kg - gain * (end - start - 1 - (first + last) / 2)

    # Intake counts only while the gain was watched.
    day, eaten = np.arange(end - start), series.get(target, ids, start, end)
    eaten = np.where((eaten > 0) & (first[:, None] <= day) & (day <= last[:, None]), eaten, np.nan)
    estimated = (_count(eaten) < INTAKE_DAYS_MIN) & ~np.isnan(gain) & (model is not None)
    variance = _variance_of_mean(eaten)
    if model and estimated.any():
        eaten[estimated] = _estimates(
            data, model, ids[estimated], first[estimated], last[estimated], start, end
        )
        variance[estimated] = model.manifest.config["animal_error_kg"] ** 2

    middle = start + (first + last) // 2
    mates = np.column_stack(
        [series.barns(ids, middle), systems(data, ids, middle), tokens(data.herd.animals["sex"])[ids]]
    )
    group = np.unique(mates, axis=0, return_inverse=True)[1]
    # Milk takes more feed than gain does, so a cow cannot be judged without her yield.
    milk_kg = np.where(np.isnan(eaten), np.nan, series.get("milk_kg", ids, start, end))
    milking = np.logical_or.reduce([in_milk(data, ids, day) for day in (start + first, middle, start + last)])
    reasons = {
        f"in milk: needs {INTAKE_DAYS_MIN} days with both her yield and her intake": milking
        & (_count(milk_kg) < INTAKE_DAYS_MIN),
        f"needs weighings {SPAN_DAYS_MIN} days apart": np.isnan(gain),
        f"needs {INTAKE_DAYS_MIN} days of measured feed between its weighings, or a trained model's estimates": _count(
            eaten
        )
        < INTAKE_DAYS_MIN,
    }
    used = ~np.logical_or.reduce(list(reasons.values()))
    used &= np.bincount(group, used)[group] >= GROUP_MIN
    used &= used.sum() - len(np.unique(group[used])) - 2 - milking[used].any() >= FREEDOM_MIN
    reasons["too few animals of its barn, production system and sex to compare it with"] = ~used

    intake, residual, reach = gaps.mean(eaten)[:, 0], np.full(len(ids), np.nan), np.full(len(ids), np.nan)
    limit = np.nan
    if used.any():
        needs = np.column_stack([gain, weight**0.75, np.nan_to_num(gaps.mean(milk_kg))])[used]
        residual[used], slopes, leverage, spread = _regress(needs, intake[used], group[used])
        unsure = variance[used] + slopes[0] ** 2 * _variance_of_gain(
            weights[used], final_kg[used], gain[used]
        )
        reach[used], limit = _Z_95 * np.sqrt(unsure + leverage * spread**2), spread / 2
    columns = {
        "animal_id": ids,
        "not_enough_data": np.select(list(reasons.values()), list(reasons), ""),
        "residual_kg": residual,
        "lower_kg": residual - reach,
        "upper_kg": residual + reach,
        "flag": np.select(
            [residual + reach < -limit, residual - reach > limit], ["efficient", "inefficient"], ""
        ),
        "intake_kg": intake,
        "weight_kg": weight,
        "gain_kg": gain,
        "days": _count(eaten),
        "estimated": estimated,
    }
    return pl.DataFrame(columns, nan_to_null=True).sort("residual_kg", "animal_id", nulls_last=True)


def _count(values: Floats) -> Ints:
    return (~np.isnan(values)).sum(axis=1)


def _estimates(
    data: FarmData, model: Trained, ids: Ints, first: Ints, last: Ints, start: int, end: int
) -> Floats:
    animal = np.arange(len(ids)).repeat(_ESTIMATED_DAYS)
    day = np.linspace(first, last, _ESTIMATED_DAYS, axis=1).round().astype(np.int64).ravel()
    eaten, params = np.full((len(ids), end - start), np.nan), model.manifest.params
    for rows in np.array_split(np.arange(len(day)), len(day) // _ROWS_PER_CALL + 1):
        inputs = FAMILY.inputs(data, params, ids[animal[rows]], start + day[rows])
        eaten[animal[rows], day[rows]] = np.where(
            FAMILY.declined(inputs, model.manifest) == "", model.run(inputs)[:, 0, 0], np.nan
        )
    return eaten


def _regress(needs: Floats, intake: Floats, group: Ints) -> tuple[Floats, Floats, Floats, float]:
    """With a level for each group: residuals, slopes, each animal's leverage, and the residuals' spread."""
    x = np.column_stack([column - means_by(column, group) for column in needs.T])
    y, inverse = intake - means_by(intake, group), np.linalg.pinv(x)
    residual = y - x @ (inverse @ y)
    leverage = (x * inverse.T).sum(axis=1) + 1 / np.bincount(group)[group]
    return residual, inverse @ y, leverage, float(np.sqrt(residual @ residual / (len(y) - leverage.sum())))


def _variance_of_mean(eaten: Floats) -> Floats:
    """A day that was poor for all says nothing of one animal, and days in a row count for less than their number."""
    own = eaten - gaps.mean(eaten)
    own -= np.where(_count(own.T) > GROUP_MIN, gaps.mean(own.T)[:, 0], 0)
    squares, days = np.nansum(np.square(own), axis=1), _count(own).clip(2)
    memory = np.clip(np.nansum(own[:, 1:] * own[:, :-1], axis=1) / squares.clip(1e-9), 0, 0.9)
    return squares / (days - 1) / days * (1 + memory) / (1 - memory)


def _variance_of_gain(weights: Floats, final_kg: Floats, gain: Floats) -> Floats:
    """From the whole herd's scatter about its growth lines; with two weighings each, 1% of the weight."""
    day = np.where(np.isnan(weights), np.nan, np.arange(1 - weights.shape[1], 1))
    squares, freedom = (
        np.nansum(np.square(weights - final_kg[:, None] - gain[:, None] * day)),
        (_count(weights) - 2).sum(),
    )
    scatter = squares / freedom if freedom >= FREEDOM_MIN else np.square(0.01 * final_kg)
    return scatter / np.nansum(np.square(day - gaps.mean(day)), axis=1)
