"""Predictions as steps close, and work that is made up after an outage."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from herdline.alerts import due
from herdline.domain.errors import UnavailableError
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.features.views import ANIMAL_HOURLY
from herdline.history import marks, schema
from herdline.history.readings import reading_changes
from herdline.pipeline.steps.closed_steps import ClosedSteps
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Share
from herdline.service.models.training import live_model, train_model
from herdline.training.recipe import Recipe
from tests.pipeline.test_behavior_budgets import collar
from tests.rig import NOW_US, Rig, iso

pytestmark = pytest.mark.usefixtures("toy")


def steps(*values, animal="a", end_us=NOW_US):
    first_us = end_us - len(values) * HOUR_US
    return [{"animal": animal, "time": iso(first_us + i * HOUR_US), "steps": v} for i, v in enumerate(values)]


def predicted(farm):
    (answer,) = farm.call("Predictions.Predict", family="toy").predictions
    return answer


def stored(farm, **fields):
    answers = farm.call("Predictions.ListPredictions", family="toy", **fields).predictions
    return [round(answer.estimates[0].value) for answer in answers]


def test_too_little_input_gives_the_reason_and_no_answer(farm):
    farm.send(activity=steps(1, 2))
    assert (predicted(farm).not_enough_data, len(predicted(farm).estimates)) == (
        "needs three hours in a row",
        0,
    )


def test_a_prediction_carries_its_model_and_the_age_of_its_input(rig, farm):
    farm.send(activity=steps(*range(100, 400, 5)))
    rig.clock.now_us += MINUTE_US
    assert (predicted(farm).model.baseline, predicted(farm).input_age_s) == (True, 60)
    assert train_model(farm.history, Recipe.of("toy")).live
    farm.drain()
    answer = predicted(farm)
    assert (answer.model.architecture, answer.model.baseline, round(answer.estimates[0].value)) == (
        "rising",
        False,
        400,
    )
    assert answer.estimates[0].time.ToMicroseconds() == NOW_US


def test_an_import_answers_only_its_newest_step_and_a_stream_each_one(farm):
    farm.send(activity=steps(1, 2, 3, 4, end_us=NOW_US - 2 * HOUR_US))
    assert stored(farm) == [4]
    farm.send(activity=steps(5, 6))
    assert stored(farm) == [4, 5, 6]


def test_the_online_row_is_the_newest_step_whichever_variable_it_has(farm):
    def report(animal, hours_ago, name):
        return {"animal": animal, "time": iso(NOW_US - hours_ago * HOUR_US), name: 20}

    names = {"a": ("feeding_min", "steps"), "b": ("steps", "feeding_min")}
    farm.send(activity=[report(a, ago, n) for a in names for ago, n in zip((3, 1), names[a], strict=True)])
    assert [time_us for time_us, _ in farm.online("animal_hourly").values()] == [NOW_US - HOUR_US] * 2


def test_a_correction_is_rescored_and_the_forecast_first_issued_is_kept(farm):
    for last in (3, 30, 40):
        farm.send(activity=steps(1, 2, last))
    assert (stored(farm), stored(farm, first_issued=True)) == ([40], [3])


def test_a_damaged_model_stops_neither_readings_nor_features_nor_other_farms(rig, farm):
    other = rig.farm("south")
    farm.send(activity=steps(1, 2, end_us=NOW_US - HOUR_US))
    with farm.history.write() as tx:
        own = schema.models.c.family == "toy"
        whole = tx.run(tx.select(schema.models, "bundle").where(own)).scalar()
        tx.run(tx.update(schema.models).where(own).values(bundle=whole[:-9]))
    farm.send(activity=steps(3), drain=False)
    other.send(activity=steps(7, 8, 9), drain=False)
    while rig.pipeline.work():
        pass
    assert (farm.online("animal_hourly")["a"][1]["steps"], stored(farm), stored(other)) == (3, [], [9])
    with pytest.raises(UnavailableError, match="damaged"):
        predicted(farm)
    with farm.history.write() as tx:
        tx.run(tx.update(schema.models).where(own).values(bundle=whole))
    rig.clock.now_us += MINUTE_US
    while rig.pipeline.work():
        pass
    assert stored(farm) == [3]


def test_a_shared_reading_that_comes_while_a_new_step_is_under_way_is_not_missed(rig, farm, monkeypatch):
    def visit(animal, hours_ago):
        return [{"animal": animal, "time": iso(NOW_US - hours_ago * HOUR_US), "water_l": 5}]

    def run(jobs):
        monkeypatch.setattr(rig.pipeline.runner, "run", plain)
        farm.send(water=visit("b", 1), drain=False)
        return plain(jobs)

    farm.send(activity=steps(1, 2, end_us=NOW_US - HOUR_US), water=visit("a", 2))
    plain = rig.pipeline.runner.run
    monkeypatch.setattr(rig.pipeline.runner, "run", run)
    farm.send(activity=steps(3))
    # The trough was recording after all, so an hour with no visit is a zero and not a gap.
    assert farm.online("animal_hourly")["a"][1].get("water_l") == 0


def test_training_again_replaces_a_damaged_model(farm):
    farm.send(activity=steps(*range(200)))
    assert train_model(farm.history, Recipe.of("toy")).live
    farm.drain()
    with farm.history.write() as tx:
        tx.run(tx.update(schema.models).values(bundle=b"damaged"))
    trained = train_model(farm.history, Recipe.of("toy"))
    assert trained.live
    with farm.history.read() as tx:
        assert live_model(tx, "toy").manifest == trained.model.manifest


def test_a_herds_hour_drains_in_slices_behind_live_behavior(rig, farm):
    herd = [
        reading
        for number in range(rig.settings.batch_subjects + 20)
        for reading in steps(1, animal=f"n{number}")
    ]
    farm.send(activity=herd, drain=False)
    farm.ingest(collar(NOW_US - MINUTE_US, 1, 0), drain=False)
    rig.clock.now_us += SECOND_US
    rig.pipeline.work()
    assert len(farm.call("Predictions.ListBehavior").frames) == 1
    assert len(farm.online("animal_hourly")) == rig.settings.batch_subjects
    farm.drain()
    assert len(farm.online("animal_hourly")) == len(herd)


def test_a_report_goes_ahead_of_a_whole_herds_reopened_hour(rig, farm):
    herd = [
        reading
        for number in range(rig.settings.batch_subjects + 1)
        for reading in steps(1, animal=f"n{number}")
    ]
    farm.send(activity=[*herd, *steps(1, animal="z")])
    with farm.history.write() as tx:
        marks.reopen(tx, "animal_hourly", NOW_US)
    farm.send(activity=steps(2, animal="z"), drain=False)
    rig.pipeline.work()
    with farm.history.read() as tx:
        assert (farm.online("animal_hourly")["z"][1]["steps"], marks.count_ready(tx) > 0) == (2, True)


def test_behavior_goes_on_while_the_other_loop_is_stuck(rig, farm, monkeypatch):
    stuck, freed, run = threading.Event(), threading.Event(), rig.pipeline.runner.run

    def slow_for_steps(jobs):
        if jobs[0][0].family != "behavior":
            stuck.set()
            freed.wait(60)
        return run(jobs)

    monkeypatch.setattr(rig.pipeline.runner, "run", slow_for_steps)
    farm.send(activity=steps(1, 2, 3), drain=False)
    with ThreadPoolExecutor(1) as thread:
        stepping = thread.submit(rig.pipeline.steps.tick, Share())
        assert stuck.wait(60)
        farm.ingest(collar(NOW_US - MINUTE_US, 1, 0), drain=False)
        rig.pipeline.collars.tick(Share())
        assert (len(farm.call("Predictions.ListBehavior").frames), stepping.done()) == (1, False)
        freed.set()
    assert stored(farm) == [3]


def test_features_are_published_before_the_models_answer(rig, farm, monkeypatch):
    seen, run = [], rig.pipeline.runner.run

    def looking(jobs):
        seen.append(farm.online("animal_hourly")["a"][1]["steps"])
        return run(jobs)

    monkeypatch.setattr(rig.pipeline.runner, "run", looking)
    farm.send(activity=steps(1, 2, 3))
    assert seen[0] == 3


def test_a_backlog_has_its_features_first_and_its_answers_after(tmp_path):
    with Rig(tmp_path, batch_subjects=4) as rig:
        farm = rig.farm()
        farm.send(activity=[row for name in "abcdefghij" for row in steps(1, 2, 3, animal=name)], drain=False)
        assert not rig.pipeline.work(), "more may follow so large a batch"
        rig.clock.now_us += SECOND_US
        rig.pipeline.work()
        assert (len(farm.online("animal_hourly")), stored(farm)) == (4, [])
        while rig.pipeline.work():
            pass
        assert (len(farm.online("animal_hourly")), stored(farm)) == (10, [3] * 10)


def test_a_tick_makes_one_call_to_the_models_for_all_farms(rig, monkeypatch):
    calls, run = [], rig.pipeline.runner.run
    monkeypatch.setattr(rig.pipeline.runner, "run", lambda jobs: calls.append(len(jobs)) or run(jobs))
    for name in ("one", "two", "three"):
        rig.farm(name).ingest(collar(NOW_US - MINUTE_US, 3, 0), drain=False)
    rig.pipeline.work()
    assert calls == [3]


def test_another_process_patches_its_memory_from_the_reading_changes_or_reads_afresh(rig, farm, monkeypatch):
    def data():
        with farm.history.read() as tx:
            return memory.data(tx)

    monkeypatch.setattr(reading_changes, "_ROWS", 3)
    farm.send(activity=steps(1), drain=False)
    memory, hour = FarmMemory(farm.history), NOW_US // HOUR_US - 1
    first = data()
    for writes, patched in ((3, True), (2, True), (4, False)):
        for number in range(writes):
            farm.send(activity=steps(10 * writes + number), drain=False)
        held = data().view(ANIMAL_HOURLY).table(["steps"], np.array([1]), hour, hour + 1)
        assert (data() is first, held.item()) == (patched, 11 * writes - 1)


def test_a_tick_that_has_taken_long_leaves_the_other_farms_to_the_next(rig, monkeypatch):
    def slowly(steps):
        rig.clock.now_us += MINUTE_US
        publish(steps)

    publish, farms = ClosedSteps.publish, [rig.farm(name) for name in ("one", "two", "three")]
    monkeypatch.setattr(ClosedSteps, "publish", slowly)
    for farm in farms:
        farm.send(activity=steps(1, 2, 3), drain=False)
    answered = []
    while rig.pipeline.work():
        answered.append(sum(stored(farm) == [3] for farm in farms))
    assert sorted(set(answered) - {0}) == [1, 2, 3]


@pytest.mark.parametrize(("takes_us", "farms_in_a_tick"), [(0, 3), (SECOND_US // 5, 2), (SECOND_US, 1)])
def test_a_tick_judges_the_alerts_of_as_many_farms_as_fit_in_its_time(
    rig, monkeypatch, takes_us, farms_in_a_tick
):
    def slowly(tx, job):
        rig.clock.now_us += takes_us
        judged.append(tx.farm.name)
        return begin(tx, job)

    begin, judged, names = due.begin, [], ["one", "two", "three"]
    for name in names:
        rig.farm(name).send(activity=steps(1, 2, 3), drain=False)
    monkeypatch.setattr(due, "begin", slowly)
    while not judged:
        rig.clock.now_us += SECOND_US
        rig.pipeline.work()
    assert len(set(judged)) == len(judged) == farms_in_a_tick
    while rig.pipeline.work():
        pass
    assert set(judged) == set(names)
