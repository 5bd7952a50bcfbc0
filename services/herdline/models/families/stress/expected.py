"""What an animal's activity level is compared with: her usual."""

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

    level: Floats
    """`[animal, hour]`: her usual activity level."""
    budgets: Floats
    """`[animal, clock hour, budget]`: her usual budgets."""
    past_misses: Floats
    """`[animal, hour]` of the reference: how far she was from her usual, as if that day had been a new one."""
    shrink: Floats
    """`[animal, hour]`: the factor that makes a new day's miss comparable with those."""


def expectations(record: Record, params: Params) -> list[Expected]:
    """One for each of the record's ways of telling the time."""
    expect = _mean_day if edition_of(params) == 1 else _usual_day
    return [expect(record, clock) for clock in record.clocks]


def _usual_day(record: Record, clock: Ints) -> Expected:
    """The usual that alerts have too."""
    hours = slice(REFERENCE - 24 * usual.DAYS, REFERENCE)
    day = np.arange(24 * usual.DAYS) // 24
    layers = np.where(record.trusted[:, hours], record.hours[:, hours].transpose(2, 0, 1), np.nan)
    # Each of an animal's budgets has its own profile, so they go in as so many more animals.
    profile = usual.profile(usual.by_day(layers.reshape(-1, len(day)), day, clock[hours]))
    budgets = profile.level.reshape(*layers.shape[:2], 24).transpose(1, 2, 0)
    held_out = profile.held_out.reshape(*layers.shape[:2], -1).take(24 * day + clock[hours], axis=2)
    level = record.weights.level(budgets)[:, clock]
    misses = (record.reference - level)[:, :REFERENCE]
    misses[:, hours] = record.reference[:, hours] - record.weights.level(held_out.transpose(1, 2, 0))
    return Expected(level, budgets, misses, np.broadcast_to(1.0, level.shape))


def _mean_day(record: Record, clock: Ints) -> Expected:
    """What models of edition 1 learned from: the plain mean of the reference."""
    level, count = (by_clock[:, clock] for by_clock in rhythm.by_clock(record.reference, clock))
    layers = np.where(np.isnan(record.reference), np.nan, np.moveaxis(record.hours, 2, 0))
    # A day is closer to a mean that it is part of than a new day will be.
    days = np.where(count > 1, count, np.nan)
    misses = ((record.reference - level) * np.sqrt(days / (days - 1)))[:, :REFERENCE]
    budgets = np.moveaxis(rhythm.by_clock(layers, clock)[0], 0, 2)
    return Expected(level, budgets, misses, np.sqrt(days / (days + 1)))
