from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.time import DAY_US
from herdline.models.examples import earliest, pooled
from herdline.models.family import family_named
from herdline.models.forecasting.blend import weigh
from herdline.models.model import Model
from herdline.training.domains import leave_one_domain_out
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from tests.forecasting import farms
from tests.rig import NOW_US, Rig

SMALL = {"width": 16, "depth": 1, "epochs": 2, "steps_max": 6, "batch_rows": 16}
NETWORKS = {"animal_state": "gcl_sheep", "barn_climate": "patchcrossformer"}


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("data")) as rig:
        yield [
            farms.load(rig.farm(name), farms.tables(days, seed=seed)).data()
            for name, days, seed in (("north", 12, 0), ("south", 6, 1))
        ]


def fitted(data, recipe, share=1):
    params = recipe.params(data)
    examples = recipe.family.examples(data, params)
    return recipe.fit(earliest(examples, share), params), examples


@pytest.mark.parametrize("name", farms.FAMILIES)
def test_the_default_beats_the_rules_and_its_intervals_hold_about_80_percent(two, name):
    result = evaluate(two[0], Recipe.of(name, settings={"trees": 30}))
    assert result.errors["blend"] < min(result.errors["persistence"], result.errors["recent_days"])
    held = result.tables["By target"].filter(architecture="blend")["in_80%_interval"]
    assert 0.7 < held.mean() < 0.9
    assert result.answers["value"].null_count() == 0
    assert result.answers["lower"].min() >= 0
    assert {"mae", "rmse", "r2", "ahead"} <= set(result.tables["By steps ahead"].columns)


def test_a_blend_is_never_worse_on_validation_than_its_best_member():
    random = np.random.default_rng(0)
    for _ in range(50):
        truth = random.normal(size=200)
        members = truth[:, None] + random.normal(size=(200, 5)) * random.exponential(size=5)
        members[:, 4] = np.nan
        shares = weigh(members, truth)
        misses = members[:, :4] - truth[:, None]
        assert shares.sum() == pytest.approx(1) and shares.min() >= 0 and shares[4] == 0
        assert np.linalg.norm(misses @ shares[:4]) <= np.linalg.norm(misses, axis=0).min() + 1e-9


def test_another_farms_model_helps_a_barn_with_a_day_of_history(two):
    plain = Recipe.of("barn_climate", settings={"trees": 30})
    helped, errors = replace(plain, start=fitted(two[0], plain)[0]), np.zeros(2)
    # A few hours of validation choose the blend, so any one length of history may be lucky.
    for share in (0.1, 0.15, 0.2):
        for index, recipe in enumerate((helped, plain)):
            model, examples = fitted(two[1], recipe, share)
            test = examples[examples.origin_us > NOW_US - 3 * DAY_US]
            errors[index] += plain.family.error(test, model.predict_all(test), model.params)
    assert errors[0] < 0.9 * errors[1]


@pytest.mark.parametrize("name", farms.FAMILIES)
def test_a_papers_network_answers_alike_in_torch_and_onnx_and_goes_on_to_another_farm(two, name):
    model, examples = fitted(two[1], Recipe.of(name, NETWORKS[name], SMALL))
    inputs = examples.sample(70, 0).inputs()
    np.testing.assert_allclose(model.predict(inputs), Model(model.bundle, "cpu").predict(inputs), 1e-3, 1e-3)
    gently = {"epochs": 1, "steps_max": 1, "learning_rate": 1e-9}
    moved = fitted(two[0], Recipe.of(name, settings=gently, start=model), 0.2)[0]
    np.testing.assert_allclose(moved.predict(inputs)[..., 0], model.predict(inputs)[..., 0], 1e-3, 1e-3)
    with pytest.raises(InvalidError, match="width cannot change"):
        fitted(two[0], Recipe.of(name, settings={"width": 32}, start=model))


