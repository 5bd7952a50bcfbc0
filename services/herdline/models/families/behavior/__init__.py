"""What an animal does each second, from its collar's acceleration."""

from herdline.models.families.behavior.spec import Behavior

FAMILY = Behavior()
