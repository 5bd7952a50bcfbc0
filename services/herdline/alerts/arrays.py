"""Small operations on `[subject, step]` arrays in which NaN is a gap."""

import math
from collections.abc import Iterable

import numpy as np

from herdline.alerts.evidence import Bools
from herdline.domain.time import Ints
from herdline.features.measures import Floats


def ratio(top: np.ndarray, bottom: np.ndarray) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean(values: Floats, axis: int = -1) -> Floats:
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis=axis), known.sum(axis=axis))


def last_set(flags: Bools) -> Ints:
    """`[subject]`: the last step that is set, or -1."""
    last = np.full(len(flags), flags.shape[1] - 1)
    rest = flags[rows := np.flatnonzero(~flags[:, -1])]
    last[rows] = np.where(rest.any(axis=1), flags.shape[1] - 1 - rest[:, ::-1].argmax(axis=1), -1)
    return last


def last_known(values: Floats) -> Ints:
    return last_set(~np.isnan(values))


def at(values: np.ndarray, step: Ints) -> np.ndarray:
    """`[subject]`: each one's value at its own step."""
    return values[np.arange(len(values)), step]


def strongest(strengths: Iterable[Floats], subject: int) -> int:
    """Which of several `[subject]` is highest for one subject."""
    own = [float(strength[subject]) for strength in strengths]
    return max(range(len(own)), key=lambda index: -math.inf if math.isnan(own[index]) else own[index])


def run_lengths(flags: Bools) -> np.ndarray:
    """`[subject, step]`: how many in a row are set, up to each step."""
    step = np.arange(flags.shape[1], dtype=np.int16)
    return step - np.maximum.accumulate(np.where(flags, np.int16(-1), step), axis=1)


def in_runs_over(flags: Bools, length: np.ndarray | int) -> Bools:
    """`[subject, step]`: those that are set, in a run of more than so many."""
    return run_lengths(flags) + run_lengths(flags[:, ::-1])[:, ::-1] - 1 > length


def run_length(flags: Bools, last: Ints) -> Ints:
    """`[subject]`: how many in a row are set, counting back from each one's `last`."""
    length, rows = np.zeros_like(last), np.flatnonzero(at(flags, last))
    length[rows] = at(run_lengths(flags[rows]), last[rows])
    return length
