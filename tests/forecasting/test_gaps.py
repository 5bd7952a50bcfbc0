import numpy as np

from herdline.models.forecasting import gaps

_ = np.nan


def test_only_short_inner_gaps_are_bridged():
    series = np.array([_, 0, _, _, 3, _, _, _, 7, _])
    np.testing.assert_array_equal(gaps.bridged(series, 2), [_, 0, 1, 2, 3, _, _, _, 7, _])
    np.testing.assert_array_equal(gaps.filled(series), [0, 0, 1, 2, 3, 4, 5, 6, 7, 7])


def test_a_lone_spike_goes_but_a_step_and_the_newest_value_stay():
    series = np.array([20, 20, 35, _, 20, 20, 30, 30, 30, 45])
    np.testing.assert_array_equal(gaps.without_spikes(series, 4, 6), [20, 20, _, _, 20, 20, 30, 30, 30, 45])


def test_the_middle_80_holds_80_percent_of_new_values_even_from_few():
    values = np.random.default_rng(0).exponential(size=(20_000, 20))
    values[:, 3:7] = np.nan
    low, high = gaps.middle(values[:, 1:]).T
    assert 0.78 < np.mean((low <= values[:, 0]) & (values[:, 0] <= high)) < 0.82
    assert np.isnan(gaps.middle(values[:, :12])).all()
