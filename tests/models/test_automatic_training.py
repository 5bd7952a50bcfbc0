import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.worker import trainer
from herdline.worker.chores import accuracy, training
from tests.models.plain_install import without_torch
from tests.rig import iso

PLAN = Plan(seed=10, animals=4)
"""Its first four minutes show all seven behaviors."""


def wear(farm, seconds, labelled=False):
    first_s = farm.rig.clock.now_us // SECOND_US
    farm.rig.clock.now_us += seconds * SECOND_US
    farm.ingest(simulated.collar_readings(PLAN, 4, first_s, first_s + seconds, 10, labelled))


def listing(farm):
    return farm.call("Models.ListModels", family="behavior")


def child():
    """The training process, once there is one."""
    for _ in range(2000):
        if children := multiprocessing.active_children():
            return children[0]
        threading.Event().wait(0.01)
    raise AssertionError("no training process started")


@pytest.fixture
def here(monkeypatch):
    """Training in this process, which spares its imports. Gives the families that were tried."""
    tried = []

    def train(settings, farm_id, family, request, stop, renew):
        tried.append(family)
        return trainer.next_model(settings.history_url, farm_id, family, request)

    monkeypatch.setattr(training, "train_apart", train)
    return tried


def test_a_first_model_is_trained_in_a_niced_process_while_the_stream_goes_on(rig, farm):
    wear(farm, 240, labelled=True)
    with ThreadPoolExecutor() as pool:
        chore = pool.submit(training.CHORE.run, rig.service, threading.Event())
        pid, priorities = child().pid, set()
        while 19 not in priorities:
            wear(farm, 1)
            priorities.add(os.getpriority(os.PRIO_PROCESS, pid))
        answer = farm.call("Predictions.Predict", family="behavior").predictions[0]
        assert (answer.model.baseline, answer.input_age_s) == (True, 0)
        # A second worker finds it taken.
        training._checked_us.clear()
        training.CHORE.run(rig.service, threading.Event())
        assert listing(farm).trainings[0].outcome == "training"
        chore.result()
    farm.drain()
    assert "version 2 (motion_mlp) is now live" in listing(farm).trainings[0].outcome
    assert {frame.model.version for frame in farm.call("Predictions.ListBehavior").frames} == {2}


@pytest.mark.parametrize(
    ("how", "outcome", "wait_us"), [("stop", "interrupted", 0), ("kill", "failed", DAY_US)]
)
def test_a_training_that_is_cut_short_is_recorded_and_tried_again(rig, farm, how, outcome, wait_us):
    wear(farm, 240, labelled=True)
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        chore, process = pool.submit(training.CHORE.run, rig.service, stop), child()
        stop.set() if how == "stop" else process.kill()
        chore.result()
    (run,) = listing(farm).trainings
    assert outcome in run.outcome
    assert run.next.ToMicroseconds() == rig.clock.now_us + wait_us
    assert not multiprocessing.active_children()


def test_retraining_waits_for_its_week_and_for_new_data_and_leaves_the_past_alone(rig, farm, here):
    def later(days):
        rig.clock.now_us += days * DAY_US
        training.CHORE.run(rig.service, threading.Event())
        farm.drain()
        return len(here), listing(farm).trainings[0].outcome

    wear(farm, 240, labelled=True)
    assert later(0)[0] == later(6)[0] == 1
    assert later(1) == (2, "not trained: too little is new since the live model was trained")
    wear(farm, 200, labelled=True)
    accuracy.CHORE.run(rig.service, threading.Event())
    (day,) = listing(farm).versions[0].days
    told = farm.call("Predictions.ListBehavior", start=day.day).frames
    assert day.examples == sum(len(frame.animals) for frame in told) == 800
    assert "the live model on newer data" in later(1)[1]
    assert farm.call("Predictions.ListBehavior").frames[0].model.version == 2


def test_nothing_is_trained_without_enough_history_or_when_it_is_turned_off(rig, farm, here):
    hours = range(rig.clock.now_us - 20 * DAY_US, rig.clock.now_us, 12 * HOUR_US)
    farm.send(drain=False, climate=[{"barn": "a", "time": iso(t), "temp_c": 20} for t in hours])
    wear(farm, 20)
    training.CHORE.run(rig.service, threading.Event())
    farm.send(drain=False, climate=[{"barn": "a", "time": iso(hours[0] - 2 * DAY_US), "temp_c": 20}])
    rig.clock.now_us += HOUR_US
    off = replace(rig.service, settings=rig.settings.model_copy(update={"train_automatically": False}))
    training.CHORE.run(off, threading.Event())
    assert not here
    rig.clock.now_us += HOUR_US
    training.CHORE.run(rig.service, threading.Event())
    assert here == ["barn_climate"]


def test_a_training_that_is_asked_for_is_done_once_whatever_the_schedule(rig, farm, here):
    wear(farm, 100, labelled=True)
    off = replace(rig.service, settings=rig.settings.model_copy(update={"train_automatically": False}))
    for version, c in ((2, "2"), (3, "5.5")):
        asked = farm.call("Models.TrainModel", family="behavior", architecture="svm", overrides={"c": c})
        assert asked.outcome == listing(farm).trainings[0].outcome == "queued"
        for _ in range(2):
            training.CHORE.run(off, threading.Event())
        assert listing(farm).trainings[0].outcome.startswith(f"version {version} (svm)")
        assert listing(farm).versions[0].settings["c"] == c
    assert len(here) == 2


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"architecture": "oracle"}, InvalidError),
        *(({"overrides": {"width": text}}, InvalidError) for text in ("wide", "0", "1.5", "[" * 5000)),
        *(({"overrides": {"noise": text}}, InvalidError) for text in ("NaN", "Infinity", "-1")),
        ({"overrides": {"width": "100000"}}, LimitError),
        ({"tune": 101}, LimitError),
    ],
)
def test_a_training_that_cannot_work_is_refused_at_once(farm, fields, error):
    with pytest.raises(error):
        farm.call("Models.TrainModel", family="behavior", **fields)
    assert not listing(farm).trainings


def test_without_torch_a_live_network_is_kept_until_the_default_beats_it(rig, farm, here):
    def train(**fields):
        farm.call("Models.TrainModel", family="behavior", **fields)
        training.CHORE.run(rig.service, threading.Event())
        return listing(farm).trainings[0].outcome

    wear(farm, 120, labelled=True)
    train(architecture="lstm", overrides={"epochs": "1"})
    farm.call("Models.PromoteModel", family="behavior", version=2)
    with without_torch():
        for method in ("Models.TrainModel", "Models.EvaluateModel"):
            with pytest.raises(
                InvalidError, match=r"training lstm needs PyTorch.*pip install '\.\[networks\]'"
            ):
                farm.call(method, family="behavior", architecture="lstm")
        with pytest.raises(InvalidError, match=r"\[networks\]"):
            trainer.next_model(rig.service.settings.history_url, farm.history.farm.id, "behavior", None)
        outcome = train()
    assert "(motion_mlp) is now live" in outcome
    assert "it beat the live model" in outcome
