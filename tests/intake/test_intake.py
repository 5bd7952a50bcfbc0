"""The intake family: its inputs, its baseline, and what its models learn."""

import numpy as np
import pytest

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.time import DAY_US
from herdline.models.families.intake import FAMILY, weighings
from herdline.models.families.intake.engineered import Vocabulary
from herdline.models.families.intake.inputs import variables
from herdline.training.evaluate import evaluate
from herdline.training.importance import importance
from herdline.training.recipe import Recipe
from tests.intake.herds import TODAY, send, steers
from tests.rig import Rig, iso

NAN = np.nan
SMALL_LSTM = {"width": 16, "epochs": 25, "learning_rate": 0.01}


def answers(farm):
    return {
        answer.subject: answer for answer in farm.call("Predictions.Predict", family="intake").predictions
    }


def yesterdays(farm, variable, **options):
    """The first animal's window of one variable."""
    data = farm.data()
    params = FAMILY.configure(data, FAMILY.options | options)
    inputs = FAMILY.inputs(data, params, data.herd.names[FAMILY.subject].find(["a00"]), np.array([TODAY - 1]))
    return inputs["days"][0, :, variables(params).index(variable)]


def fitted(farm, architecture=None, settings=None, start=None):
    """A model, and examples of animals that it never saw."""
    recipe, data = Recipe.of("intake", architecture, settings, start=start), farm.data()
    params = recipe.params(data)
    train, held = FAMILY.holdout(FAMILY.examples(data, params), params, seed=1)
    return recipe.fit(train, params), held


def error(model, examples):
    return FAMILY.error(examples, model.predict_all(examples), model.params)


@pytest.fixture(scope="module")
def herds(tmp_path_factory):
    """A herd to learn from, and one that eats 3 kg more."""
    with Rig(tmp_path_factory.mktemp("herds")) as rig:
        home, other, hungry = rig.farm("home"), rig.farm("other"), steers(seed=1)
        send(home, **steers(25))
        send(other, **hungry | {"dmi_kg": hungry["dmi_kg"] + 3})
        yield home, other


@pytest.mark.parametrize(("nem", "kg"), [(1.7, 10.12), (0.9, 8.90)])
def test_a_farm_with_no_measured_feed_gets_the_nasem_equation(farm, nem, kg):
    # By hand: 400^0.75 = 89.44; times 0.19238 over 1.7, and times 0.09450 over 0.95.
    farm.call("Farms.UpdateFarm", settings={"ration_nem_mcal_kg": nem})
    send(farm, drain=True, weight_kg=[400])
    answer = answers(farm)["a00"]
    assert answer.model.baseline and "NASEM" in answer.explanation
    assert (answer.estimates[0].target, answer.estimates[0].value) == ("dmi_kg", pytest.approx(kg, abs=0.01))


def test_an_animal_weighed_weeks_ago_still_has_an_answer_for_yesterday(farm):
    send(farm, drain=True, weight_kg=[[400, *[NAN] * 29], [*[NAN] * 29, 400]])
    answer = answers(farm)["a00"]
    assert answer.origin.ToMicroseconds() == (TODAY - 1) * DAY_US and "assumed" in answer.explanation


def test_the_cattle_equation_is_not_given_to_other_species_or_to_animals_that_left(farm):
    farm.send(
        animals=[{"animal": "a00", "species": "pig"}, {"animal": "a02", "left": iso((TODAY - 3) * DAY_US)}]
    )
    send(farm, drain=True, weight_kg=[[250] * 6, [60] * 6, [400, *[NAN] * 5]])
    found = answers(farm)
    assert "only cattle" in found["a00"].not_enough_data and "only cattle" in found["a01"].not_enough_data
    assert "left" in found["a02"].not_enough_data


def test_walk_over_outliers_are_dropped_but_growth_between_rare_weighings_is_not():
    daily = [400, 402, 401, 240, 403, 790, 404, 405]
    rare = [100, *[NAN] * 6, 140]
    kept = weighings.without_outliers(np.array([daily, rare], float))
    np.testing.assert_array_equal(kept, [[400, 402, 401, NAN, 403, NAN, 404, 405], rare])


def test_the_last_weighing_carries_forward_with_its_age(farm):
    send(farm, weight_kg=[400, *[NAN] * 20, 430, NAN, NAN], dmi_kg=[8])
    assert yesterdays(farm, "weight_kg")[-4:].tolist() == [400, 430, 430, 430]
    assert yesterdays(farm, "weight_age_days")[-4:].tolist() == [20, 0, 1, 2]


def test_a_window_spans_one_missing_day_but_not_two(farm):
    send(farm, water_l=[30, 31, NAN, NAN, 34, NAN, 36], dmi_kg=[8])
    np.testing.assert_array_equal(yesterdays(farm, "water_l")[-7:], [NAN, NAN, NAN, NAN, 34, NAN, 36])


def test_a_window_does_not_cross_a_change_of_production_system(farm):
    stays = [("drylot", 30), ("grazing", 2)]
    farm.send(
        animals=[
            {"animal": "a00", "production_system": s, "time": iso((TODAY - ago) * DAY_US)} for s, ago in stays
        ]
    )
    send(farm, water_l=[30, 31, 32, 33], dmi_kg=[8])
    np.testing.assert_array_equal(yesterdays(farm, "water_l")[-4:], [NAN, NAN, 32, 33])


