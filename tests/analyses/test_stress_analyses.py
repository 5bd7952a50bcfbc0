"""The stress paper's scores, its baseline, its harmonics and a farm's own labels."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from herdline.cli import report_charts
from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.time import HOUR_US
from herdline.models.examples import Examples
from herdline.models.families.stress import FAMILY, rhythm
from herdline.models.families.stress.answers import CHANCES, LEVEL, OUTPUTS
from herdline.models.families.stress.assessment import figure
from herdline.training.evaluate import evaluate
from herdline.training.importance import importance
from herdline.training.recipe import Recipe
from tests.rig import NOW_US, Rig, iso
from tests.stress.test_stress import HOURS, budgets, send

OWN = {"own_labels": True, "label_hours": 12}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Someone logs each cow at 06:00: high on every other day, on which she ruminates a little less."""
    with Rig(tmp_path_factory.mktemp("stress")) as rig:
        farm, minutes = rig.farm(), budgets(np.arange(HOURS) + 12, animals=3, noise=0.5)
        events = []
        for cow in range(3):
            for day, hour in enumerate(range(18, HOURS, 24)):
                high = (day + cow) % 2
                minutes["rumination_min"][cow, hour - 6 : hour + 12] -= 5 * high
                when = iso(NOW_US + (hour - HOURS) * HOUR_US)
                events.append(
                    {
                        "animal": f"cow-{cow}",
                        "time": when,
                        "event": "Stress",
                        "state": ("normal", "High")[high],
                    }
                )
        send(farm, minutes, drain=False)
        farm.send(drain=False, events=events)
        yield farm.data()


def test_precision_recall_and_auc_by_level_are_those_of_an_independent_count():
    random = np.random.default_rng(0)
    truth, chances = random.integers(3, size=80), random.dirichlet([1, 1, 1], 80).round(1)
    predicted, known = np.full((80, len(OUTPUTS), 3), np.nan), np.full((80, len(OUTPUTS)), np.nan)
    said = chances.argmax(axis=1)
    known[:, LEVEL], predicted[:, LEVEL, 0], predicted[:, CHANCES, 0] = (
        truth[:, None],
        said[:, None],
        np.tile(chances, 2),
    )
    rows = np.arange(80)
    tables = FAMILY.metrics(Examples(rows, rows, known, rows, dict), predicted, {})
    by_level, whole = (tables[title].filter(hours_ahead=1) for title in ("By level", "Level"))
    expected = metrics.precision_recall_fscore_support(truth, said)
    np.testing.assert_allclose(by_level["precision", "recall", "f1", "n"].to_numpy().T, expected)
    # The AUC is the chance that an hour of that level is ranked above one of another.
    gaps = [np.subtract.outer(p[truth == n], p[truth != n]) for n, p in enumerate(chances.T)]
    auc = [np.mean(np.sign(gap) + 1) / 2 for gap in gaps]
    assert by_level["auc"].to_list() == pytest.approx(auc)
    assert whole["macro_precision", "macro_recall", "macro_f1", "auc"].row(0) == pytest.approx(
        np.mean([*expected[:3], auc], axis=1)
    )
    assert tables["Confusion"][3:, 2:].to_numpy().tolist() == metrics.confusion_matrix(truth, said).tolist()


@pytest.mark.parametrize("harmonics", [2, 11])
def test_more_harmonics_give_the_distance_between_finer_curves(harmonics):
    series = np.random.default_rng(1).normal(size=41)

    def rebuilt(day):
        return np.fft.irfft(np.fft.rfft(day)[: harmonics + 1], 24)

    expected = np.linalg.norm(rebuilt(series[-36:-12]) - np.roll(rebuilt(series[-24:]), 12))
    change = series[24:] - series[:-24]
    assert rhythm.distance(change[-12:], harmonics) == pytest.approx(expected)
    assert rhythm.running_distance(change[None], harmonics)[0, -1] == pytest.approx(expected)


