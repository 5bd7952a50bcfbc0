"""The battery of a device that an animal wears, reported by itself or with a block of acceleration."""

from herdline.domain.farm import Subject
from herdline.domain.kind import BATTERY_PCT, Kind
from herdline.domain.time import MINUTE_US

EVERY_US = 10 * MINUTE_US
"""Of the levels that come with acceleration, one is stored for each such time."""

KIND = Kind("battery", (Subject.ANIMAL,), (BATTERY_PCT,))
