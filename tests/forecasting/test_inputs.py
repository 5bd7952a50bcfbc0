import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US
from herdline.models.bundle import Bundle
from herdline.models.family import family_named
from herdline.models.model import Model
from tests.forecasting import farms
from tests.rig import NOW_US, Rig, iso, us


def at_origin(family, data, params, origin_us):
    """The inputs as `evaluate` builds them: in one batch with earlier and later origins."""
    examples = family.examples(data, params)
    rows = examples.origin_us == origin_us
    return examples.subject_id[rows], {name: array[rows] for name, array in examples.inputs().items()}


def untrained(family, params, architecture=None):
    return Model(Bundle(family.manifest(architecture or family.baseline, params)))


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], name)


@pytest.mark.parametrize("name", farms.FAMILIES)
def test_readings_after_the_origin_change_no_input_and_no_forecast(rig, name):
    family, sent, cut_us = family_named(name), farms.tables(4), NOW_US - DAY_US
    later = pl.col("time_us") >= cut_us
    changed = {
        **sent,
        **{
            kind: sent[kind].with_columns(
                pl.when(later).then(pl.col(pl.Float64) * 0.7).otherwise(pl.col(pl.Float64))
            )
            for kind in (kinds.ACTIVITY, kinds.CLIMATE)
        },
        kinds.EVENTS: pl.concat(
            [
                sent[kinds.EVENTS].filter(~later),
                sent[kinds.EVENTS].head(2).with_columns(time_us=pl.lit(cut_us, pl.Int64)),
            ]
        ),
    }
    options = {**family.options, "horizon": family.limits["horizon"][1]}
    seen = []
    for tenant, tables in (("one", sent), ("other", changed)):
        data = farms.load(rig.farm(tenant=tenant), tables).data()
        params = family.configure(data, options)
        seen.append([at_origin(family, data, params, cut_us - n * family.view.grid.value)[1] for n in (1, 0)])
    (before, after), (changed_before, changed_after) = seen
    assert len(before["own"]) > 1
    assert_same(before, changed_before)
    model = untrained(family, params)
    np.testing.assert_array_equal(model.predict(before), model.predict(changed_before))
    assert not np.array_equal(after["own"], changed_after["own"], equal_nan=True)


def test_the_live_stream_and_evaluate_give_a_model_the_same_inputs(tmp_path):
    sent, live_us = farms.tables(4), NOW_US - 6 * HOUR_US
    with Rig(tmp_path, live_us) as rig:
        farm = farms.load(rig.farm(), farms.between(sent, 0, live_us), drain=True)
        for hour_us in range(live_us, live_us + 3 * HOUR_US, HOUR_US):
            rig.clock.now_us = hour_us + HOUR_US
            farms.load(farm, farms.between(sent, hour_us, hour_us + HOUR_US), drain=True)
        rig.clock.now_us += HOUR_US // 2
        farm.drain()
        stored = {}
        for name in farms.FAMILIES:
            names = farm.data().herd.names[family_named(name).subject]
            found = rig.pipeline.around.online.read_windows(farm.history.farm, name, list(names.texts[1:]))
            stored[name] = dict(zip(names.all(), found, strict=True))
            answers = farm.call("Predictions.Predict", family=name).predictions
            assert all(answer.estimates and answer.estimates[0].HasField("upper") for answer in answers)
        rig.clock.now_us = NOW_US
        data = farms.load(farm, farms.between(sent, live_us + 3 * HOUR_US, NOW_US)).data()
        for name, windows in stored.items():
            family = family_named(name)
            examples = family.examples(data, family.baseline_params(data))
            inputs = examples.inputs()
            for subject, window in windows.items():
                row = (examples.subject_id == subject) & (examples.origin_us == window.origin_us)
                assert window.origin_us >= live_us
                assert_same(window.inputs, {name: array[row] for name, array in inputs.items()})


