"""One variable over each animal's newest hours, beside her usual for the same hours of the clock."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from herdline.alerts.arrays import ratio
from herdline.alerts.baseline import Baseline, Usual
from herdline.alerts.tags import Tags
from herdline.alerts.totals import least_known
from herdline.domain.time import Ints
from herdline.features import usual
from herdline.features.measures import Floats

_SAMPLE_EVERY_H = 3


class Scale(Enum):
    """How a miss is measured, so that a quiet time of day and a busy one stray by about as much."""

    ROOT = auto()
    """For a fall in an amount, which cannot go below zero."""
    LOG = auto()
    """For movement, which multiplies in a heat, and whose size differs from tag to tag."""
    DEGREES = auto()

    def miss(self, seen: Floats, expected: Floats, typical: Floats) -> Floats:
        if self is Scale.DEGREES:
            return seen - expected
        # Without the tenth, a few minutes more or less at a quiet hour would count for a great deal.
        seen, expected = seen + typical / 10, expected + typical / 10
        return np.sqrt(seen) - np.sqrt(expected) if self is Scale.ROOT else np.log(ratio(seen, expected))

    def least_spread(self, typical: Floats) -> float:
        """No herd is steadier than this, whatever ten days may show."""
        # A few animals' ten days show even less.
        few = 1.5 if np.count_nonzero(~np.isnan(typical)) < 5 else 1
        if self is Scale.ROOT:
            return few * float(0.025 * np.sqrt(usual.median(typical)))
        return few * (0.1 if self is Scale.LOG else 0.03)


class Question(NamedTuple):
    name: str
    hours: int
    scale: Scale
    any_usual: bool = False
    """Keep the window short, even if her usual is from daily totals and so knows no time of day."""


@dataclass(frozen=True)
class Window:
    """Arrays are `[animal]`. Values are means by the hour, and NaN unless her tag is current."""

    hours: Ints
    """As many as were asked for, or as many whole readings as cover those."""
    known: Ints
    end: Ints
    """The step after her last."""
    seen: Floats
    expected: Floats
    miss: Floats


def window(question: Question, tags: Tags, own: Usual, ids: Ints | slice = slice(None)) -> Window:
    """`tags` holds the animals `ids` of those in `own`."""
    last, period_h = tags.newest(question.name)
    shortest = question.hours if question.any_usual else np.maximum(question.hours, own.period_h[ids])
    hours = np.where(tags.is_current(last, period_h), _whole(shortest, np.fmax(period_h, 1)), 0)
    start = np.where(hours > 0, last + 1 - hours, tags.length)
    first = int(start.min(initial=tags.length - 1).clip(0))
    values, expected = tags.seen[question.name][:, first:], own.level[ids].take(tags.clock[first:], axis=1)
    within = np.arange(first, tags.length, dtype=np.int16) >= start.astype(np.int16)[:, None]
    inside = within & ~np.isnan(values + expected)
    # Summing short rows is several times quicker as a product.
    ones = np.ones(tags.length - first, np.float32)
    # With no usual for these hours there is still a mean, for the rules that need none.
    no_usual = np.flatnonzero(inside @ ones < least_known(hours))
    inside[no_usual], expected[no_usual] = within[no_usual] & ~np.isnan(values[no_usual]), 0
    known = (inside @ ones).astype(np.int64)
    enough = np.where(known >= least_known(hours), known, 0)
    seen, usually = (ratio(np.where(inside, layer, 0) @ ones, enough) for layer in (values, expected))
    usually[no_usual] = np.nan
    miss = question.scale.miss(seen, usually, own.typical[ids])
    return Window(hours, known, tags.end - tags.length + last + 1, seen, usually, miss)


def spread(question: Question, baseline: Baseline) -> Floats:
    """`[animal]`: the standard deviation of the same miss on her past days."""

    def work_out() -> Floats:
        past = baseline.past(question.name)
        period_h, typical = past.usual.period_h, past.usual.typical
        hours = _whole(np.maximum(question.hours, period_h), period_h)
        ends = np.arange(0, past.seen.shape[1], 1 if period_h.max() > 1 else _SAMPLE_EVERY_H)
        seen, expected = past.totals.trailing_means(hours, ends)
        misses = question.scale.miss(seen, expected, typical[:, None])
        if period_h.max() > 1:
            # A window that ends inside a reading averages two of them, and would seem steadier than it is.
            misses[(period_h[:, None] > 1) & (past.seen == np.roll(past.seen, -1, axis=1))] = np.nan
        return usual.spread(misses, question.scale.least_spread(typical), below=question.scale is Scale.LOG)

    return baseline.keep(question, work_out)


def _whole(hours: Ints | int, period_h: Floats | Ints) -> Ints:
    """A day of 23 or 25 hours is one reading, like any other day."""
    return np.ceil(np.ceil(hours / period_h - 0.1) * period_h).astype(np.int64)
