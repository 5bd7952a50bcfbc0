"""Ammonia, which harms the airways."""

from herdline.alerts.limits import Limit, gas
from herdline.alerts.rule import Knob

RULE = gas(Limit("nh3", "nh3_ppm", "Ammonia", " ppm", "high ammonia"), "Ammonia", Knob(20, 2, 200, "ppm"))
