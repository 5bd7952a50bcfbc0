"""Stress on a real pen, around the day when hoof trimming kept its cows from feed."""

import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from tests.rig import herdline

pytestmark = pytest.mark.real_data


def test_the_trimming_day_stands_out_and_the_forecast_beats_the_same_level(real_data, tmp_path):
    data, out = tmp_path / "data", tmp_path / "answers.parquet"
    herdline(data, "farm", "create", "pen", "--timezone", "UTC")
    herdline(data, "import", "--farm", "pen", *sorted((real_data / "data/dairy-pen-trimming").iterdir()))
    herdline(data, "evaluate", "stress", "--farm", "pen", "--test-from", "2021-03-01", "--out", out)
    answers, now = pl.read_parquet(out), pl.col("origin") == pl.col("time")

    scores = answers.filter(now, target="score").group_by("subject", day=pl.col("time").dt.strftime("%F"))
    days = scores.agg(pl.col("value").max())
    assert roc_auc_score(days["day"] == "2021-03-16", days["value"]) >= 0.9

    levels = answers.filter(target="level")
    actual = levels.filter(now).select("subject", "time", actual="value")
    same = actual.rename({"time": "origin", "actual": "same"})
    hours = levels.filter(~now).join(actual, ["subject", "time"]).join(same, ["subject", "origin"])
    ours, theirs = (f1_score(hours["actual"], hours[name], average="macro") for name in ("value", "same"))
    assert ours > theirs + 0.1