def test_the_harmonics_setting_reaches_the_distance_and_both_kinds_of_threshold(data):
    ids, origins = np.array([1, 1]), NOW_US // HOUR_US - np.array([HOURS - 90, 1])
    coarse, fine = (
        FAMILY.inputs(data, Recipe.of("stress", settings={"harmonics": n}).params(data), ids, origins)
        for n in (1, 4)
    )
    assert figure(fine, "own_thresholds").tolist() == [0, 1]
    assert all((figure(fine, name) > figure(coarse, name)).all() for name in ("distance", "threshold_mild"))


@pytest.mark.parametrize("settings", [{}, OWN], ids=["three levels", "two"])
def test_the_logistic_baseline_gives_scikit_learns_probabilities(data, settings):
    recipe = Recipe.of("stress", "logistic", settings)
    params = recipe.params(data)
    examples = FAMILY.examples(data, params)
    train = FAMILY.holdout(examples, params, 0)[0]
    train = train[~np.isnan(train.truth[:, LEVEL]).any(axis=1)]
    hour = train.inputs()["hours"][:, -1]
    theirs = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)).fit(
        hour, train.truth[:, LEVEL][:, 1]
    )
    ours = recipe.fit(examples, params).predict_all(train)[:, CHANCES, 0][:, 3:]
    np.testing.assert_allclose(ours[:, theirs.classes_.astype(int)], theirs.predict_proba(hour), atol=5e-3)


def test_a_farms_own_labels_are_the_truth_for_their_hours_and_are_learned(data):
    recipe = Recipe.of("stress", settings=OWN | {"trees": 10})
    params = recipe.params(data)
    examples = FAMILY.examples(data, params)
    day, hour = np.divmod((examples.origin_us - NOW_US) // HOUR_US + HOURS - 18, 24)
    cow = np.array([int(name[-1]) for name in data.herd.names[FAMILY.subject].texts[examples.subject_id]])
    assert set(hour) == set(range(12))
    np.testing.assert_array_equal(examples.truth[:, LEVEL.start], 2 * ((day + cow) % 2))
    assert np.isnan(examples.truth[hour == 11, LEVEL.start + 1]).all()

    result = evaluate(data, recipe)
    assert result.errors["circadian_trees"] < 0.2 < 0.4 < result.errors["circadian"]
    assert result.tables["Level"].filter(architecture="circadian_trees")["accuracy"].min() > 0.8
    answers = result.answers.with_columns(subject=pl.col("subject_id").cast(pl.String))
    headings = [heading for heading, _ in report_charts.charts(answers, FAMILY.class_names, "UTC")]
    assert headings[:2] == ["level: confusion, now", "level: confusion, 1 h ahead"]


def test_the_logistic_baseline_relies_on_the_budget_that_the_labels_follow(data):
    recipe = Recipe.of("stress", "logistic", OWN)
    examples = FAMILY.examples(data, params := recipe.params(data))
    model = recipe.fit(examples, params)
    rises = dict(importance(model, examples)["variable", "across"].rows())
    assert max(rises, key=rises.get) == "rumination_min" and rises["score"] == 0
    assert "farm's own labels" in FAMILY.explain(model.predict_all(examples[-1:])[0], params)


@pytest.mark.parametrize(
    ("states", "settings", "error", "message"),
    [
        (["normal", "hihg"], OWN, InvalidError, "'hihg'"),
        (["high"], OWN, NotEnoughDataError, "at least two"),
        ([], OWN, NotEnoughDataError, "events named stress"),
        ([], {"label_hours": 12}, InvalidError, "goes with own_labels"),
        ([], {"harmonics": 12}, InvalidError, "from 1 to 11"),
    ],
)
def test_labels_and_settings_that_cannot_be_used_are_refused(farm, states, settings, error, message):
    hour = {"animal": "a", "time": iso(NOW_US - HOUR_US), "period_s": 3600, "steps": 5}
    events = [
        {"barn": "east", "time": iso(NOW_US - HOUR_US - n * 10**6), "event": "stress", "state": s}
        for n, s in enumerate(states)
    ]
    farm.send(drain=False, activity=[hour], events=events)
    with pytest.raises(error, match=message):
        Recipe.of("stress", settings=settings).params(farm.data())
