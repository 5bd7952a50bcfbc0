"""A model on a farm where it was not trained: by file, as the default, adapted, and from several farms."""

import json
import zlib

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from herdline.cli import compose
from herdline.cli.main import create_app
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.errors import ConflictError, ForbiddenError, NotEnoughDataError, NotFoundError
from herdline.domain.time import SECOND_US
from herdline.models.bundle import Bundle
from herdline.models.families.behavior import FAMILY
from herdline.service.core import Call
from herdline.service.models import training
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from herdline.worker import trainer
from tests.forecasting import farms
from tests.intake import herds
from tests.models.test_behavior import GRAZING, MATING, PARAMS, WALKING, day, examples
from tests.rig import NOW_US, TestFarm
from tests.travel.moving import export, live, train, upload

FEW_TREES = {"trees": "8"}


def wear(farm, labelled=True, seed=10, seconds=120, renamed=None):
    end_s = NOW_US // SECOND_US
    readings = simulated.collar_readings(Plan(seed=seed, animals=4), 4, end_s - seconds, end_s, 10, labelled)
    if renamed:
        readings.tables[kinds.LABELS] = readings.tables[kinds.LABELS].with_columns(
            pl.lit(renamed).alias("behavior")
        )
    farm.ingest(readings, drain=False)
    return farm


def weighed(rig, name, feed=True, seed=0, times=1.0):
    days = herds.steers(10, 20, seed)
    eaten = days.pop("dmi_kg") * times
    herds.send(farm := rig.farm(name), **days, **({"dmi_kg": eaten} if feed else {}))
    return farm, eaten


def intake_error(farm, eaten):
    farm.drain()
    answers = farm.call("Predictions.Predict", family="intake").predictions
    assert not answers[0].model.baseline
    return np.abs([answer.estimates[0].value for answer in answers] - eaten[:, -1]).mean()


def test_the_commands_carry_intake_to_a_herd_whose_feed_nobody_weighs(rig, tmp_path, monkeypatch, tried_here):
    def run(command):
        return CliRunner().invoke(app, command.split(), catch_exceptions=False, env={"COLUMNS": "200"}).output

    app, file = create_app(), tmp_path / "steers.zip"
    monkeypatch.setattr(compose, "operator", lambda: Call(rig.service, Caller("default")))
    (station, _), (ranch, eaten) = weighed(rig, "station"), weighed(rig, "ranch", feed=False, seed=1)
    train(station, "intake", overrides=FEW_TREES)
    run(f"model export intake --farm station --out {file} --note Angus")
    manifest = Bundle.from_bytes(file.read_bytes()).manifest
    assert not Bundle.from_bytes(file.read_bytes()).arrays["days_seen"].size
    assert set(manifest.metrics) == {"error", "baseline_error", "examples", "held_out", "note"}
    assert not any(name in manifest.model_dump_json() for name in ("station", "a00", "_us"))

    assert "is now live: imported from steers.zip (Angus); used as it is" in run(
        f"model import {file} --farm ranch"
    )
    assert intake_error(ranch, eaten) < 0.5
    assert "imported from steers.zip" in run("model list --farm ranch")
    assert "stored, but not live" in run(f"model import {file} --farm station")
    rig.farm("new")
    assert "It answers on new," in run("model default intake --farm station")
    assert "mixed_trees" not in run("model default intake --clear")


def test_an_intake_model_from_elsewhere_declines_another_species_and_another_size(rig):
    def species(farm, *names):
        table = pl.DataFrame({"animal": [f"a{n:02}" for n in range(len(names))], "species": names})
        farm.call("Imports.ImportFile", name="animals.csv", encoded=table.write_csv().encode())

    station, ranch = weighed(rig, "station")[0], rig.farm("ranch")
    species(station, *["cattle"] * 8)
    train(station, "intake", overrides=FEW_TREES)
    weights = np.array([[400], [400], [400], [50], [1100]]).repeat(8, 1)
    herds.send(ranch, weight_kg=weights, water_l=np.full((5, 8), 35))
    species(ranch, "Cow", None, "horse")
    train(ranch, "intake", from_farm="station")
    ranch.drain()
    said = {
        p.subject: p.not_enough_data for p in ranch.call("Predictions.Predict", family="intake").predictions
    }
    assert (said["a00"], said["a01"]) == ("", "")
    assert "another species" in said["a02"]
    assert "learned from animals of 3" in said["a03"] and said["a04"] == said["a03"]


