"""What every architecture of every family must do. Both are found, not listed."""

import numpy as np
import optuna
import pytest

from herdline.domain.predictions import Origin, Upload
from herdline.domain.time import DAY_US, SECOND_US
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.model import Model
from herdline.models.untrusted import trial
from herdline.models.untrusted.opening import open_upload
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from tests.models.plain_install import without_torch
from tests.rig import NOW_US, Rig

PLAN = Plan(seed=5, animals=8)
SMALL = {"trees": 5, "width": 16, "depth": 1}
EVERY = [(f.name, a.name) for f in all_families().values() for a in f.architectures]


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    """Each family's params and a few hundred of its examples, on one simulated farm."""
    with Rig(tmp_path_factory.mktemp("contracts")) as rig:
        farm = rig.farm(simulated=True)
        past = simulated.sensors(PLAN, NOW_US - 20 * DAY_US, NOW_US)
        farm.ingest(simulated.checked(simulated.herd(PLAN) | past), drain=False)
        now_s = NOW_US // SECOND_US
        farm.ingest(simulated.collar_readings(PLAN, 4, now_s - 300, now_s, labelled=True), drain=False)
        data, found = farm.data(), {}
        for name, family in all_families().items():
            params = family.configure(data, dict(family.options))
            found[name] = params, family.examples(data, params).sample(300, seed=0)
        yield found


@pytest.fixture(scope="module", params=EVERY, ids="-".join)
def fitted(request, questions):
    """The recipe, two models that it gave, and some inputs. Training is cut short: accuracy is not the point."""
    from herdline.models.networks import Schedule

    family, architecture = request.param
    hyper = all_families()[family].architecture(architecture).hyper
    recipe = Recipe.of(family, architecture, {name: SMALL[name] for name in hyper if name in SMALL}, seed=7)
    params, examples = questions[family]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"epochs": 2, "steps_min": 0, "steps_max": 4}.items():
            patch.setattr(
                Schedule, name, property(lambda _, value=value: value, lambda *_: None), raising=False
            )
        first, second = (recipe.fit(examples, params) for _ in range(2))
    return recipe, first, second, examples.sample(12, seed=1).inputs()


def close(ours, theirs):
    return np.allclose(ours, theirs, rtol=1e-3, atol=1e-4, equal_nan=True)


def test_it_answers_every_row_and_output(fitted):
    _, model, _, inputs = fitted
    answer = model.predict(inputs)
    assert answer.shape in [(12, len(model.manifest.outputs), 3), (12, len(model.params.get("labels", ())))]
    assert np.isfinite(answer).reshape(12, -1).any(axis=1).all()


def test_a_saved_model_loads_and_answers_the_same(fitted, tmp_path):
    recipe, model, _, inputs = fitted
    (path := tmp_path / "model.zip").write_bytes(model.bundle.to_bytes())
    loaded = Model(Bundle.from_bytes(path.read_bytes()))
    assert np.array_equal(loaded.predict(inputs), model.predict(inputs), equal_nan=True)
    assert Recipe.behind(loaded.manifest) == recipe


def test_it_passes_the_checks_on_an_upload_and_answers_the_same(fitted, monkeypatch):
    _, model, _, inputs = fitted
    monkeypatch.setattr(trial, "UPLOAD_ROWS", 8)
    monkeypatch.setattr(trial, "UPLOAD_GRAPH_ROWS", (1, 4))
    monkeypatch.setattr(trial, "_SECOND_S_MAX", 1)
    monkeypatch.setattr(trial, "_STEP_S_MAX", 1)
    upload = Origin(upload=Upload(file="model.zip", sha256=""))
    bundle = open_upload(model.bundle.to_bytes()).with_manifest(origin=upload)
    assert trial.try_here(bundle, {name: array[:1] for name, array in inputs.items()}) >= 1
    exported = Model(model.architecture.for_other_farms(model.bundle))
    assert close(Model(bundle).predict(inputs), exported.predict(inputs))


def test_a_seed_gives_the_same_model_again(fitted):
    _, first, second, _ = fitted
    assert first.bundle.to_bytes() == second.bundle.to_bytes()


def test_a_row_scores_the_same_alone_and_in_a_batch(fitted):
    _, model, _, inputs = fitted
    alone = [
        model.predict({name: array[row : row + 1] for name, array in inputs.items()}) for row in range(12)
    ]
    assert close(np.concatenate(alone), model.predict(inputs))


def test_a_stored_model_answers_without_torch(fitted):
    _, model, _, inputs = fitted
    with without_torch():
        answer = Model(Bundle.from_bytes(model.bundle.to_bytes())).predict(inputs)
    assert np.array_equal(answer, model.predict(inputs), equal_nan=True)


def test_it_trains_without_torch_unless_it_says_that_it_needs_it(fitted, questions):
    recipe, model, _, _ = fitted
    params, examples = questions[recipe.family.name]
    with without_torch():
        if recipe.architecture.needs_torch:
            assert recipe.architecture.name not in (recipe.family.default, recipe.family.baseline)
            with pytest.raises(ImportError, match="torch"):
                recipe.fit(examples, params)
        else:
            assert recipe.fit(examples, params).bundle.to_bytes() == model.bundle.to_bytes()


def test_onnx_equals_torch(fitted):
    _, model, _, inputs = fitted
    in_torch = {graph for graph in model.bundle.graphs if model.network(graph) is not None}
    assert in_torch == {
        graph for graph in model.bundle.graphs if any(n.startswith(f"{graph}/") for n in model.arrays)
    }
    assert close(Model(model.bundle, "cpu").predict(inputs), model.predict(inputs))


@pytest.mark.parametrize(("family", "architecture"), EVERY)
def test_what_tuning_tries_is_a_valid_setting(family, architecture):
    tried = all_families()[family].architecture(architecture).search(optuna.create_study().ask())
    assert Recipe.of(family, architecture, tried).hyper.items() >= tried.items()
    assert tried or architecture != all_families()[family].default or not Recipe.of(family).hyper


@pytest.mark.parametrize("family", all_families().values(), ids=all_families())
def test_the_baseline_answers_without_being_fitted(family, questions):
    params, examples = questions[family.name]
    baseline = Model(Bundle(family.manifest(family.baseline, params)))
    assert np.isfinite(baseline.predict_all(examples)).reshape(len(examples), -1).any(axis=1).mean() > 0.9
