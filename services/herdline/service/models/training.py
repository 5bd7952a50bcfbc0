"""Training a farm's models and putting them to work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.predictions import ModelVersion
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.history.access import change_log
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import model_records, uploads, versions
from herdline.history.readings import reader
from herdline.models.bundle import Bundle
from herdline.models.family import family_named
from herdline.models.model import Model
from herdline.pipeline.corrections import changes
from herdline.service.models import origins
from herdline.training.recipe import Recipe, setting_from
from herdline.training.train import Candidate, train
from herdline.v1 import models_pb2 as pb

_GROWTH_MAX = 16
_SEED_MAX = 2**31 - 1
_OTHER_FARMS_MAX = 20
UPLOADS_MB_MAX = 1000
ONLY_SIMULATED = "a model trained on simulated data may serve only a simulated farm"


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


def other_farms(request: pb.TrainModelRequest, farm_named: Callable[[str], FarmHistory]) -> list[FarmHistory]:
    """Those that a training is to learn from as well."""
    names = [name for name in dict.fromkeys(request.with_farms) if name != request.farm]
    if len(names) > _OTHER_FARMS_MAX:
        raise LimitError(f"a training may learn from {_OTHER_FARMS_MAX} other farms at most")
    others = [farm_named(name) for name in names]
    if any(other.farm.simulated for other in others) and not farm_named(request.farm).farm.simulated:
        raise InvalidError(ONLY_SIMULATED)
    return others


def scheduled_recipe(data: FarmData, family: str, live: Model | None) -> Recipe:
    """The live model's recipe from scratch, unless that would throw away what it learned on other farms."""
    if not live:
        return Recipe.of(family)
    recipe = Recipe.behind(live.manifest)
    if live.manifest.origin and live.architecture.can_continue:
        params = recipe.params(data)
        same_question = recipe.family.outputs(params) == live.manifest.outputs
        if same_question and (live.manifest.borrowed or params != live.params):
            return Recipe.of(family, live.architecture.name, recipe.hyper, recipe.seed, live)
    return recipe


def farm_data(farm: FarmHistory) -> FarmData:
    with farm.read() as tx:
        return reader.farm_data(tx)


def check_affordable(recipe: Recipe) -> None:
    """The worker is every tenant's, so none may ask it for a network of any size."""
    chosen = recipe.options | recipe.hyper
    for name, default in (recipe.family.options | recipe.architecture.hyper).items():
        if type(default) in (int, float) and chosen[name] > (most := _GROWTH_MAX * max(default, 1)):
            raise LimitError(f"setting {name} may be {most} at most")
    if recipe.seed > _SEED_MAX:
        raise LimitError(f"seed may be {_SEED_MAX} at most")


def train_model(
    farm: FarmHistory,
    recipe: Recipe,
    progress: Progress = silent,
    trials: int = 0,
    others: Sequence[FarmHistory] = (),
) -> Trained:
    """Train and store a version. It goes live if it beats the baseline and the live one on held-out data."""
    with farm.read() as tx:
        data, rival = reader.farm_data(tx), tx.state.live.get(recipe.family.name, 0)
        live = live_model(tx, recipe.family.name)
    candidate = train(data, recipe, progress, live, trials, [farm_data(other) for other in others])
    return adopt(farm, candidate, rival, redo_past=True)


def adopt(farm: FarmHistory, candidate: Candidate, rival: int, redo_past: bool) -> Trained:
    """Store a candidate that was judged against version `rival`, and promote it if it won."""
    manifest = candidate.bundle.manifest
    with farm.write() as tx:
        live, verdict = versions.live(tx, manifest.family), manifest.metrics["verdict"]
        if live and (bundle := sound_bundle(tx, live)) and bundle.answers_like(candidate.bundle):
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
    if version:
        check_can_serve(tx, model)
    changes.go_live(tx, model, redo_past)
    if not version:
        # The baseline is no fixed version: it follows what the farm sends.
        del tx.state.live[family]


def check_can_serve(tx: Tx, model: ModelVersion) -> None:
    if not usable(model):
        raise ConflictError(
            f"version {model.key.version} is from a later Herdline; upgrade, or train a new one"
        )
    if upload := model.manifest.upload:
        total_mb = upload.memory_mb + uploads.live_memory_mb(tx.connection, tx.farm.tenant, model.key)
        if total_mb > UPLOADS_MB_MAX:
            raise LimitError(
                f"a tenant's live imported models may take {UPLOADS_MB_MAX:,} MB of memory, and with this one"
                f" they would take {total_mb:,}; roll another back first"
            )


def usable(model: ModelVersion) -> bool:
    return family_named(model.key.family).can_feed(model.manifest.params)


def live_model(tx: Tx, family: str) -> Model | None:
    """The trained model that answers, unless it is damaged or from a later Herdline."""
    live = versions.live(tx, family)
    return Model(bundle) if live and usable(live) and (bundle := sound_bundle(tx, live)) else None


def sound_bundle(tx: Tx, model: ModelVersion) -> Bundle | None:
    try:
        return Bundle.from_bytes(versions.bundle(tx, model.key))
    except versions.DamagedError:
        return None


def model_to_start_from(source: FarmHistory, target: FarmHistory, family: str) -> Model:
    """A farm's live model, as the target would hold it. Both handles come from one tenant's."""
    with source.read() as tx:
        live = live_model(tx, family)
    if live is None:
        raise NotFoundError(f"farm {source.farm.name!r} has no trained {family} model to start from")
    if live.manifest.simulated and not target.farm.simulated:
        raise InvalidError(ONLY_SIMULATED)
    if source.farm.id == target.farm.id:
        return live
    return Model(origins.arriving(origins.leaving(live.bundle, source.farm.name), target.farm.name))
