"""Seeds, importance and leaving a domain out, which are the same for every family."""

import threading

import numpy as np
import polars as pl
import pytest

from herdline.cli import report_charts
from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.time import DAY_US
from herdline.models.families.intake import FAMILY as INTAKE
from herdline.models.families.intake.inputs import variables
from herdline.service.models.study import Study
from herdline.service.models.training import train_model
from herdline.training import domains, importance
from herdline.training.recipe import Recipe
from herdline.training.seeds import over_seeds
from herdline.v1.models_pb2 import EvaluateModelRequest
from herdline.worker import evaluator
from tests.forecasting import farms
from tests.intake.herds import send, steers
from tests.rig import NOW_US, iso


def study(rig, **fields):
    return Study.of(EvaluateModelRequest(farm="north", **fields), rig.pipeline.history.tenant("default").farm)


def test_several_seeds_give_numpys_mean_and_spread_of_single_runs(rig, farm):
    send(farm, **steers(10, 12))
    asked, title = (
        {"family": "intake", "architecture": "herd_mean", "keep_predictions": True},
        "Dry matter, kg a day",
    )
    singles = [study(rig, **asked, seed=seed).run() for seed in (4, 5, 6)]
    together = study(rig, **asked, seed=4, seeds=3).run()
    rmse = np.array([single.tables[title]["rmse"] for single in singles])
    assert np.ptp(rmse[:, 0]) > 0
    for name, column in ((title, "rmse"), ("Error (RMSE, kg a day)", "error")):
        assert together.tables[name][column].to_numpy() == pytest.approx(rmse.mean(axis=0), abs=1e-5)
        spread = together.tables[f"{name}: standard deviation over 3 seeds"][column]
        assert spread.to_numpy() == pytest.approx(rmse.std(axis=0, ddof=1), abs=1e-5)
    assert together.answers.filter(seed=5).drop("seed").equals(singles[1].answers)

    (_, figure), *_ = report_charts.charts(together.answers, {}, "UTC")
    residual = (singles[0].answers["truth"] - singles[0].answers["value"]).to_numpy()
    assert sorted(figure.data[2].y) == pytest.approx(sorted(residual))
    np.testing.assert_array_equal(figure.data[4].y, np.histogram(residual.astype(float), 50)[0])


def test_steps_ahead_name_a_row_and_a_figure_that_one_seed_lacks_has_no_mean():
    runs = [{"T": pl.DataFrame({"ahead": [1, 2], "n": [7, 7], "x": x})} for x in ([1.0, 5], [3.0, None])]
    mean, spread = over_seeds(runs).values()
    assert (mean.rows(), mean.schema) == ([(1, 7, 2), (2, 7, None)], runs[0]["T"].schema)
    assert spread.rows() == [(1, 0, pytest.approx(2**0.5)), (2, 0, None)]


def test_importance_is_the_rise_in_error_of_a_shuffle_done_by_hand(farm):
    send(farm, **steers(6, 12))
    recipe, data = Recipe.of("intake", "nasem"), farm.data()
    examples = INTAKE.examples(data, params := recipe.params(data))
    examples = examples[np.lexsort((examples.origin_us, examples.subject_id))]
    table = importance.importance(recipe.fit(examples, params), examples, seed=3)
    weight, truth = (
        examples.inputs()["days"][:, -1, variables(params).index("weight_kg")],
        examples.truth[:, 0],
    )

    def rmse(weight):
        return np.sqrt(np.mean((weight**0.75 * (0.2435 * 1.6 - 0.0466 * 1.6**2 - 0.0869) / 1.6 - truth) ** 2))

    orders = importance.shuffles(examples.subject_id, 3)
    for way, replicates in orders.items():
        low, median, high = np.percentile(
            [rmse(weight[order]) - rmse(weight) for order in replicates], [25, 50, 75]
        )
        assert table.filter(variable="weight_kg")[way, f"{way}_iqr"].row(0) == pytest.approx(
            (median, high - low), abs=1e-5
        )
        assert (np.sort(replicates) == np.arange(len(truth))).all()
    assert (examples.subject_id[orders["within"]] == examples.subject_id).all()
    assert (orders["within"] != np.arange(len(truth))).all()
    assert table.filter(variable="water_l")["across"].item() == 0


def test_the_worker_measures_importance_beside_an_evaluation_as_the_command_does(rig, farm, run, monkeypatch):
    monkeypatch.setattr(evaluator, "apart", lambda settings, what, stop, renew, job, *given: job(*given))
    monkeypatch.setattr(importance, "REPLICATES", 3)
    send(farm, **steers(10, 12))
    asked = {"family": "intake", "architecture": "nasem"}
    farm.call("Models.EvaluateModel", **asked)
    with pytest.raises(NotFoundError, match="no measure of importance"):
        farm.call("Analyses.GetImportance", family="intake")
    assert farm.call(
        "Analyses.MeasureImportance", family="intake", overrides={"trees": "2"}, seeds=2
    ).importance
    farm.call("Analyses.MeasureImportance", **asked, seed=1, seeds=2)
    for _ in range(2):
        evaluator.evaluate_what_was_asked(rig.service, threading.Event())
    found, evaluated = (
        farm.call(m, family="intake") for m in ("Analyses.GetImportance", "Models.GetEvaluation")
    )
    assert (found.outcome, evaluated.outcome, evaluated.tables[0].title) == (
        "done",
        "done",
        "Dry matter, kg a day",
    )
    top = found.tables[0].rows[0]
    printed = run("intake importance --farm north --architecture nasem --seed 1 --seeds 2")
    assert printed == run("importance intake --farm north --architecture nasem --seed 1 --seeds 2")
    assert top.texts["variable"] == "weight_kg" and f"{top.numbers['across']:.3f}" in printed


