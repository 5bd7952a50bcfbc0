"""Values of the variables that a farm has declared for its barns. Like climate, each is of one moment."""

from herdline.domain.farm import Subject
from herdline.domain.own_values import values_kind

KIND = values_kind(Subject.BARN, has_period=False)
