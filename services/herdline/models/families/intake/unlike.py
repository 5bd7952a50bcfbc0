"""Animals that a model from another farm knows nothing about.

A model holds its inputs within what it learned from, so one trained on bulls would give a lamb a small bull's intake.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.models.families.intake.architectures import CATTLE
from herdline.models.families.intake.inputs import token

_WEIGHT_MARGIN = 1.5


def reasons(inputs: Inputs, config: Params) -> NDArray[Any]:
    """For each row, how the animal differs from all that the model learned from; else an empty text."""
    found = np.full(len(inputs["days"]), "", object)
    if "weights_kg" in config:
        (lightest, heaviest), weight = config["weights_kg"], inputs["days"][:, -1, 0]
        found[(weight < lightest / _WEIGHT_MARGIN) | (weight > heaviest * _WEIGHT_MARGIN)] = (
            f"the model came from elsewhere, and learned from animals of {lightest:.0f} to {heaviest:.0f} kg"
        )
    if learned := config.get("traits", [[]])[0]:
        species = inputs["traits"][:, 0]
        other = (species > 0) & ~np.isin(_one_name(species), _one_name(np.array(learned)))
        found[other] = "the model came from elsewhere, and learned from another species"
    return found


def _one_name(species: Ints) -> Ints:
    return np.where(np.isin(species, list(map(token, CATTLE))), token("cattle"), species)