@pytest.mark.parametrize(("name", "variable"), [("barn_climate", "temp_c"), ("animal_state", "feeding_min")])
def test_persistence_relies_on_a_variables_last_values_and_not_on_its_routine(
    farm, monkeypatch, name, variable
):
    monkeypatch.setattr(importance, "REPLICATES", 1)
    data = farms.load(farm, farms.tables(4, animals=2)).data()
    (table,) = importance.measure_importance(data, Recipe.of(name, "persistence", {"horizon": 1})).values()
    rises = dict(table["variable", "across"].rows())
    assert rises[variable] != 0 == rises[f"{variable}, routine"]


def test_intake_leaves_out_each_production_system_with_its_animals(rig, farm, monkeypatch):
    """Five of the ten steers in the yard go out to graze for the last five days."""
    seen, fit = [], Recipe.fit

    def watched(recipe, examples, *rest):
        seen.append(set(examples.subject_id))
        return fit(recipe, examples, *rest)

    monkeypatch.setattr(Recipe, "fit", watched)
    monkeypatch.setattr(domains, "_ROWS_MIN", 20)
    stays = [(n, 20, "drylot") for n in range(10)] + [(n, 5.5, "grazing") for n in range(5)]
    farm.send(
        drain=False,
        animals=[
            {
                "animal": f"a{n:02}",
                "barn": "east",
                "production_system": system,
                "time": iso(NOW_US - int(days * DAY_US)),
            }
            for n, days, system in stays
        ],
    )
    send(farm, **(sent := steers(10, 12)))
    result = study(
        rig, family="intake", architecture="nasem", leave_one_domain_out=True, keep_predictions=True
    ).run()
    by_domain, answers = next(iter(result.tables.values())), result.answers
    # Every grazing steer was in the yard too, so nobody is left to learn the yard from.
    assert set(by_domain["domain"]) == set(answers["domain"]) == {"north, Jun-Aug 2026, east, grazing"}
    names = farm.data().herd.names[INTAKE.subject]
    assert [len(ids) for ids in seen] == [5, 5] and answers["subject"].n_unique() == 4
    assert set(answers["subject"]) < {f"a{n:02}" for n in range(5)} and len(names.all()) == 10
    animal, day = answers["subject"].str.slice(1).cast(int), answers["time_us"] // DAY_US - NOW_US // DAY_US
    assert answers["truth"].to_numpy() == pytest.approx(sent["dmi_kg"][animal, day], abs=1e-3)
    rmse = np.sqrt(np.mean((answers["truth"] - answers["value"]).to_numpy() ** 2))
    assert by_domain["unseen"][0] == pytest.approx(rmse)


def test_a_forecasters_left_out_answers_give_each_columns_error_again(rig, run, tmp_path, monkeypatch):
    monkeypatch.setattr(domains, "SHARES", (0.2,))
    monkeypatch.setattr(Recipe.of("barn_climate").family, "compared", ())
    climate = farms.tables(3)[kinds.CLIMATE].select("barn", "time_us", "temp_c")
    farms.load(rig.farm(), {kinds.CLIMATE: climate})
    out, report = tmp_path / "out.parquet", tmp_path / "report.html"
    command = "evaluate barn_climate --farm north --architecture ridge --set horizon=2 --leave-one-domain-out"
    printed = run(command, "--out", out, "--report", report)
    errors = (
        pl.read_parquet(out)
        .drop_nulls("truth")
        .group_by("domain", "adapted_on")
        .agg((pl.col("truth") - pl.col("value")).pow(2).mean().sqrt() / pl.col("truth").std(ddof=0))
    )
    assert len(errors) == 4 and all(f"{error:.3f}" in printed for error in errors["truth"])
    assert "temp_c: residuals" in report.read_text()


def test_a_model_to_start_from_must_have_learned_on_no_farm_under_test(rig, farm):
    station, _ = rig.farm("station"), rig.farm("ranch")
    for seed, one in enumerate((station, farm)):
        send(one, **steers(10, 12, seed))
    recipe = Recipe.of("intake", settings={"trees": 2})
    model = train_model(station.history, recipe, others=[farm.history]).model
    assert model.manifest.origin.farms == ["north"]
    with pytest.raises(InvalidError, match="learned on 'north'"):
        study(rig, family="intake", from_farm="station")
    station.call("Models.SetDefaultModel", family="intake")
    borrower = EvaluateModelRequest(farm="ranch", family="intake", from_farm="ranch")
    assert Study.of(borrower, rig.pipeline.history.tenant("default").farm).recipe.start.manifest.borrowed
