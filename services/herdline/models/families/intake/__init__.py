"""What an animal ate in a day, where nobody weighs its feed."""

from herdline.models.families.intake.spec import Intake

FAMILY = Intake()
