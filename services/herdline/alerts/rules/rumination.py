"""A fall in rumination, the earliest sign of most illnesses in ruminants."""

from herdline.alerts.shortfall import too_little

RULE = too_little("rumination", "rumination_min")