def test_from_takes_a_model_as_it_is_without_feed_records_and_adapts_it_with_some(rig):
    (station, _), (ranch, eaten) = (
        weighed(rig, "station"),
        weighed(rig, "ranch", feed=False, seed=1, times=1.3),
    )
    train(station, "intake", overrides=FEW_TREES)
    assert "now live: it is not adapted" in train(ranch, "intake", from_farm="station").outcome
    assert live(ranch, "intake").origin.description == "learned on station; used as it is"
    before = intake_error(ranch, eaten)
    herds.send(ranch, dmi_kg=eaten[:4])
    assert "beat the live model, on the same data" in train(ranch, "intake", from_farm="ranch").outcome
    assert live(ranch, "intake").origin.description == "learned on station; learned on this farm too"
    assert intake_error(ranch, eaten) < before / 3


def test_the_default_reaches_farms_with_no_model_of_their_own_and_new_ones(rig):
    (station, _), (own, _), bare = weighed(rig, "station"), weighed(rig, "own", seed=1), rig.farm("bare")
    stranger, call = rig.farm("bare", tenant="other"), Call(rig.service, station.caller)
    for farm in (station, own):
        train(farm, "intake", overrides=FEW_TREES)
    limited = Call(rig.service, Caller("default", farms=frozenset({"station"})))
    with pytest.raises(ForbiddenError):
        limited.ask("Models.SetDefaultModel", farm="station", family="intake")
    assert station.call("Models.SetDefaultModel", family="intake").farms == ["bare"]
    assert not live(own, "intake").HasField("origin")
    assert own.call("Models.SetDefaultModel", family="intake").farms == ["bare"]
    assert (live(bare, "intake").model.version, live(bare, "intake").origin.farms) == (2, ["own"])
    (seen,) = limited.ask("Models.ListDefaultModels").models
    assert seen.origin.description == "the default for all farms; learned on 1 other farm; used as it is"

    call.ask("Farms.DeleteFarm", farm="own", confirm="own")
    call.ask("Farms.CreateFarm", name="new", timezone="UTC")
    days = herds.steers(10, 20, seed=2)
    herds.send(new := TestFarm(rig, "new"), weight_kg=days["weight_kg"], water_l=days["water_l"])
    assert intake_error(new, days["dmi_kg"]) < 0.5

    theirs = Call(rig.service, stranger.caller)
    theirs.ask("Farms.CreateFarm", name="new", timezone="UTC")
    assert not theirs.ask("Models.ListDefaultModels").models
    assert not live(stranger, "intake") and not live(TestFarm(rig, "new", "other"), "intake")
    with pytest.raises(NotFoundError):
        theirs.ask("Models.ClearDefaultModel", family="intake")
    call.ask("Models.ClearDefaultModel", family="intake")
    call.ask("Farms.CreateFarm", name="last", timezone="UTC")
    assert live(new, "intake") and not live(TestFarm(rig, "last"), "intake")


def test_adapting_behavior_keeps_what_the_farm_has_not_labelled_and_learns_a_new_label():
    labels = PARAMS["labels"]
    source, test = examples(day(4, 8, 0), rate_hz=10), examples(day(2, 8, 1), seed=1, rate_hz=10)
    known = source[source.truth != MATING]
    known = type(known)(
        known.subject_id, known.origin_us, known.truth - (known.truth > MATING), known.handle, known.build
    )
    start = Recipe.of("behavior").fit(known, {"labels": labels[:MATING] + labels[MATING + 1 :]})
    few = examples(day(3, 8, 2), seed=2, rate_hz=10)
    adapted = Recipe.of("behavior", start=start).fit(
        few[np.isin(few.truth, [GRAZING, WALKING, MATING])], PARAMS
    )
    said = adapted.predict_all(test).argmax(axis=1)
    unlabelled = ~np.isin(test.truth, [GRAZING, WALKING, MATING])
    before = np.mean(start.predict_all(test).argmax(axis=1)[unlabelled] == test.truth[unlabelled])
    assert np.mean(said[unlabelled] == test.truth[unlabelled]) > before - 0.1 > 0.5
    assert np.mean(said[test.truth == MATING] == MATING) > 0.7


