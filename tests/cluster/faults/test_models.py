"""A model's replica dies, its bundle is damaged, and its version changes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from herdline.history.schema import models
from tests.cluster.client import eventually

pytestmark = pytest.mark.cluster


def replicas(trial, family):
    titles = {process: " ".join(process.cmdline()) for process in trial.stack.processes["ray"].tree()}
    return [process for process, title in titles.items() if f"ServeReplica:{family}:" in title]


def forecast(trial, farm="east"):
    return trial.call(farm, "Predictions.Predict", family="animal_state", subjects=["cow-0001"]).predictions[
        0
    ]


def test_a_replica_is_killed(trial):
    with trial.under_load():
        killed = replicas(trial, "animal_state")
        assert killed
        for process in killed:
            process.kill()
        trial.fall_ill()
        # Serve may have a new replica before the call is given up.
        with trial.promptly():
            try:
                assert forecast(trial).estimates
            except grpc.RpcError as error:
                assert error.code() is grpc.StatusCode.UNAVAILABLE
        assert trial.call("east", "Predictions.Predict", family="barn_climate").predictions[0].estimates
        eventually(lambda: forecast(trial).estimates)


@pytest.fixture
def other_version(trial):
    return trial.trained(trial.twins["west"], "animal_state", "ridge")


def test_a_damaged_bundle_stops_only_its_own_answers_until_it_is_rolled_back(trial, other_version):
    with trial.under_load():
        with trial.farms["east"].write() as tx:
            key = trial.make_live(tx, other_version).key
            own = tx.update(models).where(models.c.family == key.family, models.c.version == key.version)
            tx.run(own.values(bundle=other_version.to_bytes()[:-100]))
        try:
            trial.fall_ill()
            eventually(
                lambda: "damaged" in trial.refusal("east", "Predictions.Predict", family="animal_state")
            )
            assert forecast(trial, "west").estimates
            assert trial.call("east", "Predictions.Predict", family="stress").predictions[0].estimates
            trial.behavior_goes_on()
            trial.features_go_on()
        finally:
            trial.call("east", "Models.RollBackModel", family="animal_state")


def test_versions_switch_under_calls_and_none_fails(trial, other_version):
    stop, seen = threading.Event(), []

    def ask():
        while not stop.wait(0.02):
            answer = forecast(trial, "west")
            assert answer.estimates
            seen.append(answer.model.version)

    with trial.under_load(), ThreadPoolExecutor(2) as threads:
        askers, old = [threads.submit(ask) for _ in range(2)], forecast(trial, "west").model.version
        try:
            with trial.farms["west"].write() as tx:
                new = trial.make_live(tx, other_version).key.version
            trial.fall_ill()
            eventually(lambda: seen[-1:] == [new] or any(asker.done() for asker in askers))
            trial.call("west", "Models.RollBackModel", family="animal_state")
            eventually(lambda: seen[-1:] == [old] or any(asker.done() for asker in askers))
        finally:
            stop.set()
        for asker in askers:
            asker.result()
    assert old != new
