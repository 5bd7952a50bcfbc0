"""A recipe and its simple rivals, on days after those that they learned from."""

from collections.abc import Callable

import numpy as np

from herdline.domain.predictions import Params
from herdline.models.examples import Examples
from herdline.models.model import Model
from herdline.training.recipe import Recipe


def later_errors(
    recipe: Recipe, examples: Examples, params: Params, fit: Callable[[Recipe, Examples], Model]
) -> dict[str, float]:
    """By architecture, the recipe's first. Empty where the family has no `later_folds`."""
    family = recipe.family
    if not (folds := family.later_folds(examples, params, recipe.seed)):
        return {}
    tested = sum((test for _, test in folds[1:]), folds[0][1])
    errors = {}
    for name in dict.fromkeys((recipe.architecture.name, *family.compared, family.baseline)):
        answers = [fit(recipe.with_architecture(name), learn).predict_all(test) for learn, test in folds]
        errors[name] = family.error(tested, np.concatenate(answers), params)
    return errors