@pytest.mark.parametrize(
    ("name", "switch", "module"),
    [
        ("animal_state", "graph", "graph."),
        ("animal_state", "prefix", "prefix."),
        ("animal_state", "patches", None),
        ("barn_climate", "patches", "patch."),
        ("barn_climate", "aggregator", ".score."),
        ("barn_climate", "cross_attention", ".attention."),
    ],
)
def test_each_module_can_be_switched_off_and_every_weight_left_learns(two, name, switch, module):
    import torch

    from herdline.models.forecasting.question import Question

    recipe = Recipe.of(name, NETWORKS[name], SMALL)
    architecture, params = recipe.architecture, recipe.params(two[1])
    some, question = recipe.family.examples(two[1], params).sample(8, 0), Question(**params)
    inputs, shapes = some.inputs(), []
    arrays = [question.by_variable(some.truth), *architecture.arrays(inputs, architecture.known(inputs, {}))]
    for on in (True, False):
        network = architecture.build(
            question, **{n: recipe.hyper[n] for n in architecture.shape} | {switch: on}
        )
        network.adapt(np.concatenate([inputs["own"], inputs["around"]], axis=1))
        network.loss(*map(torch.as_tensor, arrays)).backward()
        assert all(weight.grad.isfinite().all() for weight in network.parameters())
        shapes.append({key: weight.shape for key, weight in network.named_parameters()})
        assert module is None or any(module in key for key in shapes[-1]) == on
    assert shapes[0] != shapes[1]


def test_each_domain_is_tested_by_a_model_that_never_saw_it(two, monkeypatch):
    seen, fit = [], Recipe.fit

    def watched(recipe, examples, *rest):
        if recipe.architecture.name == "ridge" and not recipe.start:
            seen.append(set(examples.sample(300, 0).inputs()["domain"][:, 2].tolist()))
        return fit(recipe, examples, *rest)

    monkeypatch.setattr(Recipe, "fit", watched)
    monkeypatch.setattr(family_named("animal_state"), "compared", ())
    monkeypatch.setattr("herdline.training.domains.SHARES", (0.2,))
    by_domain, means = leave_one_domain_out(two, Recipe.of("animal_state", "ridge")).tables.values()
    assert by_domain["domain"].unique(maintain_order=True).to_list() == [
        f"{farm}, Jun-Aug, barn-{barn}" for farm in ("north", "south") for barn in (1, 2)
    ]
    assert [len(barns) for barns in seen] == [3] * 4 and not set.intersection(*seen)
    assert by_domain.filter(architecture="ridge")["after_20%"].head(2).is_finite().all()
    assert means["unseen"][0] == pytest.approx(by_domain.filter(architecture="ridge")["unseen"].mean())


def test_pooled_examples_build_each_row_from_its_own_farm(two):
    family = family_named("barn_climate")
    parts = [family.examples(data, family.baseline_params(data))[200:203] for data in two]
    expected = np.concatenate([part.inputs()["own"] for part in parts])
    order = np.array([4, 0, 5, 2])
    np.testing.assert_array_equal(pooled(parts)[order].inputs()["own"], expected[order])


def test_an_hourly_sensor_is_forecast_rightly_between_its_reports(farm):
    step_us, family = 600_000_000, family_named("barn_climate")
    time_us = np.arange(NOW_US - 12 * DAY_US, NOW_US, 6 * step_us)

    def temp_c(time_us):
        """Its cycle is not the day's, so the routine tells little."""
        return 20 + 5 * np.sin(2 * np.pi * time_us / (0.71 * DAY_US))

    sent = pl.DataFrame({"barn": "b", "time_us": time_us, "temp_c": temp_c(time_us)})
    data = farms.load(farm, {kinds.CLIMATE: sent}).data()
    params = family.baseline_params(data)
    examples = family.examples(data, params)
    model = Recipe.of("barn_climate", "ridge").fit(examples, params)
    asked = examples[examples.origin_us % (6 * step_us) == 0][-24:]
    truth = temp_c(asked.origin_us[:, None] + step_us * np.arange(1, 13))
    assert np.abs(model.predict_all(asked)[..., 0] - truth).max() < 0.4
