"""Intake on real herds, against the best of the peers' answers."""

import json

import polars as pl
import pytest

from tests.rig import herdline

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("folder", "exam_name"), [("beef-bulls", "intake-bulls"), ("dairy-pen", "intake-dairy")]
)
def test_the_default_answers_every_question_better_than_the_best_peer(real_data, tmp_path, folder, exam_name):
    data, out = tmp_path / "data", tmp_path / "answers.parquet"
    herdline(data, "farm", "create", "herd", "--timezone", "UTC")
    herdline(data, "import", "--farm", "herd", *sorted((real_data / "data" / folder).iterdir()))
    herdline(data, "evaluate", "intake", "--farm", "herd", "--out", out)
    paths, second = (real_data / "exams" / f"{exam_name}.parquet", out), pl.col("time").dt.epoch("s")
    exam, ours = (pl.read_parquet(path).with_columns(second) for path in paths)
    both = exam.join(ours, on=["subject", "time", "target"], validate="1:1").drop_nulls("value")
    assert len(both) == len(exam)
    errors = both.select((pl.col("value", "ridge", "lightgbm") - pl.col("truth")).pow(2).mean()).row(0)
    assert errors[0] < min(errors[1:])
    if folder == "beef-bulls":
        listed = herdline(data, "intake", "residual", "--farm", "herd", "--start", "2021-01-01", "--json")
        bulls = json.loads(listed.stdout)["animals"]
        assert len(bulls) == 27 and 0 < sum(bool(bull.get("flag")) for bull in bulls) < 12
