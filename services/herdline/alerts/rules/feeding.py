"""An animal that is off her feed."""

from herdline.alerts.shortfall import too_little

RULE = too_little("feeding", "feeding_min")