def test_behavior_learns_from_several_farms_whose_labels_differ_and_the_worker_adapts_it(rig):
    north, _, empty = (
        wear(rig.farm()),
        wear(rig.farm("south"), seed=11, seconds=20, renamed="zigzag"),
        rig.farm("empty"),
    )
    with pytest.raises(NotEnoughDataError, match="farm 'empty' has nothing to learn from"):
        train(north, "behavior", with_farms=["empty"])
    with pytest.raises(NotFoundError):
        Call(rig.service, Caller("default", farms=frozenset({"north"}))).ask(
            "Models.TrainModel", farm="north", family="behavior", with_farms=["south"]
        )
    trained = train(empty, "behavior", with_farms=["north", "south"])
    assert (trained.live, trained.model.manifest.metrics["examples"]) == (True, 4 * 120 + 4 * 20)
    assert trained.model.manifest.params["labels"] == [
        *FAMILY.configure(north.data(), {})["labels"],
        "zigzag",
    ]
    assert live(empty, "behavior").origin.description == "learned on north, south; used as it is"

    wear(empty, seed=12)
    candidate, _ = trainer.next_model(rig.settings.history_url, empty.history.farm.id, "behavior", None)
    manifest = candidate.bundle.manifest
    assert manifest.config["continued"] and "zigzag" in manifest.params["labels"]
    assert (manifest.origin.farms, manifest.origin.learned_here) == (["north", "south"], True)


def test_a_model_that_holds_recordings_is_not_exported(rig):
    version = train(farm := wear(rig.farm(), seconds=60), "behavior", architecture="svm").model.key.version
    with pytest.raises(ConflictError, match="holds some of the recordings"):
        export(farm, "behavior", version=version)


def test_an_export_of_gcl_sheep_has_no_checksum_of_a_farms_or_barns_name():
    family, tokens = (
        training.family_named("animal_state"),
        [[zlib.crc32(b"north")], [2], [zlib.crc32(b"north/east")]],
    )
    params = {"variables": ["steps"], "around": [], "window": 24, "horizon": 1, "days": 1}
    bundle = Bundle(family.manifest("gcl_sheep", params, config={"known": {"domains": tokens}}))
    leaving = family.architecture("gcl_sheep").for_other_farms(bundle)
    assert leaving.manifest.config["known"]["domains"] == [[-2], [2], [-2]]


def test_patchcrossformer_is_pretrained_on_several_farms_and_adapted_on_another(rig):
    north, _, new = (
        farms.load(rig.farm(name), farms.tables(2, seed=n))
        for n, name in enumerate(("north", "south", "new"))
    )
    small = {
        name: json.dumps(value)
        for name, value in {"epochs": 1, "steps_max": 2, "width": 8, "depth": 1}.items()
    }
    asked = {"architecture": "patchcrossformer", "overrides": small}
    north.call(
        "Models.TrainModel",
        family="barn_climate",
        with_farms=["south"],
        **asked | {"overrides": small | {"window": "24"}},
    )
    with north.history.read() as tx:
        request = training.model_records.open_requests(tx)["barn_climate"]
    candidate, _ = trainer.next_model(
        rig.settings.history_url, north.history.farm.id, "barn_climate", request
    )
    pooled = training.adopt(north.history, candidate, 0, False).model
    north.call("Models.PromoteModel", family="barn_climate", version=pooled.key.version)
    adapted = train(new, "barn_climate", from_farm="north", **asked).model.manifest
    assert pooled.manifest.metrics["examples"] > 1.8 * adapted.metrics["examples"]
    assert (adapted.origin.farms, adapted.config["continued"]) == (["north", "south"], True)


def test_a_model_from_scratch_must_beat_an_imported_one_that_knows_more_labels(rig, tried_here):
    train(maker := wear(rig.farm("maker"), seconds=240), "behavior")
    upload(customer := wear(rig.farm("customer"), seed=13, seconds=30), export(maker, "behavior"))
    trained = train(customer, "behavior")
    assert len(trained.model.manifest.params["labels"]) < 7
    assert "the live model, on the same data" in trained.outcome
