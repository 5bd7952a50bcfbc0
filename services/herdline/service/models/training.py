"""Training a farm's models and putting them to work."""

from collections.abc import Callable
from dataclasses import dataclass

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.predictions import ModelVersion
from herdline.domain.progress import Progress, silent
from herdline.history.access import change_log
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import model_records, versions
from herdline.history.readings import reader
from herdline.models.bundle import Bundle
from herdline.models.family import family_named
from herdline.models.model import Model
from herdline.pipeline.corrections import changes
from herdline.training.recipe import Recipe, setting_from
from herdline.training.train import Candidate, train
from herdline.v1 import models_pb2 as pb

_GROWTH_MAX = 16
_SEED_MAX = 2**31 - 1


@dataclass(frozen=True)
class Trained:
    model: ModelVersion
    live: bool
    outcome: str
    """What became of it and why, in a sentence."""


def asked_recipe(
    request: pb.TrainModelRequest | pb.EvaluateModelRequest, farm_named: Callable[[str], FarmHistory]
) -> Recipe:
    farm, family = farm_named(request.farm), family_named(request.family).name
    start = model_to_start_from(farm_named(request.from_farm), farm, family) if request.from_farm else None
    settings = {name: setting_from(text) for name, text in request.overrides.items()}
    recipe = Recipe.of(family, request.architecture, settings, request.seed, start)
    recipe.architecture.check_can_train()
    return recipe


def check_affordable(recipe: Recipe) -> None:
    """The worker is every tenant's, so none may ask it for a network of any size."""
    chosen = recipe.options | recipe.hyper
    for name, default in (recipe.family.options | recipe.architecture.hyper).items():
        if type(default) in (int, float) and chosen[name] > (most := _GROWTH_MAX * max(default, 1)):
            raise LimitError(f"setting {name} may be {most} at most")
    if recipe.seed > _SEED_MAX:
        raise LimitError(f"seed may be {_SEED_MAX} at most")


def train_model(farm: FarmHistory, recipe: Recipe, progress: Progress = silent, trials: int = 0) -> Trained:
    """Train and store a version. It goes live if it beats the baseline and the live one on held-out data."""
    with farm.read() as tx:
        data, rival = reader.farm_data(tx), tx.state.live.get(recipe.family.name, 0)
        live = live_model(tx, recipe.family.name)
    return adopt(farm, train(data, recipe, progress, live, trials), rival, redo_past=True)


def adopt(farm: FarmHistory, candidate: Candidate, rival: int, redo_past: bool) -> Trained:
    """Store a candidate that was judged against version `rival`, and promote it if it won."""
    manifest = candidate.bundle.manifest
    with farm.write() as tx:
        live, verdict = versions.live(tx, manifest.family), manifest.metrics["verdict"]
        if live and (bundle := _sound_bundle(tx, live)) and bundle.answers_like(candidate.bundle):
            return Trained(live, True, f"version {live.key.version} stays live: training gave the same model")
        model = versions.add(tx, manifest, candidate.bundle.to_bytes())
        wins = candidate.wins and tx.state.live.get(manifest.family, 0) == rival
        if wins:
            promote(tx, model, redo_past)
        elif candidate.wins:
            verdict += "; but another version went live while it was training"
        state = "now live" if wins else "stored, but not live"
        outcome = f"version {model.key.version} ({manifest.architecture}) is {state}"
        # No call is behind a scheduled training, or the end of one that was asked for.
        what = f"trained {manifest.family}: {outcome}"
        entry = change_log.Change(
            tx.now_us, tx.farm.name, "Herdline", "", "models", "Models.TrainModel", what, True
        )
        change_log.add(tx.connection, tx.farm.tenant, entry)
    return Trained(model, wins, f"{outcome}: {verdict}")


def promote(tx: Tx, model: ModelVersion, redo_past: bool = False) -> None:
    """Let a version answer from now on, remembering the one that it replaces."""
    family = model.key.family
    before, after = tx.state.live.get(family, 0), model.key.version if model.manifest.trained else 0
    if before != after:
        model_records.push_replaced(tx, family, before)
        _switch(tx, family, after, redo_past)


def roll_back(tx: Tx, family: str) -> None:
    if family not in tx.state.live:
        raise ConflictError(f"the baseline answers for {family}, so there is nothing to roll back")
    _switch(tx, family, model_records.pop_replaced(tx, family))


def _switch(tx: Tx, family: str, version: int, redo_past: bool = False) -> None:
    model = versions.get(tx, family, version or tx.state.live[family])
    if version and not usable(model):
        raise ConflictError(f"version {version} is from a later Herdline; upgrade, or train a new one")
    changes.go_live(tx, model, redo_past)
    if not version:
        # The baseline is no fixed version: it follows what the farm sends.
        del tx.state.live[family]


def usable(model: ModelVersion) -> bool:
    return family_named(model.key.family).can_feed(model.manifest.params)


def live_model(tx: Tx, family: str) -> Model | None:
    """The trained model that answers, unless it is damaged or from a later Herdline."""
    live = versions.live(tx, family)
    return Model(bundle) if live and usable(live) and (bundle := _sound_bundle(tx, live)) else None


def _sound_bundle(tx: Tx, model: ModelVersion) -> Bundle | None:
    try:
        return Bundle.from_bytes(versions.bundle(tx, model.key))
    except versions.DamagedError:
        return None


def model_to_start_from(source: FarmHistory, target: FarmHistory, family: str) -> Model:
    """Another farm's live model. Both handles come from one tenant's."""
    with source.read() as tx:
        live = live_model(tx, family)
    if live is None:
        raise NotFoundError(f"farm {source.farm.name!r} has no trained {family} model to start from")
    if live.manifest.simulated and not target.farm.simulated:
        raise InvalidError("a model trained on simulated data may serve only a simulated farm")
    return live
