"""What a training learns from: a farm's own examples, and those of other farms of its tenant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Params
from herdline.features.farm_data import FarmData
from herdline.models.examples import Examples, pooled
from herdline.training.recipe import Recipe, enough
from herdline.training.sampling import EXAMPLES_MAX, training_examples

_IDS_A_FARM = 2**21


@dataclass(frozen=True)
class Material:
    params: Params
    examples: Examples
    """What a model is checked on, and so the farm's own wherever it has enough to hold some out."""
    extra: Examples | None = None
    """Other farms' examples, which are only learned from."""
    farms: Sequence[str] = ()
    """The other farms that took part."""
    own: bool = True
    """Whether the farm itself had any example."""

    def with_extra(self, examples: Examples) -> Examples:
        return examples + self.extra if self.extra else examples


def gather(data: FarmData, others: Sequence[FarmData], recipe: Recipe) -> Material:
    """The question is the farm's own, or the first other's if it has none. Every farm's labels count."""
    family = recipe.family
    if not others:
        params = recipe.params(data)
        return Material(params, enough(training_examples(data, family, params)))
    try:
        params = recipe.params(data)
    except NotEnoughDataError:
        params = recipe.params(others[0])
    for farm in (data, *others):
        params = family.widened(params, farm)
    parts = [_examples(farm, recipe, params).sample(EXAMPLES_MAX // len(others), 0) for farm in others]
    try:
        own = _examples(data, recipe, params)
    except NotEnoughDataError:
        own = parts[0][:0]
    # Each farm numbers its animals from 1, and two that share a number must not be held out as one.
    every = pooled(
        [replace(part, subject_id=part.subject_id + n * _IDS_A_FARM) for n, part in enumerate([own, *parts])]
    )
    names = [farm.farm.name for farm in others]
    try:
        for part in family.holdout(enough(own), params, recipe.seed):
            enough(part)
    except NotEnoughDataError:
        return Material(params, every, None, names, own=bool(len(own)))
    return Material(params, every[: len(own)], every[len(own) :], names)


def _examples(data: FarmData, recipe: Recipe, params: Params) -> Examples:
    try:
        return enough(training_examples(data, recipe.family, params))
    except NotEnoughDataError as error:
        raise NotEnoughDataError(f"farm {data.farm.name!r} has nothing to learn from: {error}") from None
