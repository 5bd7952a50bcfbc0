"""Behavior's scores by animal and by bout, and what `evaluate` writes and draws of them."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from herdline.cli import report_charts
from herdline.domain.time import SECOND_US
from herdline.features import motion, motion_context
from herdline.models.examples import Examples
from herdline.models.families.behavior import FAMILY
from herdline.training.importance import importance
from herdline.training.recipe import Recipe
from tests.models.test_behavior import examples as recorded
from tests.models.test_behavior import record
from tests.rig import NOW_US, iso


def timeline(*animals):
    """From (truth, answer) texts with a letter for each second. The rows are shuffled."""
    rows = [
        (animal, second * SECOND_US, "abc".index(true), "abc".index(said))
        for animal, texts in enumerate(animals, 1)
        for second, (true, said) in enumerate(zip(*texts, strict=True))
    ]
    animal, time_us, truth, said = np.random.default_rng(0).permutation(rows).T
    return Examples(animal, time_us, truth, np.arange(len(rows)), dict), np.eye(3)[said]


def test_a_bout_is_found_by_an_overlapping_one_and_a_lone_second_is_no_bout():
    held, predicted = timeline(
        (
            "aaaaaabbbbaaaaaaaaaabbbbaaaa",
            "aaaaaaaabbaaaabbaaaaaaaaaaaa",
        ),
        (
            "bbbbcccccc",
            "bbbbcccbcc",
        ),
    )
    table = FAMILY.metrics(held, predicted, {"labels": list("abc")})["By bout"]
    assert table.columns == ["label", "bouts", "recall", "mostly_right", "predicted_bouts", "precision"]
    assert table.rows() == [("a", 3, 1, 1, 1, 1), ("b", 3, 2 / 3, 1 / 3, 3, 2 / 3), ("c", 1, 1, 1, 1, 1)]
    answers = FAMILY.answers(None, held, predicted, {"labels": list("abc")})
    each = answers.filter(subject_id=1).sort("time_us").unique("bout", maintain_order=True)
    assert each["bout_accuracy"].to_list() == [1, 0.5, 0.8, 0, 1]


def test_each_animals_scores_are_scikit_learns():
    random = np.random.default_rng(1)
    texts = [["".join(random.choice(list(letters), 40)) for letters in (own, "abc")] for own in ("abc", "ab")]
    table = FAMILY.metrics(*timeline(*texts), {"labels": list("abc")})["By animal"]
    for row, (truth, said) in zip(
        table.iter_rows(named=True), (map(list, pair) for pair in texts), strict=True
    ):
        f1 = metrics.f1_score(truth, said, labels=sorted(set(truth)), average="macro")
        assert (row["accuracy"], row["macro_f1"]) == pytest.approx((metrics.accuracy_score(truth, said), f1))


def test_only_the_features_in_an_axiss_group_change_when_the_collar_is_turned():
    label, groups = np.repeat([0, 4], 10)[None], np.array(motion_context.feature_groups())

    def features(turn):
        seconds = motion.summarize(record(label, turn=turn))
        return motion_context.in_context(seconds.values, *motion_context.places(seconds, np.arange(20)))

    upright, swapped = features(None), features(np.eye(3)[[1, 0, 2]][None])
    assert set(groups[np.abs(upright - swapped).max(axis=0) > 1e-2]) == {"x axis", "y axis"}
    assert upright[:, groups == "x axis"] == pytest.approx(swapped[:, groups == "y axis"], abs=1e-4)
    assert upright[0, groups == "VM"] == pytest.approx(motion.summarize(record(label)).values[0, motion.VM])


def test_the_papers_forest_is_shuffled_by_the_papers_groups():
    every, params = recorded(np.tile(np.repeat([0, 1], 10), (3, 1))), {"labels": ["grazing", "ruminating"]}
    model = Recipe.of("behavior", "forest", {"trees": 3, "smote": False}).fit(every, params)
    table = importance(model, every)
    assert set(table["variable"]) == {"x axis", "y axis", "z axis", "VM", "ΔVM"}
    assert table["across"][0] > 0


def send_collars(farm, names):
    """Each animal moves for 110 s and is then still for as long."""
    start_us, random = NOW_US - 600 * SECOND_US, np.random.default_rng(0)
    shaking = (random.normal(0, 1, (3, 2200)) * np.repeat([0.3, 0.005], 1100)).round(3).tolist()
    farm.send(
        drain=False,
        acceleration=[
            {"animal": name, "time": iso(start_us), "rate_hz": 10}
            | dict(zip(("x_g", "y_g", "z_g"), shaking, strict=True))
            for name in names
        ],
        labels=[
            {"animal": name, "time": iso(at_us), "end": iso(at_us + 110 * SECOND_US), "behavior": label}
            for name in names
            for label, at_us in (("<b>walk", start_us), ("rest", start_us + 110 * SECOND_US))
        ],
    )


def test_the_file_has_the_truth_and_probabilities_and_the_report_the_confusion(rig, run, tmp_path):
    send_collars(rig.farm(), ["bella", "daisy"])
    send_collars(rig.farm("south"), ["clover"])
    out, report = tmp_path / "out.parquet", tmp_path / "report.html"
    command = "evaluate behavior --farm north --architecture threshold"
    printed = run(command, "--out", out, "--report", report)
    assert "bella" in printed and "By bout" in printed
    answers = pl.read_parquet(out)
    assert answers.columns[4:9] == ["value", "confidence", "truth", "p_<b>walk", "p_rest"]
    assert answers["truth"].value_counts()["count"].to_list() == [220, 220]
    assert (answers["p_<b>walk"] + answers["p_rest"]).to_numpy() == pytest.approx(1)
    assert ((answers["p_rest"] > 0.5) == (answers["value"] == "rest")).all()
    assert "behavior: confusion" in report.read_text() and "<b>walk" not in report.read_text()

    run(command, "--with", "south", "--leave-one-domain-out", "--out", out)
    answers = pl.read_parquet(out)
    assert set(answers.select("farm", "subject").rows()) == {
        ("north", "bella"),
        ("north", "daisy"),
        ("south", "clover"),
    }
    assert (answers["truth"] == answers["value"]).all() and "p_rest" in answers.columns


def test_the_confusion_chart_is_scikit_learns_matrix():
    truth, said = np.random.default_rng(2).choice(["<i>", "b", "c"], (2, 50))
    answers = pl.DataFrame(
        {"target": "behavior", "origin_us": 0, "time_us": 0, "truth": truth, "value": said}
    )
    ((_, figure),) = report_charts.charts(answers, {}, "UTC")
    np.testing.assert_array_equal(figure.data[0].text, metrics.confusion_matrix(truth, said))
    assert figure.data[0].x[0] == "&lt;i&gt;"
