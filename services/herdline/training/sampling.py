"""What training learns from on a large farm: a sample, so that its memory and time do not grow with the herd."""

from copy import copy
from dataclasses import replace

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.predictions import Params
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.models.examples import Examples
from herdline.models.family import Family
from herdline.models.step_family import StepFamily

ANIMALS_MAX = 1000
EXAMPLES_MAX = 200_000
"""Over twice as many as any default architecture fits on, so that enough are left once some are held out."""
_MATES = 50
"""Animals are drawn this many to a barn, so that the mean of those drawn is close to the barn's."""


def training_examples(data: FarmData, family: Family, params: Params) -> Examples:
    """`Family.examples`, or on a large farm some whole days of some animals. The same farm gives the same sample."""
    if not isinstance(family, StepFamily):
        return family.examples(data, params)
    if family.subject is Subject.ANIMAL and len(data.herd.names[Subject.ANIMAL].all()) > ANIMALS_MAX:
        data = data.on_demand()
        sources = data.reader.reporting(family.truth_kinds or family.anchor_kinds or family.view.kinds)
        reporting = data.herd.periods_of(sources)["subject_id"].unique().sort().to_numpy()
        reporting = reporting[reporting > 0]
        data.herd = _without(data.herd, _by_turns(data.herd, reporting)[ANIMALS_MAX:])
    return family.examples_from(data, params, *family.origins(data, params, EXAMPLES_MAX))


def _by_turns(herd: Herd, animals: Ints) -> Ints:
    """Shuffled, then `_MATES` from each barn in turn. An animal counts for the last barn that she was in."""
    random, barn_of = np.random.default_rng(0), np.full(len(herd.animals), NOBODY)
    last = herd.stays.sort("start_us").unique("animal_id", keep="last")
    barn_of[last["animal_id"].to_numpy()] = last["barn_id"].to_numpy()
    animals = random.permutation(animals)
    barn = random.permutation(len(herd.names[Subject.BARN]) + 1)[barn_of[animals]]
    order = np.argsort(barn, kind="stable")
    place_in_barn = np.arange(len(order)) - np.searchsorted(barn[order], barn[order])
    return animals[order][np.argsort(place_in_barn // _MATES, kind="stable")]


def _without(herd: Herd, animals: Ints) -> Herd:
    """The herd as if these animals had been deleted. The rest keep their numbers."""
    names = copy(herd.names[Subject.ANIMAL])
    names.exists = names.exists.copy()
    names.exists[animals] = False
    return replace(herd, names={**herd.names, Subject.ANIMAL: names})
