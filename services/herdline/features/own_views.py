"""A view as one farm has it: Herdline's features, and then those that the farm has declared."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.domain.own_values import DECLARED, own_variables, with_declared
from herdline.domain.time import DAY_US, HOUR_US, Grid
from herdline.features.measures import ANIMAL_KINDS, MEASURES, readings_of
from herdline.features.transforms import WINDOWLESS, Feature, Transform
from herdline.features.views import VIEWS, View

LOOKBACK_STEPS_MAX = 168
"""A week of hours. Every step that a feature reads is held in memory for the whole herd."""
_WINDOW = r"[1-9][0-9]{0,3}[hd]"
_FEATURE_ENDING = re.compile(rf"_(({'|'.join(Transform)})_{_WINDOW}|squared|cubed)$")
_RESERVED = {
    *("tenant", "farm", "subject", "window", "time_us", "step_start", "step_end", "event_timestamp"),
    *("row", "reason", "unread", "source_id", "arrived_us", "nan", "null"),
    *(name for view in VIEWS.values() for name in view.by_name),
    *(measure.name for measure in MEASURES),
    *map(readings_of, ANIMAL_KINDS),
}
"""Columns that stand beside variables in imports, exports and Feast, and Herdline's own variables."""


def own_features(settings: Mapping[str, Any], view: View) -> list[Feature]:
    stored = settings.get(DECLARED, {}).get("features", {}).get(view.name, ())
    return [Feature(variable, Transform(transform), window) for variable, transform, window in stored]


def with_features(settings: Mapping[str, Any], view: View, features: list[Feature]) -> dict[str, Any]:
    stored = [[feature.variable, feature.transform.value, feature.window] for feature in features]
    return with_declared(settings, "features", view.name, stored)


def farm_view(view: View, settings: Mapping[str, Any]) -> View:
    """Each declared variable is a feature by itself, in every view of its subject."""
    if DECLARED not in settings:
        return view
    own = (*map(Feature, own_variables(settings, view.subject)), *own_features(settings, view))
    return _extended(view, own) if own else view


@lru_cache(1024)
def _extended(view: View, own: tuple[Feature, ...]) -> View:
    return replace(view, features=(*view.features, *own))


def check_variable_name(name: str) -> None:
    if name in _RESERVED:
        raise InvalidError(f"{name} is one of Herdline's own names; choose another")
    if ending := _FEATURE_ENDING.search(name):
        raise InvalidError(
            f"{name} would read as a feature, since it ends in {ending[0]}; choose another name"
        )


def check_feature(feature: Feature, view: View) -> None:
    """`view` is the farm's own."""
    if not any(known.variable == feature.variable for known in view.features):
        raise InvalidError(
            f"{view.name} has no variable {feature.variable[:60]!r}: name one of its own, or declare it first"
        )
    if feature.transform in WINDOWLESS:
        if feature.window:
            raise InvalidError(f"{feature.transform} takes no window")
        return
    is_daily = view.grid is Grid.DAY
    if not re.fullmatch(_WINDOW, feature.window) or (is_daily and not feature.window.endswith("d")):
        example = "days, as in 14d" if is_daily else "hours or days, as in 12h or 1d"
        raise InvalidError(f"{feature.transform} in {view.name} needs a window of whole {example}")
    if feature.transform is Transform.SD and feature.steps(view.grid) < 2:
        raise InvalidError("sd needs a window of two steps or more")
    if max(feature.steps(view.grid), feature.lookback(view.grid)) > LOOKBACK_STEPS_MAX:
        most = LOOKBACK_STEPS_MAX * view.grid.value // (DAY_US if is_daily else HOUR_US)
        raise InvalidError(
            f"a window in {view.name} may be {most}{'d' if is_daily else 'h'} at most, and half that for delta2"
        )
