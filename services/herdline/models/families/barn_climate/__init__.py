"""A barn's temperature, humidity, gases and THI over the next two hours."""

from herdline.models.families.barn_climate.spec import BarnClimate

FAMILY = BarnClimate()
