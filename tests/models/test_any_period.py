"""Stress and the animals' forecasts from tags of any period, through the real pipeline."""

import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.models.families.stress.assessment import figure
from herdline.models.family import family_named
from herdline.simulator.farm import checked
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from tests.rig import Rig, us

END_US = us("2026-06-15T00:00")
FAMILIES = ("stress", "animal_state")


def tags(period_min, days=16, cows=4, name="rumination_min", offset_min=0, ill_h=0, scale=1.0, prefix="cow"):
    """Whole readings up to END_US, added up from a noisy daily wave. The first cow's last hours are 70% down."""
    minutes = np.arange(days * 1440)
    noise = np.random.default_rng(period_min).normal(0, 0.05, (cows, days * 24)).repeat(60, axis=1)
    rate = (0.33 + 0.1 * np.cos(2 * np.pi * minutes / 1440) + noise) * scale
    rate[0, len(minutes) - 60 * ill_h :] *= 0.3
    starts = np.arange(offset_min, len(minutes) - period_min + 1, period_min)
    total = np.pad(rate.cumsum(axis=1), ((0, 0), (1, 0)))
    return pl.DataFrame(
        {
            "animal": np.repeat([f"{prefix}-{number}" for number in range(cows)], len(starts)),
            "time_us": np.tile(END_US - days * DAY_US + starts * MINUTE_US, cows),
            "period_s": period_min * 60,
            name: (total[:, starts + period_min] - total[:, starts]).ravel(),
        }
    )


def send(farm, *tables, drain=True):
    farm.ingest(checked({kinds.ACTIVITY: pl.concat(tables, how="diagonal_relaxed")}), drain)
    return farm


def ended(table, start_us, end_us):
    return table.filter(
        (pl.col("time_us") + pl.col("period_s") * 10**6).is_between(start_us, end_us, "right")
    )


def answers(farm, family):
    return {answer.subject: answer for answer in farm.call("Predictions.Predict", family=family).predictions}


def values(answer, target):
    return [estimate.value for estimate in answer.estimates if estimate.target == target]


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, END_US + 10 * MINUTE_US) as made:
        yield made


