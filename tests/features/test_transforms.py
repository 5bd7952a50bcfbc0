"""The array implementation against a naive one that works a value at a time."""

import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdline.domain.records import Records
from herdline.domain.time import Grid
from herdline.features import motion, transforms
from herdline.features.derived import thi
from herdline.features.transforms import Feature, Transform
from herdline.features.views import VIEWS
from herdline.features.window_cache import Part, WindowCache

NAN = math.nan
SHAPES = sorted({(view.grid.value, f.transform, f.window) for view in VIEWS.values() for f in view.features})
SHAPES += [(Grid.DAY.value, Transform.SUM, "4d")]  # Only farms declare this one.


def naive(transform, steps, values, at):
    def value(back):
        return values[at - back] if back <= at else NAN

    known = [(back, value(back)) for back in range(steps) if not math.isnan(value(back))]
    window = [v for _, v in known]
    of_window = {
        "mean": lambda: statistics.fmean(window),
        "sum": lambda: math.fsum(window),
        "sd": lambda: statistics.stdev(window) if len(window) > 1 else NAN,
        "min": lambda: min(window),
        "max": lambda: max(window),
        "range": lambda: max(window) - min(window),
        "last": lambda: known[0][1],
        "age": lambda: known[0][0],
    }
    if transform in of_window:
        return of_window[transform]() if window else NAN
    return {
        "": value(0),
        "squared": value(0) * value(0),
        "cubed": value(0) * value(0) * value(0),
        "lag": value(steps),
        "delta": value(0) - value(steps),
        "delta2": (value(0) - value(steps)) - (value(steps) - value(2 * steps)),
    }[transform]


@given(st.lists(st.one_of(st.just(NAN), st.floats(-1000, 1000)), min_size=1, max_size=30))
def test_every_transform_of_every_view_equals_the_naive_one(values):
    for grid_us, transform, window in SHAPES:
        grid, feature = Grid(grid_us), Feature("x", transform, window)
        series = np.array([[NAN] * feature.lookback(grid) + values])
        expected = [naive(transform.value, feature.steps(grid), values, at) for at in range(len(values))]
        np.testing.assert_allclose(
            transforms.apply(feature, grid, series, len(values))[0], expected, atol=1e-7
        )


def test_a_long_windows_sd_is_the_same_for_a_herd_as_for_each_animal():
    series, feature = np.random.default_rng(0).normal(size=(51, 1000)), Feature("x", Transform.SD, "7d")
    herd = transforms.apply(feature, Grid.HOUR, series, 833)
    np.testing.assert_allclose(herd[:, -1], series[:, -168:].std(axis=1, ddof=1))


def test_every_transform_is_compared_and_the_views_name_each_feature_once():
    assert {transform for _, transform, _ in SHAPES} == set(Transform)
    assert all(len(view.by_name) == len(view.features) for view in VIEWS.values())


def test_thi_is_the_form_with_26_8():
    assert thi(30, 60) == pytest.approx(80.02, abs=0.005)


def test_vm_and_its_delta_follow_the_paper():
    milli_g = np.tile([[300, 400, 0], [0, 600, 800]], (15, 1)).astype(np.int16)
    samples = Records(np.zeros(30, np.int32), 10**15 + np.arange(30) * 33_333, milli_g)
    (signal,) = motion.signal(samples, motion.summarize(samples))
    np.testing.assert_allclose(signal[:, 3], [0.5, 1] * 15, atol=1e-6)
    np.testing.assert_allclose(signal[:, 4], [0] + [0.5] * 29, atol=1e-6)


@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(0, 3), st.integers(0, 180), st.integers(1, 20)), max_size=25
    )
)
def test_the_window_cache_always_answers_as_history_would(actions):
    truth = np.full((1, 4, 200), np.nan)
    truth[:, 1:3, 60:120] = np.arange(120.0).reshape(2, 60)

    def load(rows, start, end):
        for row in range(4) if rows is None else rows:
            if len(known := start + np.flatnonzero(~np.isnan(truth[0, row, start:end]))):
                yield Part(np.array([row]), known[0], truth[:, [row], known[0] : known[-1] + 1])

    cache = WindowCache(load, 4, np.array([np.nan]))
    for number, (write, row, start, length) in enumerate(actions):
        if write:
            truth[0, row, start : start + length] = number if number % 3 else np.nan
            cache.invalidate(np.array([row]), start, start + length)
        else:
            found = cache.get(0, np.arange(4), start, start + length)
            np.testing.assert_array_equal(found, truth[0, :, start : start + length])
