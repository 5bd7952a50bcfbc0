"""A model's life, with a family that exists only as one folder beside this file."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.time import HOUR_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.history.readings import reader
from herdline.models import families
from herdline.models.family import all_families
from herdline.service.models import training
from herdline.training.recipe import Recipe
from herdline.training.train import train
from herdline.worker.chores import accuracy
from tests.rig import iso


@pytest.fixture(autouse=True)
def sixth_family(monkeypatch):
    monkeypatch.setattr(
        families, "__path__", [*families.__path__, str(Path(__file__).with_name("sixth_family"))]
    )
    all_families.cache_clear()
    for name in all_families().keys() - {"pace"}:
        del all_families()[name]
    yield
    all_families.cache_clear()


class Herd:
    """Five cows, each of which takes `rise` more steps than in the hour before."""

    def __init__(self, farm):
        self.farm, self.steps = farm, 1000

    def walk(self, hours, rise):
        clock, rows = self.farm.rig.clock, []
        for _ in range(hours):
            self.steps += rise
            hour = {"time": iso(clock.now_us), "period_s": 3600}
            rows += [{"animal": f"cow-{n}", "steps": self.steps + 7 * n, **hour} for n in range(5)]
            clock.now_us += HOUR_US
        self.farm.send(activity=rows)

    def train(self, trials=0, **settings):
        trained = training.train_model(self.farm.history, Recipe.of("pace", None, settings), trials=trials)
        self.farm.drain()
        return trained

    def answer(self):
        """The version that answers, and the rise that it expects."""
        (prediction,) = self.farm.call("Predictions.Predict", family="pace", subjects=["cow-0"]).predictions
        return prediction.model.version, round(prediction.estimates[0].value - self.steps, 2)

    def versions(self):
        return {v.model.version: v for v in self.farm.call("Models.ListModels").versions}


@pytest.fixture
def herd(farm):
    made = Herd(farm)
    made.walk(48, rise=4)
    return made


def test_a_family_in_one_folder_is_found_trained_and_served(rig, herd):
    key = {"Authorization": f"Bearer {keys.create(rig.pipeline.history, herd.farm.caller, 'test')}"}
    with (
        serving(rig.service) as at,
        httpx.Client(base_url=f"{at.http}/v1/farms/north", headers=key) as client,
    ):
        assert client.get("/predict/pace").json()["predictions"][0]["model"]["baseline"]
        assert herd.train().live
        answer = client.get("/predict/pace").json()["predictions"][0]
        assert (answer["model"]["architecture"], answer["estimates"][0]["value"]) == (
            "rising",
            herd.steps + 4,
        )
        assert [v["live"] for v in client.get("/models").json()["versions"]] == [True, False]
        assert client.post("/models/pace/rollback").json() == {"family": "pace", "version": 0}
        assert client.post("/models/pace/promote", json={"version": 2}).json()["version"] == 2


def test_a_model_that_the_baseline_beats_is_stored_but_not_live(herd):
    trained = herd.train(share=3.0)
    assert not trained.live
    assert "did not beat the baseline" in trained.outcome
    assert herd.answer() == (1, 0)
    held_out = herd.versions()[2].held_out
    assert held_out.error == pytest.approx(2 * held_out.baseline_error)


def test_on_the_same_data_a_recipe_must_beat_the_live_one(herd):
    assert herd.train(share=0.7).live
    assert "did not beat the live model's recipe" in herd.train(share=0.5).outcome
    assert herd.answer() == (2, 2.8)
    assert herd.train(share=0.9).live
    assert herd.answer() == (4, 3.6)


def test_training_again_on_the_same_data_adds_no_version(herd):
    assert herd.train().model == herd.train().model
    assert len(herd.versions()) == 2


@pytest.mark.parametrize(("rises", "wins"), [((8, 8), True), ((8, 4), False)])
def test_the_live_model_is_judged_only_on_what_came_after_it(herd, rises, wins):
    herd.train()
    for rise in rises:
        herd.walk(20, rise)
    trained = herd.train()
    assert "the live model on newer data" in trained.outcome
    assert (trained.live, herd.answer()[0]) == (wins, 3 if wins else 2)


def test_a_version_that_went_live_during_training_is_not_displaced(herd):
    with herd.farm.history.read() as tx:
        candidate = train(reader.farm_data(tx), Recipe.of("pace", None, {"share": 0.5}))
    herd.train()
    assert candidate.wins
    assert not training.adopt(herd.farm.history, candidate, rival=0, redo_past=False).live
    assert herd.answer() == (2, 4)


def test_rolling_back_retraces_the_promotions_down_to_the_baseline(herd):
    herd.train(share=0.5), herd.train(share=3.0), herd.train()
    herd.farm.call("Models.PromoteModel", family="pace", version=3)
    for expected in [(3, 12), (4, 4), (2, 2)]:
        herd.farm.drain()
        assert herd.answer() == expected
        assert [number for number, version in herd.versions().items() if version.live] == [expected[0]]
        herd.farm.call("Models.RollBackModel", family="pace")
    herd.farm.drain()
    assert herd.answer() == (1, 0)
    with pytest.raises(ConflictError, match="nothing to roll back"):
        herd.farm.call("Models.RollBackModel", family="pace")


@pytest.mark.parametrize("version", [0, 9, 2**32 - 1])
def test_a_version_that_does_not_exist_cannot_be_promoted(herd, version):
    with pytest.raises(NotFoundError):
        herd.farm.call("Models.PromoteModel", family="pace", version=version)


def test_a_version_whose_inputs_this_release_cannot_make_cannot_be_promoted(herd, monkeypatch):
    herd.train(share=3.0)
    monkeypatch.setattr(all_families()["pace"], "edition", 0)
    with pytest.raises(ConflictError, match="a later Herdline"):
        herd.farm.call("Models.PromoteModel", family="pace", version=2)


def test_no_request_fails_while_versions_change(herd):
    herd.train(share=0.5), herd.train()
    done, seen = threading.Event(), set()

    def ask():
        while not done.is_set():
            seen.add(herd.answer())

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(ask)
        for version in (2, 1, 3) * 3:
            herd.farm.call("Models.PromoteModel", family="pace", version=version)
            herd.farm.drain()
            seen.add(herd.answer())
        done.set()
        asking.result()
    assert seen == {(1, 0), (2, 2), (3, 4)}


def test_versions_are_compared_on_what_neither_was_trained_on(rig, herd):
    herd.train(share=0.5), herd.train()
    assert (
        "nothing has happened"
        in herd.farm.call("Models.CompareModels", family="pace", versions=[2, 3]).not_scored
    )
    herd.walk(11, rise=1)
    rig.clock.now_us += HOUR_US // 2
    scores = herd.farm.call("Models.CompareModels", family="pace", versions=[2, 3]).scores
    assert [score.examples for score in scores] == [50, 50]
    assert scores[1].error == pytest.approx(3 * scores[0].error)


def test_live_accuracy_is_that_of_the_answers_first_issued(rig, herd):
    herd.train(share=0.5)
    for _ in range(6):
        herd.walk(1, rise=8)
    # A later version answers the newest hour again, and what was said first still counts.
    herd.train()
    herd.walk(1, rise=8)
    rig.clock.now_us += HOUR_US // 2
    for _ in range(2):
        accuracy.score_farms(rig.service, threading.Event())
    in_use = herd.versions()[2].in_use
    assert in_use.examples == 5 * 6
    assert in_use.error / in_use.baseline_error == pytest.approx((8 - 2) / 8)
    assert not herd.versions()[3].days


def test_tuning_finds_a_better_setting_without_the_held_out_data(farm):
    herd = Herd(farm)
    # The last eighth is held out. Of the rest, the last eighth rises twice as fast, and tuning is checked on it.
    herd.walk(49, rise=4), herd.walk(7, rise=8), herd.walk(8, rise=14)
    assert herd.train(trials=25).model.manifest.config["hyper"]["share"] == pytest.approx(2, abs=0.25)
    with pytest.raises(InvalidError, match="no settings left"):
        herd.train(trials=3, share=0.5)


def test_the_command_line_trains_lists_compares_promotes_and_rolls_back(rig, herd):
    def run(line):
        environment = {"HERDLINE_DATA_DIR": str(rig.settings.data_dir)}
        done = CliRunner().invoke(
            create_app(), f"{line} --farm north", env=environment, catch_exceptions=False
        )
        return " ".join(done.output.split())

    assert "version 2 (rising) is now live" in run("train pace --set share=0.5")
    assert "Chosen: --set share=1.0 pace version 3 (rising) is now live" in run("train pace --tune 2")
    assert "pace 3 live rising" in run("model list")
    assert "share 0.5 1.0" in run("model compare pace 2 3")
    assert run("model rollback pace") == "Version 2 now answers for pace."
    assert run("model promote pace 1") == "The baseline now answers for pace."
