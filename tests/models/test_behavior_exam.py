import polars as pl
import pytest
from sklearn.metrics import f1_score

from tests.rig import herdline


@pytest.mark.real_data
def test_the_default_beats_the_best_peer_on_real_collars(real_data, tmp_path):
    data, out = tmp_path / "data", tmp_path / "answers.parquet"
    herdline(data, "farm", "create", "cows", "--timezone", "UTC")
    herdline(data, "import", "--farm", "cows", real_data / "data/collar-cows/acceleration.parquet")
    herdline(data, "evaluate", "behavior", "--farm", "cows", "--out", out)
    second = pl.col("time").dt.epoch("s")
    exam, ours = (
        pl.read_parquet(p).with_columns(second) for p in (real_data / "exams/behavior.parquet", out)
    )
    both = exam.join(ours, on=["subject", "time"], validate="1:1")
    assert len(both) == len(exam)
    error = {
        c: 1 - f1_score(both["truth"], both[c], average="macro") for c in ("value", "forest_300", "lightgbm")
    }
    assert error["value"] <= min(error["forest_300"], error["lightgbm"])
