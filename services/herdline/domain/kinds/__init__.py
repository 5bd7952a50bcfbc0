"""The kinds of reading: each module here declares one, as `KIND`.

Tables, validation, files, export, features and charts all follow the declaration. A kind needs a name below
only if some code treats it specially.
"""

import importlib
import pkgutil

from herdline.domain.errors import InvalidError
from herdline.domain.kind import PERIOD_S_MAX as PERIOD_S_MAX
from herdline.domain.kind import Kind as Kind

_DECLARED: dict[str, Kind] = {
    module.name: importlib.import_module(f"{__name__}.{module.name}").KIND
    for module in pkgutil.iter_modules(__path__)
}

ACCELERATION = _DECLARED["acceleration"]
ACTIVITY = _DECLARED["activity"]
ANIMALS = _DECLARED["animals"]
BATTERY = _DECLARED["battery"]
BUDGETS = _DECLARED["budgets"]
CLIMATE = _DECLARED["climate"]
EVENTS = _DECLARED["events"]
FEED = _DECLARED["feed"]
LABELS = _DECLARED["labels"]
MILK = _DECLARED["milk"]
WATER = _DECLARED["water"]
WEATHER = _DECLARED["weather"]
WEIGHTS = _DECLARED["weights"]

OWN_KINDS = {kind.subjects[0]: kind for kind in (_DECLARED["animal_values"], _DECLARED["barn_values"])}
"""By subject, the kinds that hold the values of a farm's own variables."""

MINUTES = tuple(name for name in BUDGETS.number_names if name.endswith("_min"))
"""The time budgets, which do not overlap. `lying_min` overlaps them, and so is not one."""
COUNTED = ACTIVITY.counted

_FIRST = (ACTIVITY, ACCELERATION, BUDGETS, LABELS, CLIMATE, WEIGHTS, WATER, FEED, MILK, WEATHER)
STORED = {kind.name: kind for kind in (*_FIRST, *_DECLARED.values())}
"""Every kind, in the order in which they are shown."""
KINDS = {name: kind for name, kind in STORED.items() if kind is not BUDGETS}
"""What users send."""


def kind_named(name: str) -> Kind:
    if name not in STORED:
        raise InvalidError(f"{name!r} is not a kind of reading: choose from {', '.join(KINDS)}")
    return STORED[name]
