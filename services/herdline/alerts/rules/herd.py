"""A barn that strays as one. The rules for each variable find it, and read their share of the barn from here."""

from herdline.alerts.rule import Knob, Rule
from herdline.domain.alerts import AlertKind

RULE = Rule(
    "herd",
    "A barn's animals together",
    AlertKind.HEALTH,
    "`threshold` of a barn's animals feed, ruminate or drink less than usual, or are warmer.",
    lambda context: (),
    Knob(50, 10, 100, "%"),
)