def test_inputs_hold_nothing_of_any_feeder_and_no_later_weight(rig):
    def inputs(name, fed, last_kg):
        farm, visit = (
            rig.farm(name),
            lambda animal, ago: {"animal": animal, "time": iso((TODAY - ago) * DAY_US + 10**10)},
        )
        farm.send(
            drain=False,
            weights=[{**visit("a", ago), "weight_kg": kg} for ago, kg in ((9, 400), (1, last_kg))],
            water=[
                {**visit(a, ago), "water_l": 9 + ago}
                for a in "ab"
                for ago in range(1, 9)
                if (a, ago) != ("a", 2)
            ],
            feed=[{**visit(a, ago), "feed_kg": 20, "duration_s": 600} for a in fed for ago in range(1, 9)],
            activity=[{**visit(a, 2), "period_s": 3600, "feeding_min": 20} for a in fed],
        )
        data = farm.data()
        params = FAMILY.configure(data, FAMILY.options)
        return FAMILY.inputs(data, params, data.herd.names[FAMILY.subject].find(["a"]), np.array([TODAY - 2]))

    np.testing.assert_equal(inputs("one", "ab", 410), inputs("two", "b", 450))


def test_past_intake_is_an_input_only_when_asked_for_and_ends_the_day_before(farm):
    send(farm, weight_kg=[400] * 3, dmi_kg=[7, 8, 9])
    assert yesterdays(farm, "past_intake_kg", past_intake=True)[-2:].tolist() == [7, 8]
    assert "past_intake_kg" not in variables(FAMILY.configure(farm.data(), FAMILY.options))


def test_every_measured_day_is_answered_by_a_model_that_never_saw_the_animal(herds):
    data, recipe = herds[0].data(), Recipe.of("intake", settings={"trees": 20})
    result = evaluate(data, recipe)
    assert len(result.answers.drop_nulls("value")) == 25 * 30
    assert result.errors["mixed_trees"] < 0.3 < 1 < result.errors["herd_mean"]
    figures = result.tables["Dry matter, kg a day"].row(0, named=True)
    assert figures["rmse_2.5%"] < figures["rmse"] < figures["rmse_97.5%"] < figures["null_rmse"]
    # The interval leaves room for later days, which these are not.
    assert 0.8 < figures["in_80%_interval"] < 0.96
    params = recipe.params(data)
    for train, test in FAMILY.folds(data, FAMILY.examples(data, params), params, None):
        assert not set(train.subject_id) & set(test.subject_id)


def test_importance_tells_what_drives_a_day_from_what_drives_an_animal(herds):
    table = importance(*fitted(herds[0], settings={"trees": 8}))
    rows = {row["variable"]: row for row in table.iter_rows(named=True)}
    assert set(table["variable"][:2]) == {"water_l", "weight_kg"}
    assert rows["water_l"]["within"] > rows["weight_kg"]["within"]
    assert rows["weather.day_of_week"]["across"] < 0.05


def test_the_default_moves_to_a_new_herd_by_calibration(herds):
    start, _ = fitted(herds[0], settings={"trees": 8})
    adapted, held = fitted(herds[1], start=start)
    assert error(adapted, held) < 0.4 < 2.5 < error(start, held)


def test_the_lstm_learns_and_adapts_with_its_encoder_frozen(herds):
    start, held = fitted(herds[0], "lstm", SMALL_LSTM)
    assert error(start, held) < 0.6 * held.truth.std()
    for adapt, changes in (("bias", {"3.bias"}), ("head", {"0.weight", "0.bias", "3.weight", "3.bias"})):
        adapted, held = fitted(
            herds[1], settings={"adapt": adapt, "epochs": 5, "calibrate": False}, start=start
        )
        changed = {
            name for name, array in adapted.arrays.items() if not np.array_equal(array, start.arrays[name])
        }
        assert changed == {f"lstm/head.{name}" for name in changes}
        assert error(adapted, held) < 1 < 2.5 < error(start, held)


def test_a_trait_that_training_never_saw_is_the_unknown_token():
    vocabulary = Vocabulary.of(np.array([[7], [7], [9], [0]]))
    assert vocabulary.codes(np.array([[9], [7], [8], [0]])).ravel().tolist() == [2, 1, 0, 0]


def test_as_fed_intake_is_labelled_so_and_two_animals_are_too_few(farm):
    days = steers(animals=2)
    send(farm, water_l=days["water_l"], feed_kg=2 * days["dmi_kg"])
    params = FAMILY.configure(farm.data(), FAMILY.options)
    assert FAMILY.outputs(params) == [("feed_kg", 0)]
    assert "as fed" in FAMILY.explain(np.array([[20, 18, 22]], np.float32), params)
    with pytest.raises(NotEnoughDataError, match="three or more"):
        fitted(farm)


def test_later_days_do_not_read_the_season_and_a_moving_ration_widens_the_interval(farm):
    days = steers(animals=10, days=60)
    ration = np.where(np.arange(60) // 5 % 2 | (np.arange(60) >= 35), 2.0, 0.0)
    send(farm, **days | {"dmi_kg": days["dmi_kg"] + ration})
    recipe, data = Recipe.of("intake", settings={"trees": 60, "learning_rate": 0.3}), farm.data()
    params = recipe.params(data)
    examples = FAMILY.examples(data, params)
    past = examples.origin_us < (TODAY - 20) * DAY_US
    model, inputs = recipe.fit(examples[past], params), examples[~past].inputs()
    plain = model.predict(inputs)
    season = [variables(params).index(f"weather.day_of_year_{wave}") for wave in ("sin", "cos")]
    inputs["days"][..., season] *= -1
    np.testing.assert_array_equal(model.predict(inputs), plain)
    assert np.mean(plain[:, 0, 2] - plain[:, 0, 1]) > 3
