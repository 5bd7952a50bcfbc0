"""Training a farm's next model, with an honest figure for it."""

from dataclasses import replace

from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.models.bundle import Bundle
from herdline.training.recipe import Recipe, enough


def train(data: FarmData, recipe: Recipe, progress: Progress = silent) -> Bundle:
    """Measure the recipe and the baseline on held-out data, then fit the recipe on everything."""
    family, params = recipe.family, recipe.params(data)
    examples = enough(family.examples(data, params))
    rest, held = family.holdout(examples, params, recipe.seed)

    def error(tried: Recipe) -> float:
        return family.error(held, tried.fit(rest, params, progress).predict_all(enough(held)), params)

    metrics = {
        "error": error(recipe),
        "baseline_error": error(recipe.with_architecture(family.baseline)),
        "examples": len(examples),
        "held_out": len(held),
    }
    bundle = recipe.fit(examples, params, progress).bundle
    stamped = bundle.manifest.model_copy(update={"metrics": metrics, "simulated": data.farm.simulated})
    return replace(bundle, manifest=stamped)
