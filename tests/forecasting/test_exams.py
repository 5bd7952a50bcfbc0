"""On real data. The peers' answers come with the questions."""

import polars as pl
import pytest

from tests.rig import herdline

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("exam", "family", "files", "test_from"),
    [
        ("climate-summer", "barn_climate", "pig-house-summer/*", "2022-07-01"),
        ("climate-winter", "barn_climate", "pig-house-winter/*", "2023-01-11"),
        ("animal-state", "animal_state", "dairy-pen/[ae]*", "2021-03-19"),
    ],
)
def test_the_default_answers_every_question_and_no_peer_is_ahead(
    real_data, tmp_path, exam, family, files, test_from
):
    data, out = tmp_path / "data", tmp_path / "answers.parquet"
    herdline(data, "farm", "create", "real", "--timezone", "UTC")
    herdline(data, "import", "--farm", "real", *sorted((real_data / "data").glob(files)))
    herdline(data, "evaluate", family, "--farm", "real", "--test-from", test_from, "--out", out)
    key, times = ["subject", "origin", "time", "target"], pl.col("origin", "time").dt.epoch("ms")
    asked = pl.read_parquet(real_data / "exams" / f"{exam}.parquet").with_columns(times)
    peers = [name for name in asked.columns if name not in (*key, "truth")]
    sat = asked.join(pl.read_parquet(out).with_columns(times), key, "left")
    assert sat["value"].null_count() == 0
    errors = sat.group_by("target").agg((pl.col("value", *peers) - pl.col("truth")).pow(2).mean().sqrt())
    assert errors.select(pl.col("value") <= pl.min_horizontal(peers)).to_series().all(), errors
    assert 0.75 <= sat.select(pl.col("truth").is_between("lower", "upper").mean()).item() <= 0.85
