"""What an animal's activity level is compared with: yesterday's, and her usual."""

from dataclasses import dataclass

import numpy as np

from herdline.domain.predictions import Params, edition_of
from herdline.domain.time import Ints
from herdline.features import usual
from herdline.features.measures import Floats
from herdline.models.families.stress import rhythm
from herdline.models.families.stress.record import REFERENCE, Record


@dataclass(frozen=True)
class Expected:
    """By one way of telling the time."""

    yesterday: Ints
    """`[hour]`: see `rhythm.yesterday`."""
    level: Floats
    """`[animal, hour]`: her usual activity level."""
    budgets: Floats
    """`[animal, clock hour, budget]`: her usual budgets."""
    past_misses: Floats
    """`[animal, hour]` of the reference: how far she was from her usual, as if that day had been a new one."""
    shrink: Floats
    """`[animal, hour]`: the factor that makes a new day's miss comparable with those."""


def expectations(record: Record, params: Params) -> list[Expected]:
    """By the farm's clock and, if that was moved, by the sun. An animal may follow either, and neither is stress."""
    sun = (record.clock[0] + np.arange(len(record.clock))) % 24
    expect = _mean_day if edition_of(params) == 1 else _usual_day
    return [
        expect(record, clock) for clock in ([sun] if (sun == record.clock).all() else [record.clock, sun])
    ]


def _usual_day(record: Record, clock: Ints) -> Expected:
    """The usual that alerts have too."""
    hours = slice(REFERENCE - 24 * usual.DAYS, REFERENCE)
    day = np.arange(24 * usual.DAYS) // 24
    layers = np.where(record.trusted[:, hours], np.moveaxis(record.hours[:, hours], 2, 0), np.nan)
    profiles = [usual.profile(usual.by_day(layer, day, clock[hours])) for layer in layers]
    budgets = np.stack([profile.level for profile in profiles], axis=2)
    held_out = np.stack([profile.held_out[:, day, clock[hours]] for profile in profiles], axis=2)
    level = record.weights.level(budgets)[:, clock]
    misses = (record.reference - level)[:, :REFERENCE]
    misses[:, hours] = record.reference[:, hours] - record.weights.level(held_out)
    return Expected(rhythm.yesterday(clock), level, budgets, misses, np.broadcast_to(1.0, level.shape))


def _mean_day(record: Record, clock: Ints) -> Expected:
    """What models of edition 1 learned from: the plain mean of the reference."""
    level, count = (by_clock[:, clock] for by_clock in rhythm.by_clock(record.reference, clock))
    layers = np.where(np.isnan(record.reference), np.nan, np.moveaxis(record.hours, 2, 0))
    # A day is closer to a mean that it is part of than a new day will be.
    days = np.where(count > 1, count, np.nan)
    misses = ((record.reference - level) * np.sqrt(days / (days - 1)))[:, :REFERENCE]
    budgets = np.moveaxis(rhythm.by_clock(layers, clock)[0], 0, 2)
    return Expected(rhythm.yesterday(clock), level, budgets, misses, np.sqrt(days / (days + 1)))
