"""Training a farm's models and putting them to work."""

from dataclasses import dataclass

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.predictions import ModelVersion
from herdline.domain.progress import Progress, silent
from herdline.history import reader, versions
from herdline.history.farm_history import FarmHistory
from herdline.models.bundle import Bundle
from herdline.models.model import Model
from herdline.pipeline import changes
from herdline.training.recipe import Recipe
from herdline.training.train import train


@dataclass(frozen=True)
class Trained:
    model: ModelVersion
    live: bool


def train_model(farm: FarmHistory, recipe: Recipe, progress: Progress = silent) -> Trained:
    """Train and store a version. It goes live unless the baseline did better on held-out data."""
    with farm.read() as tx:
        data = reader.farm_data(tx)
    bundle = train(data, recipe, progress)
    live = bundle.manifest.metrics["error"] <= bundle.manifest.metrics["baseline_error"]
    with farm.write() as tx:
        model = versions.add(tx, bundle.manifest, bundle.to_bytes())
        if live:
            changes.go_live(tx, model, redo_past=True)
    return Trained(model, live)


def model_to_start_from(source: FarmHistory, target: FarmHistory, family: str) -> Model:
    """Another farm's live model. Both handles come from one tenant's."""
    with source.read() as tx:
        live = versions.live(tx, family)
        if live is None:
            raise NotFoundError(f"farm {source.farm.name!r} has no trained {family} model to start from")
        if live.manifest.simulated and not target.farm.simulated:
            raise InvalidError("a model trained on simulated data may serve only a simulated farm")
        return Model(Bundle.from_bytes(versions.bundle(tx, live.key)))
