"""The battery of a device that an animal wears, reported by itself or with a block of acceleration."""

from herdline.domain.farm import Subject
from herdline.domain.kind import (
    BATTERY_PCT,
    Kind,
)

KIND = Kind("battery", (Subject.ANIMAL,), (BATTERY_PCT,))
