"""Each hourly indicator of an animal, 1 to 12 hours ahead."""

from herdline.models.families.animal_state.spec import AnimalState

FAMILY = AnimalState()
