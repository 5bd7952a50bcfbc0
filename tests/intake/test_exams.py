"""Intake on real herds, against the best of the peers' answers."""

import json

import polars as pl
import pytest

from tests.rig import herdline

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("folder", "exam_name", "test_from"),
    [("beef-bulls", "intake-bulls", "2021-01-01"), ("dairy-pen", "intake-dairy", "2021-03-19")],
)
def test_the_default_beats_the_best_peer_and_on_later_days_the_herds_mean(
    real_data, tmp_path, folder, exam_name, test_from
):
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
    herdline(data, "evaluate", "intake", "--farm", "herd", "--test-from", test_from, "--out", out)
    later = pl.read_parquet(out)
    mean_kg = exam.filter(pl.col("time") < later.select(second).min().item())["truth"].mean()
    assert (later["value"] - later["truth"]).pow(2).mean() < 0.9**2 * (later["truth"] - mean_kg).pow(2).mean()
    assert 0.72 <= later.select(pl.col("truth").is_between("lower", "upper").mean()).item() <= 0.88
    if folder == "beef-bulls":
        listed = herdline(data, "intake", "residual", "--farm", "herd", "--start", "2021-01-01", "--json")
        bulls = json.loads(listed.stdout)["animals"]
        assert len(bulls) == 27 and 0 < sum(bool(bull.get("flag")) for bull in bulls) < 12
