"""`herdline evaluate` over the API: queued by a call, run by the worker, and read back."""

import io
import threading

import polars as pl
import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError, NotFoundError, UnavailableError
from herdline.worker import evaluator
from herdline.worker.chores import training
from tests.api.clients import refused
from tests.api.running import running
from tests.forecasting import farms
from tests.rig import TestFarm

FAMILY = {"family": "barn_climate"}
RIDGE = {**FAMILY, "architecture": "ridge"}


def with_climate(farm):
    return farms.load(farm, {kinds.CLIMATE: farms.tables(3)[kinds.CLIMATE]})


def work(rig, stop=None):
    evaluator.evaluate_what_was_asked(rig.service, stop or threading.Event())


def outcome(farm):
    return farm.call("Models.GetEvaluation", **FAMILY).outcome


@pytest.fixture
def here(monkeypatch):
    """Evaluating in this process, which spares its imports."""
    monkeypatch.setattr(
        evaluator, "apart", lambda settings, what, stop, renew, job, *arguments: job(*arguments)
    )


def test_both_transports_give_the_figures_and_predictions_of_the_command(tmp_path, monkeypatch):
    with running(tmp_path, train_automatically=False) as site:
        api = site.tenant("rest", name="default")
        farm = with_climate(TestFarm(site.rig))
        asked = api.call("Models.EvaluateModel", farm="north", **RIDGE, share=0.8, keep_predictions=True)
        assert asked.outcome == outcome(farm) == "queued"
        with refused("NOT_FOUND", "no predictions: queued"):
            api.call("Models.ExportEvaluation", farm="north", **FAMILY)
        training.CHORE.run(site.rig.service, threading.Event())

        monkeypatch.setenv("HERDLINE_DATA_DIR", str(tmp_path))
        out = tmp_path / "held-out.parquet"
        words = [
            "evaluate",
            "barn_climate",
            "--farm",
            "north",
            "--architecture",
            "ridge",
            "--share",
            "0.8",
            "--out",
        ]
        printed = CliRunner().invoke(create_app(), [*words, str(out)], catch_exceptions=False).output
        for client in site.clients.values():
            client = client.with_key(api.key)
            found = client.call("Models.GetEvaluation", farm="north", **FAMILY)
            parts = client.call("Models.ExportEvaluation", farm="north", **FAMILY)
            kept = pl.read_parquet(io.BytesIO(b"".join(part.data for part in parts)))
            assert (found.outcome, found.predictions) == ("done", len(kept))
            written = pl.read_parquet(out)
            assert kept.select(pl.exclude(pl.Float32, pl.Float64)).equals(written[:, :4])
            assert (kept["value"] - written["value"]).abs().max() < 0.01
            rows = [row for table in found.tables for row in table.rows if "rmse" in row.numbers]
            assert {row.texts["architecture"] for row in rows} >= {"ridge", "persistence"}
            plain = next(row for row in rows if row.texts["architecture"] == "persistence")
            assert f"{plain.numbers['rmse']:.3f}" in printed
        assert all(version.model.baseline for version in farm.call("Models.ListModels").versions)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"architecture": "oracle"}, InvalidError),
        ({"overrides": {"horizon": "100000"}}, LimitError),
        ({"seed": 2**31}, LimitError),
        *(({"share": share}, InvalidError) for share in (0, 1.5, float("nan"))),
        ({"from_farm": "north"}, InvalidError),
        ({"leave_one_domain_out": True, "share": 0.5}, InvalidError),
        ({"seeds": 21}, LimitError),
        ({"seed": 2**31 - 1, "seeds": 2}, LimitError),
        ({"leave_one_domain_out": True, "with_farms": ["theirs"]}, NotFoundError),
    ],
)
def test_an_evaluation_that_cannot_work_is_refused_at_once(rig, farm, fields, error):
    rig.farm("theirs", tenant="other")
    with pytest.raises(error):
        farm.call("Models.EvaluateModel", **FAMILY, **fields)
    with pytest.raises(NotFoundError, match="no evaluation"):
        outcome(farm)


def test_too_little_data_and_too_many_predictions_are_outcomes(rig, farm, here, monkeypatch):
    farm.call("Models.EvaluateModel", **RIDGE)
    work(rig)
    assert "reports none of temp_c" in outcome(farm)
    monkeypatch.setattr(evaluator, "PREDICTIONS_BYTES_MAX", 100)
    with_climate(farm).call("Models.EvaluateModel", **RIDGE, keep_predictions=True)
    work(rig)
    found = farm.call("Models.GetEvaluation", **FAMILY)
    assert found.tables and not found.predictions
    with pytest.raises(NotFoundError, match="test from a later time"):
        list(farm.call("Models.ExportEvaluation", **FAMILY))


def test_one_that_is_cut_short_or_replaced_is_run_again_and_by_one_worker(rig, farm, monkeypatch):
    stop, seen = threading.Event(), []

    def interrupted():
        stop.set()
        raise UnavailableError("evaluation was interrupted")

    def died():
        raise SystemExit

    def replaced():
        work(rig)
        farm.call("Models.EvaluateModel", **FAMILY, seed=2)
        raise InvalidError("the first one's failure")

    steps = iter((interrupted, died, replaced))

    def apart(*arguments):
        seen.append(outcome(farm))
        next(steps)()

    monkeypatch.setattr(evaluator, "apart", apart)
    farm.call("Models.EvaluateModel", **FAMILY)
    work(rig, stop)
    assert outcome(farm) == "queued"
    with pytest.raises(SystemExit):
        work(rig)
    rig.clock.now_us += evaluator.CLAIM_US // 2
    work(rig)
    assert len(seen) == 2
    rig.clock.now_us += evaluator.CLAIM_US
    work(rig)
    assert (seen, outcome(farm)) == (["evaluating"] * 3, "queued")


def test_one_that_draws_on_another_farm_is_hidden_from_a_key_for_this_one_alone(tmp_path):
    with running(tmp_path) as site:
        api = site.tenant()
        api.call("Farms.CreateFarm", name="south", timezone="UTC")
        api.call(
            "Models.EvaluateModel", farm="north", **FAMILY, leave_one_domain_out=True, with_farms=["south"]
        )
        assert api.call("Models.GetEvaluation", farm="north", **FAMILY).request.with_farms == ["south"]
        with refused("NOT_FOUND", "no evaluation"):
            narrow = api.with_key(api.call("Keys.CreateKey", farms=["north"]).secret)
            narrow.call("Models.GetEvaluation", farm="north", **FAMILY)
