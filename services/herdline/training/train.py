"""Training a farm's next model, with its held-out error and a verdict on whether it should go live."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Manifest, Origin, Params
from herdline.domain.progress import Progress, silent
from herdline.domain.time import pair_key
from herdline.features.farm_data import FarmData
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples, split_at
from herdline.models.model import Model
from herdline.training.later_days import later_errors
from herdline.training.pooling import Material, gather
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
    data: FarmData,
    recipe: Recipe,
    progress: Progress = silent,
    live: Model | None = None,
    trials: int = 0,
    others: Sequence[FarmData] = (),
) -> Candidate:
    """Measure the recipe against the baseline and the live model, then fit it on everything.

    A farm that has too little to adapt another farm's model gets that model as it is.
    """
    try:
        return train_on(data, gather(data, others, recipe), recipe, progress, live, trials)
    except NotEnoughDataError as error:
        if others or not (recipe.start and recipe.start.manifest.borrowed):
            raise
        wins, bundle = not live or live.manifest.borrowed, recipe.start.bundle
        verdict = f"it is not adapted, since the farm has too little to learn from ({error})"
        return Candidate(bundle.with_manifest(metrics=bundle.manifest.metrics | {"verdict": verdict}), wins)


def train_on(
    data: FarmData,
    material: Material,
    recipe: Recipe,
    progress: Progress = silent,
    live: Model | None = None,
    trials: int = 0,
) -> Candidate:
    family, examples, params = recipe.family, material.examples, material.params
    rest, held = map(enough, family.holdout(examples, params, recipe.seed))
    # The held-out data is a fair judge of a model that has seen none of this farm's.
    duel = newest_data(examples, params, live) if live and not live.manifest.borrowed else None
    if trials:
        # The search may see nothing that the result is then judged on.
        blind = rest[np.isin(rest.handle, duel[0].handle)] if duel else rest
        recipe = tune(recipe, material.with_extra(blind), params, trials, progress)

    def error(model: Model, on: Examples) -> float:
        return family.error(on, model.predict_all(on), params)

    def fit(tried: Recipe, learn: Examples) -> Model:
        """Only the new recipe learns from the other farms."""
        return tried.fit(material.with_extra(learn) if tried is recipe else learn, params, progress)

    def measure(tried: Recipe, learn: Examples = rest, on: Examples = held) -> float:
        return error(fit(tried, learn), on)

    ours, baseline = measure(recipe), measure(recipe.with_architecture(family.baseline))
    wins, verdict = _judge(ours, baseline, "the baseline on held-out data")
    # A duel is on later days too, and against the model that would otherwise go on answering.
    if wins and not duel and (later := later_errors(recipe, examples, params, fit)):
        ours_later = later.pop(recipe.architecture.name)
        rival = min(later, key=later.__getitem__)
        wins, more = _judge(ours_later, later[rival], f"{rival} on later days")
        verdict += f"; {more}"
    if wins and live:
        theirs = replace(Recipe.behind(live.manifest), options=recipe.options)
        if duel:
            wins, more = _judge(measure(recipe, *duel), error(live, duel[1]), "the live model on newer data")
        elif live.manifest.origin and (same := _as_asked_of(live, data, held, params)):
            seen = "on the same data" if live.manifest.borrowed else "which was trained on that data"
            wins, more = _judge(
                ours, family.error(same, live.predict_all(same), live.params), f"the live model, {seen}"
            )
        elif live.manifest.borrowed:
            more = "the live model came from elsewhere, and answers another question"
        elif live.params == params and (live.config.get("continued") or not theirs.architecture.can_train()):
            wins, more = _judge(ours, error(live, held), "the live model, which was trained on that data")
        elif not theirs.architecture.can_train():
            more = "the live model answers another question, and cannot be fitted again without PyTorch"
        elif theirs == recipe and not material.extra:
            more = "it has the live model's recipe, and too little data is new to tell them apart"
        else:
            wins, more = _judge(ours, measure(theirs), "the live model's recipe on the same data")
        verdict += f"; {more}"
    examples = material.with_extra(examples)
    bundle = recipe.fit(examples, params, progress).bundle
    metrics = {
        "error": ours,
        "baseline_error": baseline,
        "examples": len(examples),
        "held_out": len(held),
        "seen_until_us": int(examples.origin_us.max()) + family.reach_us(params),
        "verdict": verdict,
    }
    origin = _origin(recipe, material)
    return Candidate(
        bundle.with_manifest(metrics=metrics, simulated=data.farm.simulated, origin=origin), wins
    )


def _origin(recipe: Recipe, material: Material) -> Origin | None:
    before = recipe.start.manifest.origin if recipe.start else None
    if not (before or material.farms):
        return None
    here = material.own or bool(recipe.start and not recipe.start.manifest.borrowed)
    before = before or Origin()
    return Origin(farms=sorted({*before.farms, *material.farms}), upload=before.upload, learned_here=here)


def _as_asked_of(live: Model, data: FarmData, held: Examples, params: Params) -> Examples | None:
    """The held-out examples, with the live model's own inputs and labels. None unless it can answer them all."""
    if live.params == params:
        return held
    if live.manifest.outputs != live.family.outputs(params):
        return None
    try:
        theirs = training_examples(data, live.family, live.params)
    except NotEnoughDataError:
        return None
    their_keys, held_keys = (pair_key(part.subject_id, part.origin_us) for part in (theirs, held))
    return theirs[np.isin(their_keys, held_keys)] if np.isin(held_keys, their_keys).all() else None


def seen_until_us(manifest: Manifest) -> int:
    """A model has learned nothing about any moment of its farm from this one on."""
    return 0 if manifest.borrowed else manifest.metrics.get("seen_until_us", 0)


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
