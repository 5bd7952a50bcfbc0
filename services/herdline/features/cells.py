"""Readings to one value per subject and step: the rules for periods, coverage and sources."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.kinds import BUDGETS, PERIOD_S_MAX
from herdline.domain.records import Spans, runs
from herdline.domain.time import SECOND_US, Grid, Ints, Steps
from herdline.features.measures import Columns, Floats, Measure, Reduce

COVERAGE_MIN = 0.8
_COVERAGE_OVERLAPPED = 1.1


@dataclass(frozen=True)
class Placed:
    """Readings with their place in a `[row, step]` array of the given shape."""

    shape: tuple[int, int]
    cell: Ints
    sensor: Ints
    """Tells one subject's sources apart, in a stable order."""
    time_us: Ints
    period_us: Ints
    share: Floats
    """How much of its step each reading covers."""
    columns: Columns


def place(columns: Columns, row: Ints, sensor: Ints, rows: int, steps: Steps, start: int, end: int) -> Placed:
    """A reading belongs to the step in which it starts, and feeds no grid finer than its period."""
    time_us = columns["time_us"].astype(np.int64)
    period_us = columns["period_s"].astype(np.int64) * SECOND_US
    edges = steps.start_us(np.arange(start, end + 1))
    step = np.searchsorted(edges, time_us, "right") - 1
    longest_us = PERIOD_S_MAX * SECOND_US if steps.grid is Grid.DAY else steps.grid.value
    kept = np.flatnonzero((row >= 0) & (step >= 0) & (step < end - start) & (period_us <= longest_us))
    cell = row * (end - start) + step
    kept = kept[np.lexsort((time_us[kept], sensor[kept], cell[kept]))]
    return Placed(
        (rows, end - start),
        cell[kept],
        sensor[kept],
        time_us[kept],
        period_us[kept],
        period_us[kept] / np.diff(edges)[step[kept]],
        {name: values[kept] for name, values in columns.items()},
    )


def reduce_cells(measure: Measure, placed: Placed) -> Floats:
    """The measure's value in each cell, `[row, step]`, with NaN for a gap."""
    cells = np.full(placed.shape[0] * placed.shape[1], np.nan)
    values = measure.value(placed.columns)
    rows = np.flatnonzero(~np.isnan(values))
    if measure.reduce is Reduce.COUNT:
        cells = np.bincount(placed.cell, minlength=cells.size).astype(float)
    elif measure.reduce is Reduce.LOWEST:
        np.fmin.at(cells, placed.cell[rows], values[rows])
    elif len(rows):
        single = placed.period_us[rows] == 0
        # Later choices overwrite earlier ones, so the finest readings with enough coverage win.
        for chosen in (*_without_overlaps(placed, rows[~single]), rows[single]):
            if len(chosen):
                cell, value = _reduce(measure, placed, chosen, values)
                cells[cell] = value
    return cells.reshape(placed.shape)


def _without_overlaps(placed: Placed, rows: Ints) -> list[Ints]:
    """The readings left when the coarser of two overlapping ones wins, then when the finer does."""
    length_class = np.rint(2 * np.log2(placed.period_us[rows]))
    if not len(rows) or length_class.min() == length_class.max():
        return [rows]
    track = np.unique(placed.cell // placed.shape[1] << 21 | placed.sensor, return_inverse=True)[1]
    spans = Spans(track, placed.time_us, placed.time_us + placed.period_us)
    classes = np.unique(length_class)
    choices = []
    for order in (classes[::-1], classes):
        kept = rows[:0]
        for length in order:
            new = rows[length_class == length]
            overlapped = spans[kept].overlap(track[new], spans.start_us[new], spans.end_us[new] - 1)
            kept = np.append(kept, new[~overlapped])
        choices.append(np.sort(kept))
    return choices


def _reduce(measure: Measure, placed: Placed, rows: Ints, all_values: Floats) -> tuple[Ints, Floats]:
    single = placed.period_us[rows[0]] == 0
    of_animals = Subject.ANIMAL in measure.kind.subjects
    sensor = placed.sensor[rows]
    if single and of_animals and measure.reduce is Reduce.SUM and sensor.min() != sensor.max():
        # Visits to different troughs add up; one visit that came by two routes counts once.
        rows = rows[np.lexsort((placed.time_us[rows], placed.cell[rows]))]
        again = (np.diff(placed.cell[rows]) == 0) & (np.diff(placed.time_us[rows]) == 0)
        rows = rows[np.append(True, ~again)]
        sensor = np.zeros_like(rows)
    values = all_values[rows]
    first, stop = runs(placed.cell[rows] << 21 | sensor)
    weight = np.ones(len(rows)) if single else placed.share[rows]
    total = np.add.reduceat(weight, first)
    coverage = np.ones(len(first)) if single else total
    match measure.reduce:
        case Reduce.SUM:
            value = np.add.reduceat(values, first) / np.where(coverage > _COVERAGE_OVERLAPPED, coverage, 1)
        case Reduce.MEAN:
            value = np.add.reduceat(values * weight, first) / total
            if measure.weight:
                amounts = placed.columns[measure.weight][rows]
                amount = np.add.reduceat(amounts, first)
                np.divide(np.add.reduceat(values * amounts, first), amount, out=value, where=amount > 0)
        case Reduce.MIN:
            value = np.minimum.reduceat(values, first)
        case Reduce.MAX:
            value = np.maximum.reduceat(values, first)
        case Reduce.MEDIAN:
            ranked = values[np.lexsort((values, np.repeat(first, stop - first)))]
            value = (ranked[(first + stop - 1) // 2] + ranked[(first + stop) // 2]) / 2
        case _:
            value = np.minimum(
                np.add.reduceat(weight * values, first) if measure.kind is BUDGETS else total, 1
            )
    enough: NDArray[np.bool_] = coverage >= (0 if measure.reduce is Reduce.COVERAGE else COVERAGE_MIN - 1e-9)
    cell, value, total = placed.cell[rows[first]][enough], value[enough], total[enough]
    first, stop = runs(cell)
    if len(first) == len(cell):
        return cell, value
    if of_animals:
        return cell[first], value[np.lexsort((-total.round(6), cell))][first]
    return cell[first], np.add.reduceat(value, first) / (stop - first)
