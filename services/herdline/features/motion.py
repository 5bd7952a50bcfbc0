"""What a collar's samples say about each second, alone and with the seconds before it."""

import numpy as np
from numpy.typing import NDArray

from herdline.domain.records import Records, runs
from herdline.domain.time import SECOND_US, Ints, pair_key
from herdline.features.cells import COVERAGE_MIN

Singles = NDArray[np.float32]

DEFINITION = "motion-1"
"""Stands for everything in this file. Change it with them, and older bundles are refused, not misfed."""
CONTEXT_S = 30
SIGNAL_HZ = 30
_SUMMARY_HZ = 10
"""The slowest rate that collars may have, so that a model from one rate serves any other."""
_GAP_US_MAX = 310_000
_WINDOWS_S = (3, 10, CONTEXT_S)

VM, DELTA_VM, MOVEMENT = 0, 1, 2
"""Columns of a summary: the mean VM and ΔVM in g, and the log of the sd of acceleration."""
_LOGS = slice(2, 13)
_GRAVITY = slice(13, 16)
SUMMARY_WIDTH = 16


def whole_seconds(samples: Records) -> tuple[Ints, Ints]:
    """The first and the stop index in merged samples of each second that they cover well enough."""
    first, stop = runs(pair_key(samples.source, samples.time_us // SECOND_US * SECOND_US))
    if not len(first):
        return first, stop
    count = stop - first
    covered_us = (samples.time_us[stop - 1] - samples.time_us[first]) * count / np.maximum(count - 1, 1)
    gaps_us = np.diff(samples.time_us, prepend=0)
    gaps_us[first] = 0
    enough = (count >= _SUMMARY_HZ * COVERAGE_MIN) & (covered_us >= COVERAGE_MIN * SECOND_US - 2000)
    kept = enough & (np.maximum.reduceat(gaps_us, first) <= _GAP_US_MAX)
    return first[kept], stop[kept]


def resample(samples: Records, first: Ints, stop: Ints, rate_hz: int) -> Singles:
    """`[axis, point, second]` in g, spread evenly over each second's own samples and no others."""
    count = stop - first
    position = np.minimum(np.arange(rate_hz)[:, None] * count / rate_hz, count - 1)
    below = position.astype(np.int64)
    weight = (position - below).astype(np.float32)[..., None]
    values = samples.values.take(first + below, axis=0).astype(np.float32)
    if weight.any():
        values += weight * (samples.values.take(np.minimum(first + below + 1, stop - 1), axis=0) - values)
    return np.ascontiguousarray(values.transpose(2, 0, 1)) / np.float32(1000)


def magnitudes(xyz: Singles) -> tuple[Singles, Singles]:
    """VM and ΔVM, `[point, second]`. A second's first point has no earlier one, so its ΔVM is 0."""
    vm = np.sqrt(np.square(xyz).sum(axis=0))
    return vm, np.abs(np.diff(vm, axis=0, prepend=vm[:1]))


def signal(samples: Records, seconds: Records) -> Singles:
    """`[second, 30, 5]`: x, y, z, VM and ΔVM at 30 Hz, for seconds that `summarize` found."""
    first = np.searchsorted(samples.key, seconds.key)
    xyz = resample(samples, first, np.searchsorted(samples.key, seconds.key + 1000), SIGNAL_HZ)
    return np.ascontiguousarray(np.stack([*xyz, *magnitudes(xyz)]).transpose(2, 1, 0))


def summarize(samples: Records) -> Records:
    """A row for each whole second. All but its last three columns ignore how the collar sits."""
    first, stop = whole_seconds(samples)
    xyz = resample(samples, first, stop, _SUMMARY_HZ)
    vm, delta_vm = magnitudes(xyz)
    mean = xyz.mean(axis=1)
    gravity = mean / np.maximum(_norm(mean), 1e-3)
    moving = xyz - mean[:, None]
    vertical = (moving * gravity[:, None]).sum(axis=0)
    sideways = moving - vertical * gravity[:, None]
    half = _SUMMARY_HZ // 2
    sizes = [
        _rms(_norm(moving)),
        _rms(vertical),
        _rms(_norm(sideways)),
        np.abs(vm - 1).mean(axis=0),
        vm.max(axis=0) - vm.min(axis=0),
        _rms(np.diff(vertical, axis=0)),
        _rms(_norm(np.diff(sideways, axis=1))),
        _rms(_norm(np.diff(xyz, 2, axis=1))),
        _rms(_norm(xyz[:, 2:] - xyz[:, :-2])),
        _rms(_norm(xyz[:, 4:] - xyz[:, :-4])),
        _norm(xyz[:, half:].mean(axis=1) - xyz[:, :half].mean(axis=1)),
    ]
    logs = np.log(np.stack(sizes) + np.float32(0.01))
    values = np.stack([vm.mean(axis=0), delta_vm[1:].mean(axis=0), *logs, *gravity], axis=1)
    return Records(samples.source[first], samples.time_us[first] // SECOND_US * SECOND_US, values)


def in_context(summaries: Records, rows: Ints) -> Singles:
    """`[row, feature]`: each of these seconds' summary, then how it went over the last 3, 10 and 30 s."""
    terms = summaries.values[:, _LOGS.start :]
    logs = _LOGS.stop - _LOGS.start
    totals = np.zeros((len(summaries) + 1, terms.shape[1] + 3))
    np.cumsum(np.hstack([terms, np.square(terms[:, :3])]), axis=0, dtype=np.float64, out=totals[1:])
    own = summaries.values[rows]
    parts = [own[:, : _LOGS.stop]]
    for window_s in _WINDOWS_S:
        first = np.searchsorted(summaries.key, summaries.key[rows] - (window_s - 1) * 1000)
        count = (rows + 1 - first)[:, None]
        mean = (totals[rows + 1] - totals[first]) / count
        gravity = mean[:, logs : logs + 3]
        spread = np.sqrt(np.maximum(mean[:, -3:] - np.square(mean[:, :3]), 0) + 1e-4)
        sway = np.sqrt(np.maximum(1 - np.square(gravity).sum(axis=1), 0) + 1e-4)
        tilt = np.sqrt(np.square(own[:, _GRAVITY] - gravity).sum(axis=1) + 1e-4)
        parts += [mean[:, :logs], spread, np.log(np.stack([sway, tilt], axis=1)), count / window_s]
    return np.hstack(parts, dtype=np.float32)


def _norm(vectors: Singles) -> Singles:
    return np.sqrt(np.square(vectors).sum(axis=0))


def _rms(points: Singles) -> Singles:
    return np.sqrt(np.square(points).mean(axis=0))
