"""Readings to one value per subject and step: the rules for periods, coverage and sources."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.kinds import BUDGETS, PERIOD_S_MAX
from herdline.domain.records import Spans, runs
from herdline.domain.time import DAY_US, SECOND_US, Grid, Ints, Steps
from herdline.features.measures import Columns, Floats, Measure, Reduce

COVERAGE_MIN = 0.8
_COVERAGE_ENOUGH = COVERAGE_MIN - 1e-9
_COVERAGE_OVERLAPPED = 1.1
NO_DEVICE = 0
"""The `sensor` of a source that names none."""
_SENSOR_BITS = 21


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


@dataclass(frozen=True)
class _BySource:
    """One entry for each cell and source with a reading, in that order."""

    key: Ints
    """The cell, with the sensor in its lowest bits."""
    value: Floats
    total: Floats
    """The share of the step that its periods cover, or the number of its single readings."""
    enough: NDArray[np.bool_]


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
        periods, singles = _without_overlaps(placed, rows[~single]), rows[single]
        if measure.kind.stations:
            singles = _once_each(placed, singles)
        if measure.kind.stations and measure.reduce is Reduce.SUM:
            _add_stations(cells, measure, placed, periods, singles, values)
        else:
            # Later choices overwrite earlier ones, so the finest readings with enough coverage win.
            for chosen in filter(len, (*periods, singles)):
                cell, value = _across_sources(measure, _by_source(measure, placed, chosen, values))
                cells[cell] = value
    return cells.reshape(placed.shape)


def _without_overlaps(placed: Placed, rows: Ints) -> list[Ints]:
    """The readings left when the coarser of two overlapping ones wins, then when the finer does."""
    length_class = np.rint(2 * np.log2(placed.period_us[rows]))
    if not len(rows) or length_class.min() == length_class.max():
        return [rows]
    track = np.unique(placed.cell // placed.shape[1] << _SENSOR_BITS | placed.sensor, return_inverse=True)[1]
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


def _once_each(placed: Placed, visits: Ints) -> Ints:
    """An animal is at one place at a time, so visits at one instant are one that came by several routes."""
    sensor = placed.sensor[visits]
    visits = visits[np.lexsort((sensor, sensor == NO_DEVICE, placed.time_us[visits], placed.cell[visits]))]
    again = np.zeros(len(visits), bool)
    again[1:] = (np.diff(placed.cell[visits]) == 0) & (np.diff(placed.time_us[visits]) == 0)
    return np.sort(visits[~again])


def _by_source(measure: Measure, placed: Placed, rows: Ints, all_values: Floats) -> _BySource:
    """Reduce rows that are all periods or all single moments."""
    single, values = placed.period_us[rows[0]] == 0, all_values[rows]
    # A mean by yield is of all the milk, whichever meter took it, and a sample need not cover the step.
    key = placed.cell[rows] << _SENSOR_BITS | (0 if measure.weight else placed.sensor[rows])
    first, stop = runs(key)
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
    any_will_do = measure.reduce is Reduce.COVERAGE or bool(measure.weight)
    return _BySource(key[first], value, total, any_will_do | (coverage >= _COVERAGE_ENOUGH))


def _across_sources(measure: Measure, found: _BySource) -> tuple[Ints, Floats]:
    """An animal's value is that of her source with most coverage. A barn's is the mean of its sources."""
    kept = found.enough
    cell, value, total = found.key[kept] >> _SENSOR_BITS, found.value[kept], found.total[kept]
    first, stop = runs(cell)
    if len(first) == len(cell):
        return cell, value
    if Subject.ANIMAL in measure.kind.subjects:
        return cell[first], value[np.lexsort((-total.round(6), cell))][first]
    return cell[first], np.add.reduceat(value, first) / (stop - first)


def _add_stations(
    cells: Floats, measure: Measure, placed: Placed, periods: list[Ints], visits: Ints, values: Floats
) -> None:
    """Fill in what an animal took at all the troughs, feeders or milk meters.

    Each named device is one of them, and they add up. A device's totals and its visits tell of the same water, and
    a total with no device is the animal's whole, by another route. Any route may lack some, so the greatest counts.
    """
    totals = [_by_source(measure, placed, chosen, values) for chosen in periods if len(chosen)]
    keys, amounts = np.zeros(0, np.int64), np.zeros(0)
    if totals:
        # The coarser choice has every source. The finer takes its place where it covers the step.
        coarse, fine = totals[0], totals[-1]
        keys = np.union1d(coarse.key, fine.key)
        amounts = np.zeros(len(keys))
        amounts[np.searchsorted(keys, coarse.key)] = coarse.value
        amounts[np.searchsorted(keys, fine.key[fine.enough])] = fine.value[fine.enough]
        cells[_covered(placed, periods[0])] = cells[_covered(placed, periods[-1])] = 0
    if len(visits):
        made = _by_source(measure, placed, visits, values)
        cells[made.key >> _SENSOR_BITS] = 0
        np.add.at(cells, made.key >> _SENSOR_BITS, made.value)
        keys, amounts = np.append(keys, made.key), np.append(amounts, made.value)
    if totals:
        keys, source = np.unique(keys, return_inverse=True)
        greatest = np.zeros(len(keys))
        np.maximum.at(greatest, source, amounts)
        cell, sensor = np.divmod(keys, 1 << _SENSOR_BITS)
        for route in (sensor == NO_DEVICE, sensor != NO_DEVICE):
            np.maximum(cells, np.bincount(cell[route], greatest[route], len(cells)), out=cells)


def _covered(placed: Placed, rows: Ints) -> Ints:
    """The cells that these periods cover enough of between them, whatever their sources."""
    rows = rows[np.lexsort((placed.time_us[rows], placed.cell[rows]))]
    cell, period_us = placed.cell[rows], placed.period_us[rows]
    first, stop = runs(cell)
    # Cells are laid apart on one line, so that one running maximum finds how far each is covered already.
    since_us = placed.time_us[rows] - np.repeat(placed.time_us[rows[first]], stop - first)
    start_us = np.repeat(np.arange(len(first)), stop - first) * 3 * DAY_US + since_us
    reach_us = np.maximum.accumulate(start_us + period_us)
    new_us = reach_us - np.maximum(start_us, np.append(0, reach_us[:-1]))
    return cell[first][np.add.reduceat(new_us / period_us * placed.share[rows], first) >= _COVERAGE_ENOUGH]
