"""Behavior's features and classifiers, on simulated collars."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.svm import SVC

from herdline.domain.records import Records
from herdline.domain.time import SECOND_US
from herdline.features import motion, motion_context
from herdline.models.examples import Examples
from herdline.models.families.behavior import FAMILY, augment, spec
from herdline.simulator import collars
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe

START_S = 1_780_000_000
PARAMS = {"labels": collars.LABELS.tolist()}
AXES = len(motion_context.AXIS_OF_LAST)
GRAZING, RUMINATING, LYING, STANDING, WALKING, FLEHMEN, MATING = range(7)


def record(label, seed=0, rate_hz=30, turn=None):
    """Samples for the labels `[collar, second]`; `turn[collar]` rotates each collar."""
    count, seconds = label.shape
    milli_g = collars.acceleration(Plan(seed), label, START_S + np.arange(seconds), rate_hz)
    time_us = START_S * SECOND_US + np.rint(np.arange(seconds * rate_hz) * SECOND_US / rate_hz).astype(int)
    milli_g = milli_g if turn is None else (milli_g @ turn).round().astype(np.int16)
    source = np.arange(1, count + 1, dtype=np.int32).repeat(len(time_us))
    return Records(source, np.tile(time_us, count), milli_g.reshape(-1, 3))


def examples(label, **how):
    samples = record(label, **how)
    seconds = motion.summarize(samples)
    rows = np.arange(len(seconds))
    return Examples(seconds.source, seconds.time_us, label.ravel(), rows, spec.builder(samples, seconds))


def features(samples):
    seconds = motion.summarize(samples)
    return motion_context.in_context(seconds.values, *motion_context.places(seconds, np.arange(len(seconds))))


def day(collar_count, usual_s, seed):
    """Bouts of each usual behavior, with four seconds of flehmen and of mating between them."""
    random, length_s = np.random.default_rng(seed), np.array([usual_s] * 5 + [4, 4])
    orders = (np.insert(random.permutation(5), [1, 3], [FLEHMEN, MATING]) for _ in range(collar_count))
    return np.array([order.repeat(length_s[order]) for order in orders])


def test_features_rest_on_the_last_ten_seconds_of_their_own_collar_alone():
    samples = record(day(2, 6, seed=0))
    second = samples.time_us // SECOND_US - START_S
    alone = features(samples[(samples.source == 2) & (second > 15) & (second <= 25)])
    assert alone[-1] == pytest.approx(features(samples)[38 + 25], abs=1e-4)
    assert alone[-2] != pytest.approx(features(samples)[38 + 24], abs=1e-2)


def test_missing_seconds_count_for_nothing():
    samples = record(np.full((1, 10), WALKING))
    second = samples.time_us // SECOND_US - START_S
    seconds = motion.summarize(samples)
    at, present = motion_context.places(seconds[np.array([0, 3, 4, 9])], np.array([3]))
    assert (np.flatnonzero(present).tolist(), at[present].tolist()) == ([0, 3, 4, 9], [0, 1, 2, 3])
    masked = motion_context.in_context(seconds.values, np.arange(10)[None], present)
    assert masked[0] == pytest.approx(features(samples[np.isin(second, [0, 3, 4, 9])])[-1], abs=1e-4)


def test_only_the_last_features_depend_on_how_the_collar_sits():
    label = np.array([[GRAZING] * 8 + [WALKING] * 8])
    straight, turned = (
        features(record(label, turn=turn)) for turn in (None, Rotation.random(1, 0).as_matrix())
    )
    assert turned[:, :-AXES] == pytest.approx(straight[:, :-AXES], abs=0.06)
    assert np.abs(turned - straight)[:, -AXES:].max(axis=0).min() > 0.02


def test_a_dead_sensor_gives_finite_features():
    samples = record(np.full((1, 12), LYING))
    for value in (0, 32_000):
        assert np.isfinite(
            features(Records(samples.source, samples.time_us, samples.values * 0 + value))
        ).all()


def test_an_axis_is_used_only_where_the_collars_agree_on_it():
    def used(turn):
        still = examples(np.full((40, 3), LYING), turn=turn)
        return augment.comparable(still.inputs()["motion"], still)[-3:].tolist()

    assert used(Rotation.random(40, 0).as_matrix()) == [False, False, False]
    around_the_neck = Rotation.from_euler("x", np.linspace(0, 6, 40)[:, None]).as_matrix()
    assert used(around_the_neck) == [True, False, False]


@pytest.fixture(scope="module")
def default():
    """Trained at 30 Hz, with one usual bout in fifteen wrongly labelled."""
    learn = examples(day(6, 60, seed=1), seed=1)
    learn.truth[np.isin(learn.subject_id, [1, 2]) & (learn.truth == LYING) & (learn.handle % 120 < 30)] = (
        WALKING
    )
    return Recipe.of("behavior").fit(learn, PARAMS)


@pytest.mark.parametrize("rate_hz", [10, 25, 100])
def test_the_default_finds_short_rare_behaviors_on_new_collars_at_any_rate(default, rate_hz):
    unseen = examples(day(8, 15, seed=2), seed=2, rate_hz=rate_hz)
    by_label = FAMILY.metrics(unseen, default.predict_all(unseen), PARAMS)["By label"]
    assert by_label["f1"].min() > 0.8


def test_smote_raises_rare_labels_to_a_fifth_with_rows_between_their_own():
    truth = np.array([0] * 100 + [1] * 30 + [2] * 3 + [3])
    signal = np.random.default_rng(0).normal(10 * truth[:, None, None], 1, (134, 30, 5)).astype(np.float32)
    more, labels = augment.smote(signal, truth, seed=0)
    assert np.bincount(labels).tolist() == [100, 30, 20, 1]
    own, new = signal[truth == 2], more[134:]
    assert ((new >= own.min(axis=0) - 1e-4) & (new <= own.max(axis=0) + 1e-4)).all()
    assert not np.isclose(new[:, None], own, atol=1e-3).all(axis=(2, 3)).any()


@pytest.mark.parametrize("labels", [[LYING, WALKING], [GRAZING, STANDING, WALKING, MATING]])
def test_the_svm_answers_as_scikit_learn_does(labels):
    learn, unseen = (examples(np.tile(np.repeat(labels, 12), (3, 1)), seed=seed) for seed in (1, 2))
    flat, other = (e.inputs()["signal"].reshape(len(e), -1) for e in (learn, unseen))
    center, scale = flat.mean(axis=0), flat.std(axis=0) + 1e-6
    theirs = (
        SVC(C=10, gamma=1 / 150).fit((flat - center) / scale, learn.truth).predict((other - center) / scale)
    )
    assert (
        Recipe.of("behavior", "svm").fit(learn, PARAMS).predict_all(unseen).argmax(axis=1) == theirs
    ).all()
