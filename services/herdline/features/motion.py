"""What a collar's samples say about each second."""

import numpy as np
from numpy.typing import NDArray

from herdline.domain.records import Records, runs
from herdline.domain.time import SECOND_US, Ints, pair_key
from herdline.features.cells import COVERAGE_MIN

Singles = NDArray[np.float32]

CONTEXT_S = 10
SIGNAL_HZ = 30
SUMMARY_HZ = 10
"""The slowest rate that collars may have, so that a model from one rate serves any other."""
_GAP_US_MAX = 310_000

VM, DELTA_VM, MOVEMENT = 0, 1, 2
"""Columns of a summary: the mean VM and ΔVM in g, and the log of the sd of acceleration."""
SIZES = slice(2, 13)
"""Logs of how much it moved, in eleven ways."""
SHAPES = slice(13, 20)
"""How lopsided, spiky and circling the movement was."""
BY_AXIS = slice(20, 29)
"""For x, y and z: the share of gravity, then of movement, then of jerk. No sign, as collars go on either way."""
GRAVITY = slice(29, 32)
POINTS = slice(32, 32 + 3 * SUMMARY_HZ)
"""The second itself, `[axis, point]`."""
SUMMARY_WIDTH = POINTS.stop


def whole_seconds(samples: Records) -> tuple[Ints, Ints]:
    """The first and the stop index in merged samples of each second that they cover well enough."""
    first, stop = runs(pair_key(samples.source, samples.time_us // SECOND_US * SECOND_US))
    if not len(first):
        return first, stop
    count = stop - first
    covered_us = (samples.time_us[stop - 1] - samples.time_us[first]) * count / np.maximum(count - 1, 1)
    gaps_us = np.diff(samples.time_us, prepend=0)
    gaps_us[first] = 0
    enough = (count >= SUMMARY_HZ * COVERAGE_MIN) & (covered_us >= COVERAGE_MIN * SECOND_US - 2000)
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
    """A row for each whole second."""
    first, stop = whole_seconds(samples)
    values = summary_of(resample(samples, first, stop, SUMMARY_HZ))
    return Records(samples.source[first], samples.time_us[first] // SECOND_US * SECOND_US, values)


def summary_of(xyz: Singles) -> Singles:
    """`[second, column]` from `[axis, point, second]`. The columns before `BY_AXIS` ignore how the collar sits."""
    vm, delta_vm = magnitudes(xyz)
    mean = xyz.mean(axis=1)
    gravity = mean / np.maximum(_norm(mean), 1e-3)
    moving, jerk = xyz - mean[:, None], np.diff(xyz, axis=1)
    vertical = (moving * gravity[:, None]).sum(axis=0)
    sideways = moving - vertical * gravity[:, None]
    vertical_jerk, jolts, aside = np.diff(vertical, axis=0), _norm(jerk), _norm(sideways)
    movement, half = _rms(_norm(moving)), SUMMARY_HZ // 2
    sizes = [
        movement,
        _rms(vertical),
        _rms(aside),
        np.abs(vm - 1).mean(axis=0),
        vm.max(axis=0) - vm.min(axis=0),
        _rms(vertical_jerk),
        _rms(_norm(np.diff(sideways, axis=1))),
        _rms(_norm(np.diff(jerk, axis=1))),
        _rms(_norm(xyz[:, 2:] - xyz[:, :-2])),
        _rms(_norm(xyz[:, 4:] - xyz[:, :-4])),
        _norm(xyz[:, half:].mean(axis=1) - xyz[:, :half].mean(axis=1)),
    ]
    energy, (now, before) = np.square(movement) + np.float32(1e-4), (moving[:, 1:], moving[:, :-1])
    swept = np.stack(
        [(now[a] * before[b] - now[b] * before[a]).mean(axis=0) for a, b in ((0, 1), (1, 2), (2, 0))]
    )
    shapes = [
        _skew(vertical),
        _skew(vertical_jerk),
        _log(jolts.max(axis=0)) - _log(jolts.mean(axis=0)),
        _log(jolts.min(axis=0)),
        _norm((vertical * sideways).mean(axis=1)) / energy,
        _norm(swept) / energy,
        (vertical * np.square(aside)).mean(axis=0) / (energy * np.sqrt(energy)),
    ]
    shares = (_log(_rms(part.swapaxes(0, 1))) - _log(movement) for part in (moving, jerk))
    first = [vm.mean(axis=0), delta_vm[1:].mean(axis=0)]
    columns = [
        np.stack(first),
        _log(np.stack(sizes)),
        np.stack(shapes),
        np.abs(gravity),
        *shares,
        gravity,
        *xyz,
    ]
    return np.ascontiguousarray(np.concatenate(columns).T)


def _norm(vectors: Singles) -> Singles:
    return np.sqrt(np.square(vectors).sum(axis=0))


def _rms(points: Singles) -> Singles:
    return np.sqrt(np.square(points).mean(axis=0))


def _log(size_g: Singles) -> Singles:
    """Below about 0.01 g, a collar tells of its own noise."""
    return np.log(size_g + np.float32(0.01))


def _skew(points: Singles) -> Singles:
    squares = np.square(points)
    variance = squares.mean(axis=0) + np.float32(1e-4)
    return (squares * points).mean(axis=0) / (variance * np.sqrt(variance))
