"""Many sick animals in one barn."""

from functools import partial

from herdline.alerts.rule import Knob, Rule
from herdline.alerts.together import folded
from herdline.domain.alerts import AlertKind

RULE = Rule(
    "outbreak",
    "Outbreak",
    AlertKind.HEALTH,
    "`threshold` of a barn's animals show signs of their own. One alert for the barn stands for theirs.",
    partial(folded, name="outbreak"),
    Knob(25, 5, 100, "%"),
    urgent_at=1,
    folds=True,
)