@pytest.mark.parametrize(
    ("period_min", "offset_min"), [(15, 7), (45, 0), (90, 0), (120, 0), (120, 30), (480, 0), (1440, 0)]
)
def test_a_cow_that_stops_ruminating_is_high_and_every_cow_has_a_forecast(farm, period_min, offset_min):
    send(farm, tags(period_min, offset_min=offset_min, ill_h=max(12, period_min // 60)))
    stress, forecasts = answers(farm, "stress"), answers(farm, "animal_state")
    scores = [values(answer, "score")[0] for answer in stress.values()]
    assert values(stress["cow-0"], "level")[0] == 2 and scores[0] > 3 + max(scores[1:])
    told = [period_min / 60] if period_min > 60 else []
    assert (
        values(stress["cow-1"], "period_h") == values(forecasts["cow-1"], "rumination_min_period_h") == told
    )
    assert values(forecasts["cow-1"], "rumination_min") == pytest.approx([20] * 12, abs=9)
    scale = f"Score {scores[0]:.1f} (0 is its usual day, and 4 or more is far from it)"
    assert scale in stress["cow-0"].explanation and scores[0] >= 4 > max(scores[1:])
    assert ("next reading" in stress["cow-1"].explanation) == bool(told)
    assert ("mean hour of such a reading" in forecasts["cow-1"].explanation) == bool(told)


def test_daily_totals_give_no_rhythm_and_no_detail_within_a_day(farm):
    send(farm, tags(1440))
    stress, forecast = (answers(farm, family)["cow-1"] for family in FAMILIES)
    assert not values(stress, "amplitude") + values(stress, "phase_shift_h")
    assert "too few readings to show a rhythm" in stress.explanation
    assert len(set(values(forecast, "rumination_min"))) == 1
    # Four days' misses are too few for an interval.
    assert not forecast.estimates[0].HasField("upper")


def test_each_animal_is_judged_by_what_her_own_tag_reports_most_often(farm):
    send(
        farm,
        tags(60, prefix="minutes", ill_h=12),
        tags(120, name="activity_index", scale=0.001, prefix="index", ill_h=12),
        tags(60, name="lying_min", prefix="lying", ill_h=12),
        tags(1440, prefix="both"),
        tags(60, name="steps", scale=10, prefix="both", ill_h=12),
    )
    found = answers(farm, "stress")
    for prefix in ("minutes", "index", "lying", "both"):
        assert values(found[f"{prefix}-0"], "score")[0] > 3 + values(found[f"{prefix}-1"], "score")[0]
    assert not values(found["both-0"], "period_h")


@pytest.mark.parametrize(("period_min", "readings"), [(120, 6), (1440, 3)])
def test_it_takes_several_identical_readings_to_make_a_slow_tag_stuck(farm, period_min, readings):
    back = (END_US - pl.col("time_us")) // (period_min * MINUTE_US)
    repeated = back <= pl.when(pl.col("animal") == "cow-0").then(readings).otherwise(readings - 1)
    same = pl.when(repeated).then(period_min / 3).otherwise("rumination_min").alias("rumination_min")
    found = answers(send(farm, tags(period_min).with_columns(same)), "stress")
    assert "check the tag" in found["cow-0"].not_enough_data and found["cow-1"].estimates


def test_a_change_from_daily_totals_to_a_faster_tag_is_no_disturbed_rhythm(farm):
    change_us, family = END_US - 2 * DAY_US, family_named("stress")
    data = send(
        farm, ended(tags(1440), 0, change_us), ended(tags(120), change_us, END_US), drain=False
    ).data()
    origins = END_US // HOUR_US + np.array([-43, -31, -1])
    inputs = family.inputs(data, family.baseline_params(data), np.ones(3, np.int64), origins)
    assert np.isnan(figure(inputs, "distance")).tolist() == [True, True, False]
    assert np.isnan(figure(inputs, "phase_shift_h")[-1])


def mixed_herd():
    return pl.concat(
        [
            tags(120, 7, 2, offset_min=30, prefix="late"),
            tags(90, 7, 2, prefix="odd"),
            tags(1440, 7, 4, offset_min=1260, prefix="daily"),
            tags(60, 7, 2, "feeding_min", prefix="daily"),
        ],
        how="diagonal_relaxed",
    )


def test_the_stream_gave_each_model_what_training_later_finds_for_that_hour(tmp_path):
    """Training has every reading, so this also shows that it looks at none before it has ended."""
    sent, live_us, stored = mixed_herd(), END_US - 28 * HOUR_US, []
    with Rig(tmp_path, live_us) as rig:
        farm = send(rig.farm(), ended(sent, 0, live_us))
        names = farm.data().herd.names[family_named("stress").subject]
        for hour_us in range(live_us, live_us + 5 * HOUR_US, HOUR_US):
            rig.clock.now_us = hour_us + HOUR_US + 6 * MINUTE_US
            send(farm, ended(sent, hour_us, hour_us + HOUR_US))
            rig.clock.now_us += MINUTE_US
            farm.drain()
            for name in FAMILIES:
                found = rig.pipeline.around.online.read_windows(
                    farm.history.farm, name, list(names.texts[1:])
                )
                stored += [(name, *pair) for pair in zip(names.all(), found, strict=True)]
        rig.clock.now_us = END_US
        data = send(farm, ended(sent, live_us + 5 * HOUR_US, END_US), drain=False).data()
        for name in FAMILIES:
            family, windows = family_named(name), [(i, w) for n, i, w in stored if n == name and w.inputs]
            examples = family.examples(data, family.baseline_params(data))
            inputs = examples.inputs()
            assert len({subject for subject, _ in windows}) >= 6
            for subject, window in windows:
                row = (examples.subject_id == subject) & (examples.origin_us == window.origin_us)
                for key, live in window.inputs.items():
                    np.testing.assert_allclose(live, inputs[key][row], 1e-4, 1e-4, err_msg=f"{name} {key}")


def test_evaluate_judges_each_period_apart_and_only_from_the_end_of_a_reading(farm):
    send(farm, tags(60, 12, prefix="hourly"), tags(120, 12), drain=False)
    data = farm.data()
    result = evaluate(data, Recipe.of("animal_state", "ridge"))
    table = result.tables["By target"].filter(architecture="ridge")
    # The noise is 3 minutes in an hour, and so 3 / √2 in the mean of two.
    assert table.select("period_h", "rmse").rows() == [
        (1, pytest.approx(3, 0.15)),
        (2, pytest.approx(2.1, 0.15)),
    ]
    assert table["in_80%_interval"].is_between(0.7, 0.92).all()
    slow = result.answers.filter(subject_id=data.herd.names[family_named("stress").subject].ids["cow-1"])
    assert (slow["origin_us"] // HOUR_US % 2 == 1).all()
    assert slow.group_by("origin_us", pl.col("time_us") // (2 * HOUR_US)).n_unique()["value"].max() == 1


def test_the_level_ahead_is_that_of_the_next_reading(farm):
    data, family = send(farm, tags(240, cows=1, ill_h=4), drain=False).data(), family_named("stress")
    truth = family.examples(data, family.baseline_params(data)).truth[:, 1:3]
    assert truth[-1, 0] == 2 and (truth[:-1, 1] == truth[1:, 0]).all()


STRAY = pl.DataFrame(
    {"animal": ["cow-3"], "time_us": [us("2000-01-01T00:00")], "period_s": 3600, "feeding_min": 9.0}
)


def two_budgets(days, cows):
    feeding = tags(60, days, cows, "feeding_min", scale=0.5)["feeding_min"]
    return tags(60, days, cows).with_columns(feeding.reverse())


@pytest.mark.parametrize("edition", [1, 2])
def test_a_row_from_a_reset_tag_leaves_todays_stress_as_it_was(farm, edition):
    family, found = family_named("stress"), []
    for table in (two_budgets(20, 30), STRAY):
        data = send(farm, table, drain=False).data()
        params = family.baseline_params(data) | {"edition": edition}
        found.append(family.inputs(data, params, np.arange(1, 31), np.full(30, END_US // HOUR_US - 1)))
    assert not np.isnan(found[0]["figures"][:, 0]).any()
    np.testing.assert_array_equal(found[0]["figures"], found[1]["figures"])


@pytest.mark.parametrize("name", FAMILIES)
def test_training_reads_nothing_between_a_reset_tags_rows_and_the_rest(farm, name, monkeypatch):
    family = family_named(name)
    strays = pl.concat([STRAY.with_columns(pl.col("time_us") + hour * HOUR_US) for hour in range(20)])
    data = send(farm, two_budgets(6, 4), strays, drain=False).data()
    spans_us, numbers = [], data.reader.numbers

    def noted(herd, kind, names, sources, start_us, end_us):
        spans_us.append(end_us - start_us)
        return numbers(herd, kind, names, sources, start_us, end_us)

    monkeypatch.setattr(data.reader, "numbers", noted)
    examples = family.examples(data, family.baseline_params(data))
    inputs = examples[::-1].inputs()
    assert max(spans_us) < 40 * DAY_US
    for key, last in examples[-1:].inputs().items():
        np.testing.assert_allclose(inputs[key][:1], last, 1e-5)
