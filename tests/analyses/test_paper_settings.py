"""The papers' windows and losses. Networks train for a step or two."""

import numpy as np
import pytest

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.models.families.intake import FAMILY as INTAKE
from herdline.models.families.intake.engineered import week
from herdline.training.recipe import Recipe
from tests.forecasting import farms
from tests.intake.herds import send, steers
from tests.rig import Rig

TINY = {"width": 8, "depth": 1, "epochs": 1, "steps_max": 2, "batch_rows": 8}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("settings")) as rig:
        farm = farms.load(rig.farm(), {kinds.CLIMATE: farms.tables(3)[kinds.CLIMATE]})
        send(farm, **steers(5, 16))
        yield farm.data()


def examples_of(data, recipe):
    params = recipe.params(data)
    return recipe.family.examples(data, params), params


@pytest.mark.parametrize("window", [6, 12])
def test_a_short_window_is_the_end_of_a_long_one_with_the_same_routine(data, window):
    short, long = (
        examples_of(data, Recipe.of("barn_climate", settings={"window": steps}))[0][-40:].inputs()
        for steps in (window, 24)
    )
    np.testing.assert_array_equal(short["own"], long["own"][..., -window:])
    np.testing.assert_allclose(short["usual"], long["usual"], rtol=1e-6)


@pytest.mark.parametrize(
    ("architecture", "settings"), [("blend", {"trees": 2}), ("patchcrossformer", TINY), ("gru", TINY)]
)
def test_six_steps_are_enough_to_forecast_from(data, architecture, settings):
    recipe = Recipe.of("barn_climate", architecture, settings | {"window": 6, "horizon": 2})
    examples, params = examples_of(data, recipe)
    model, some = recipe.fit(examples.sample(150, 0), params), examples[-20:]
    assert np.nanmax(np.abs(model.predict_all(some)[:, :2, 0] - some.truth[:, :2])) < 5


@pytest.mark.parametrize(("cell", "gates"), [("rnn", 1), ("gru", 3), ("lstm", 4)])
def test_the_recurrent_baselines_have_the_papers_three_layers_of_256(data, cell, gates):
    from herdline.models.forecasting.question import Question

    recipe = Recipe.of("barn_climate", cell)
    shape = {name: recipe.hyper[name] for name in recipe.architecture.shape}
    layers = recipe.architecture.build(Question(**recipe.params(data)), **shape).recurrent
    assert (layers.num_layers, tuple(layers.weight_hh_l2.shape)) == (3, (gates * 256, 256))


def test_intakes_windows_of_any_length_agree_on_the_days_that_they_share(data):
    examples, params = examples_of(data, Recipe.of("intake"))
    short, usual, long = (week(examples.inputs(), params, days) for days in (1, 7, 14))
    assert (short.shape[1], long.shape[1]) == (1, 14)
    np.testing.assert_allclose(short, usual[:, -1:], rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(usual, long[:, -7:], rtol=1e-4, atol=1e-4)


def test_intakes_lstm_learns_by_the_loss_asked_for_and_keeps_its_window_when_adapted(data, monkeypatch):
    import torch

    from herdline.models import networks

    losses = []

    def first_loss(network, loss, schedule, job, arrays, valid):
        """In place of training: the loss, and the misses that it should be made of."""
        days, codes, kg = map(torch.as_tensor, arrays)
        if not job.start:
            miss = network.eval().head(network.encode(days, codes))[:, 0] - network.target(kg)
            losses.append((days.shape[1], loss(network, days, codes, kg).item(), miss.abs().detach().numpy()))

    monkeypatch.setattr(networks, "train", first_loss)
    examples, params = examples_of(data, Recipe.of("intake"))
    for settings in ({}, {"window": 3, "loss": "mse"}):
        model = Recipe.of("intake", "lstm", {"width": 4, "layers": 1, **settings}).fit(examples, params)
    (week_days, huber, miss), (days, mse, other_miss) = losses
    assert (week_days, days) == (7, 3)
    assert huber == pytest.approx(np.where(miss < 1, miss**2 / 2, miss - 0.5).mean(), rel=1e-4)
    assert mse == pytest.approx(np.mean(other_miss**2), rel=1e-4)
    adapted = Recipe.of("intake", start=model).fit(examples, params)
    assert adapted.config["window"] == 3 and INTAKE.error(examples, adapted.predict_all(examples), params) < 3
    for settings, start in (({"window": 5}, model), ({"window": 15}, None), ({"loss": "l1"}, None)):
        with pytest.raises(InvalidError, match=next(iter(settings))):
            Recipe.of("intake", "lstm", settings, start=start).fit(examples, params)
