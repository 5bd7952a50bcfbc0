"""Searching for an architecture's settings."""

import math
from dataclasses import replace

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Params
from herdline.domain.progress import Progress, silent
from herdline.models.examples import Examples
from herdline.training.recipe import Recipe, enough


def tune(
    recipe: Recipe, examples: Examples, params: Params, trials: int, progress: Progress = silent
) -> Recipe:
    """The best of the recipe itself and `trials` others, on a part held out of these examples.

    Settings that the user changed stay as they are.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    family, architecture = recipe.family, recipe.architecture
    fixed = {name: value for name, value in recipe.hyper.items() if value != architecture.hyper[name]}
    if not architecture.search(optuna.create_study().ask()).keys() - fixed.keys():
        raise InvalidError(f"{architecture.name} has no settings left to tune")
    learn, check = map(enough, family.holdout(examples, params, recipe.seed))
    tried: list[tuple[float, Recipe]] = []

    def score(candidate: Recipe, trial: optuna.Trial | None = None) -> float:
        error = family.error(check, candidate.fit(learn, params, progress, trial).predict_all(check), params)
        if math.isfinite(error):
            tried.append((error, candidate))
        return error

    def objective(trial: optuna.Trial) -> float:
        progress("Tuning", trial.number, trials)
        return score(replace(recipe, hyper=recipe.hyper | architecture.search(trial) | fixed), trial)

    score(recipe)
    at_random = min(10, max(2, trials // 3))
    optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=recipe.seed, n_startup_trials=at_random),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=min(5, at_random), n_warmup_steps=2),
    ).optimize(objective, trials)
    progress("Tuning", trials, trials)
    return min(tried, key=lambda pair: pair[0], default=(0, recipe))[1]
