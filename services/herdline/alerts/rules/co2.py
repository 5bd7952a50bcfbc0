"""Carbon dioxide, which builds up when a barn gets too little fresh air."""

from herdline.alerts.limits import Limit, gas
from herdline.alerts.rule import Knob

RULE = gas(
    Limit("co2", "co2_ppm", "CO2", " ppm", "high CO2"), "CO₂", Knob(2500, 600, 20_000, "ppm", {"pig": 3000})
)