@pytest.mark.parametrize("name", farms.FAMILIES)
def test_the_untrained_baseline_is_physical_and_its_interval_holds_about_80_percent(farm, name):
    family, data = family_named(name), farms.load(farm, farms.tables(8)).data()
    params = family.baseline_params(data)
    examples = family.examples(data, params)
    examples = examples[examples.origin_us > NOW_US - 3 * DAY_US]
    answers = family.answers(data, examples, untrained(family, params).predict_all(examples), params)
    held = answers.group_by("target").agg(pl.col("truth").is_between("lower", "upper").mean())
    assert held["truth"].is_between(0.65, 0.9).all(), held
    assert answers.select(pl.col("value").is_between("lower", "upper").all()).item()
    assert answers["lower"].min() >= 0


def test_a_routine_follows_the_wall_clock_across_summer_time(tmp_path):
    change_us = us("2026-03-29T01:00")
    with Rig(tmp_path, change_us + 2 * DAY_US) as rig:
        farm, family = rig.farm(timezone="Europe/Berlin"), family_named("animal_state")
        hours = range(change_us - 5 * DAY_US, change_us + DAY_US + HOUR_US, HOUR_US)
        local = {t: (t // HOUR_US + 1 + (t >= change_us)) % 24 for t in hours}
        rows = [{"animal": "a", "time": iso(t), "period_s": 3600, "feeding_min": h} for t, h in local.items()]
        farm.send(drain=False, activity=rows)
        data = farm.data()
        params = family.baseline_params(data)
        inputs = family.inputs(data, params, np.array([1]), np.array([hours[-1] // HOUR_US]))
    np.testing.assert_allclose(untrained(family, params).predict(inputs)[0, :12, 0], range(4, 16), 1e-5)


def test_the_first_origin_after_a_gap_is_answered_but_a_sensor_that_the_animal_lacks_is_not(farm):
    sent, family = farms.tables(3), family_named("animal_state")
    gap = pl.col("time_us").is_between(NOW_US - 30 * HOUR_US, NOW_US - 20 * HOUR_US)
    first = sent[kinds.ACTIVITY]["animal"][0]
    bolus = pl.when(pl.col("animal") != first).then("body_temp_c")
    activity = sent[kinds.ACTIVITY].filter(~gap).with_columns(bolus)
    after_us = NOW_US - 19 * HOUR_US
    everyone = activity.unique("animal").with_columns(time_us=after_us)
    activity = pl.concat([activity.filter(pl.col("time_us") != after_us), everyone])
    data = farms.load(farm, {**sent, kinds.ACTIVITY: activity}).data()
    params = family.baseline_params(data)
    assert not len(at_origin(family, data, params, NOW_US - 25 * HOUR_US)[0])
    ids, inputs = at_origin(family, data, params, after_us)
    answered = ~np.isnan(untrained(family, params).predict(inputs)[:, :24, 0]).reshape(6, 2, 12)
    assert answered[:, 0].all()
    assert ((data.herd.names[family.subject].texts[ids] != first) == answered[:, 1].T).all()


def test_events_of_the_animal_and_of_its_barn_give_ages_and_states(farm):
    def event(hours_ago, name, **rest):
        return {"time": iso(NOW_US - int(hours_ago * HOUR_US)), "event": name, **rest}

    hour = {"time": iso(NOW_US - 2 * HOUR_US), "period_s": 3600, "steps": 5}
    farm.send(
        drain=False,
        animals=[{"animal": "a", "barn": "east"}, {"animal": "b", "barn": "west"}],
        activity=[{"animal": "a", **hour}, {"animal": "b", **hour}],
        events=[
            event(9, "feeding", barn="east"),
            event(2.5, "Feeding", barn="east"),
            event(1, "feeding", barn="east"),
            event(7, "vaccination", barn="west"),
            event(5, "vaccination", animal="b"),
            event(8, "fan", barn="east", state="on"),
            event(8, "fan", barn="west", state="on"),
            event(3, "fan", barn="west", state="OFF"),
        ],
    )
    family, data, nan = family_named("animal_state"), farm.data(), np.nan
    ids = data.herd.names[family.subject].find(["a", "b"])
    inputs = family.inputs(data, family.baseline_params(data), ids, np.full(2, NOW_US // HOUR_US - 2))
    np.testing.assert_array_equal(
        inputs["events"], [[1.5, nan, nan, nan, 1, nan, nan], [nan, nan, 4, nan, 0, nan, nan]]
    )
