"""Many faulty tags in one barn, as when a receiver has lost its power."""

from functools import partial

from herdline.alerts.rule import Knob, Rule
from herdline.alerts.together import folded
from herdline.domain.alerts import AlertKind

RULE = Rule(
    "outage",
    "Many tags at once",
    AlertKind.SENSOR,
    "`threshold` of a barn's tags are silent, stuck or low on battery. One alert for the barn stands for theirs.",
    partial(folded, name="outage"),
    Knob(25, 5, 100, "%"),
    folds=True,
)
