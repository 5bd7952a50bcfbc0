"""Normal, mild or high, now and an hour ahead, from how far an animal's daily rhythm has moved."""

from herdline.models.families.stress.spec import Stress

FAMILY = Stress()
