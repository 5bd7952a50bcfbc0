import polars as pl
import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotEnoughDataError, NotFoundError
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from tests.forecasting import farms


@pytest.fixture
def run(rig, monkeypatch):
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    return lambda *words: (
        CliRunner().invoke(create_app(), list(map(str, words)), catch_exceptions=False).output
    )


def test_evaluate_prints_the_baselines_and_writes_answers_and_a_report_where_names_stay_text(
    rig, run, tmp_path
):
    climate = farms.tables(3)[kinds.CLIMATE].with_columns(pl.col("barn").str.replace("barn-1", "<i>east"))
    farms.load(rig.farm(simulated=True), {kinds.CLIMATE: climate})
    out, report = tmp_path / "answers.parquet", tmp_path / "report.html"
    printed = run(
        *["evaluate", "barn_climate", "--farm", "north", "--architecture", "ridge", "--out"],
        out,
        "--report",
        report,
    )
    assert all(
        word in printed for word in ("simulated", "ridge", "persistence", "recent_days", "rmse", "thi")
    )
    answers = pl.read_parquet(out)
    assert answers.columns[:5] == ["subject", "origin", "time", "target", "value"]
    wide = answers.pivot("target", index=["subject", "origin", "time"], values="value")
    temp_c, rh_pct = wide["temp_c"], wide["rh_pct"]
    assert (
        (1.8 * temp_c + 32) - (0.55 - 0.0055 * rh_pct) * (1.8 * temp_c - 26.8) - wide["thi"]
    ).abs().max() < 1e-3
    page = report.read_text()
    assert "temp_c: &lt;i&gt;east" in page and "<i>east" not in page
    assert "2 h ahead" in page and "simulated" in page and "<script src=" not in page


@pytest.mark.parametrize(
    ("words", "error", "message"),
    [
        ("--from north", InvalidError, "has seen that farm's test data"),
        ("--from theirs", NotFoundError, "theirs"),
        ("--with theirs --leave-one-domain-out", NotFoundError, "theirs"),
        ("--with south", InvalidError, "goes with"),
        ("--report report.pdf", InvalidError, "ends in .html"),
        ("--set horizon=73", InvalidError, "horizon from 1 to 72"),
        ("--set horizon", InvalidError, "NAME=VALUE"),
        ("", NotEnoughDataError, "reports none of temp_c"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_with_the_reason(rig, run, words, error, message):
    rig.farm()
    rig.farm("theirs", tenant="other")
    with pytest.raises(error, match=message):
        run("evaluate", "barn_climate", "--farm", "north", *words.split())


def test_a_stuck_sensor_and_one_that_came_late_still_get_forecasts_at_any_window_and_horizon(farm):
    climate = farms.tables(4)[kinds.CLIMATE]
    late = pl.when(pl.col("time_us") > pl.col("time_us").quantile(0.85)).then("co2_ppm")
    data = farms.load(farm, {kinds.CLIMATE: climate.select("barn", "time_us", late, temp_c=20.0)}).data()
    settings = {"window": 24, "horizon": 1, "trees": 5}
    answers = evaluate(data, Recipe.of("barn_climate", settings=settings)).answers
    assert (answers.filter(target="temp_c")["value"] - 20).abs().max() < 1e-3
    gas = answers.filter(target="co2_ppm")["value"].drop_nulls()
    assert len(gas) > 100 and gas.is_between(400, 6000).all()
