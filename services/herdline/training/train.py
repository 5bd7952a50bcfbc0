"""Training a farm's next model, with its held-out error and a verdict on whether it should go live."""

from dataclasses import dataclass, replace

import numpy as np

from herdline.domain.predictions import Manifest, Params
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples, split_at
from herdline.models.model import Model
from herdline.training.recipe import Recipe, enough
from herdline.training.sampling import training_examples
from herdline.training.tune import tune

UNSEEN_MIN = 100
"""The fewest new examples on which two models are worth comparing."""


@dataclass(frozen=True)
class Candidate:
    bundle: Bundle
    wins: bool


def train(
    data: FarmData, recipe: Recipe, progress: Progress = silent, live: Model | None = None, trials: int = 0
) -> Candidate:
    """Measure the recipe against the baseline and the live model, then fit it on everything."""
    params = recipe.params(data)
    examples = enough(training_examples(data, recipe.family, params))
    return train_on(data, examples, params, recipe, progress, live, trials)


def train_on(
    data: FarmData,
    examples: Examples,
    params: Params,
    recipe: Recipe,
    progress: Progress = silent,
    live: Model | None = None,
    trials: int = 0,
) -> Candidate:
    family = recipe.family
    rest, held = map(enough, family.holdout(examples, params, recipe.seed))
    duel = newest_data(examples, params, live) if live else None
    if trials:
        # The search may see nothing that the result is then judged on.
        blind = rest[np.isin(rest.handle, duel[0].handle)] if duel else rest
        recipe = tune(recipe, blind, params, trials, progress)

    def error(model: Model, on: Examples) -> float:
        return family.error(on, model.predict_all(on), params)

    def measure(tried: Recipe, learn: Examples = rest, on: Examples = held) -> float:
        return error(tried.fit(learn, params, progress), on)

    ours, baseline = measure(recipe), measure(recipe.with_architecture(family.baseline))
    wins, verdict = _judge(ours, baseline, "the baseline on held-out data")
    if wins and live:
        theirs = replace(Recipe.behind(live.manifest), options=recipe.options)
        if duel:
            wins, more = _judge(measure(recipe, *duel), error(live, duel[1]), "the live model on newer data")
        elif live.params == params and (live.config.get("continued") or not theirs.architecture.can_train()):
            wins, more = _judge(ours, error(live, held), "the live model, which was trained on that data")
        elif not theirs.architecture.can_train():
            more = "the live model answers another question, and cannot be fitted again without PyTorch"
        elif theirs == recipe:
            more = "it has the live model's recipe, and too little data is new to tell them apart"
        else:
            wins, more = _judge(ours, measure(theirs), "the live model's recipe on the same data")
        verdict += f"; {more}"
    bundle = recipe.fit(examples, params, progress).bundle
    metrics = {
        "error": ours,
        "baseline_error": baseline,
        "examples": len(examples),
        "held_out": len(held),
        "seen_until_us": int(examples.origin_us.max()) + family.reach_us(params),
        "verdict": verdict,
    }
    stamped = bundle.manifest.model_copy(update={"metrics": metrics, "simulated": data.farm.simulated})
    return Candidate(replace(bundle, manifest=stamped), wins)


def seen_until_us(manifest: Manifest) -> int:
    """A model has learned nothing about any moment from this one on."""
    return manifest.metrics.get("seen_until_us", 0)


def _judge(ours: float, theirs: float, rival: str) -> tuple[bool, str]:
    wins = ours < theirs
    return wins, f"it {'beat' if wins else 'did not beat'} {rival} ({ours:.3f} to {theirs:.3f})"


def newest_data(examples: Examples, params: Params, live: Model) -> tuple[Examples, Examples] | None:
    """A split in the middle of what the live model has never seen, if there is enough of that."""
    unseen_us = examples.origin_us[examples.origin_us >= seen_until_us(live.manifest)]
    if live.params != params or len(unseen_us) < UNSEEN_MIN:
        return None
    learn, test = split_at(examples, int(np.median(unseen_us)), live.family.reach_us(params))
    return (learn, test) if len(learn) >= UNSEEN_MIN else None
