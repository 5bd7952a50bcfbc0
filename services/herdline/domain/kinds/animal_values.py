"""Values of the variables that a farm has declared for its animals."""

from herdline.domain.farm import Subject
from herdline.domain.own_values import values_kind

KIND = values_kind(Subject.ANIMAL, has_period=True)
