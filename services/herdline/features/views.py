"""The four views: which features Herdline publishes, for whom, on which grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid
from herdline.features.derived import DAILY_FACTS, FORMULAS
from herdline.features.life_features import LIFE_FEATURES
from herdline.features.measures import ANIMAL_KINDS, VISIT_KINDS, WEATHER_LEVELS, Reduce
from herdline.features.transforms import Feature
from herdline.features.transforms import Transform as T


@dataclass(frozen=True, eq=False)
class View:
    name: str
    subject: Subject
    grid: Grid
    kinds: tuple[Kind, ...]
    """The readings that it is made from."""
    features: tuple[Feature, ...]

    @cached_property
    def by_name(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    @cached_property
    def with_own_kinds(self) -> tuple[Kind, ...]:
        """`kinds`, and the values of a farm's own variables, which no model or alert rule reads."""
        return (*self.kinds, *(kind for kind in kinds.OWN_KINDS.values() if self.subject in kind.subjects))


Recipe = list[tuple[T, str]]


def _each(transforms: Iterable[T], *windows: str) -> Recipe:
    return [(transform, window) for transform in transforms for window in windows]


def _features(variables: Iterable[str], *recipes: Recipe) -> list[Feature]:
    terms = [(T.VALUE, ""), *(term for recipe in recipes for term in recipe)]
    return [Feature(variable, *term) for variable in variables for term in terms]


_STATISTICS = (T.MEAN, T.SD, T.MIN, T.MAX)

_ROLLING = _each(_STATISTICS, "3d", "5d", "7d") + _each([T.DELTA], "1d", "3d", "5d", "7d")
_LAGS = _each([T.LAG], "1d", "2d", "3d", "7d")
_SECOND = _each([T.DELTA2], "1d")
_POWERS = _each([T.SQUARED, T.CUBED], "")

_HOURLY = _each(_STATISTICS, "24h") + _each([T.MEAN], "6h") + _each([T.DELTA, T.LAG], "1h", "24h")
_WEEKLY = _each([T.MEAN, T.SD], "7d") + _each([T.DELTA], "1d")

_NUMBERS = {
    n.variable: n for kind in ANIMAL_KINDS for n in kind.numbers if n.reduce not in (None, Reduce.COVERAGE)
}
_VISITS = [f"{kind.name}_visits" for kind in VISIT_KINDS]
_COVERAGES = [f"{kind.name}_coverage" for kind in ANIMAL_KINDS if kind.counted]

ANIMAL_HOURLY = View(
    "animal_hourly",
    Subject.ANIMAL,
    Grid.HOUR,
    ANIMAL_KINDS,
    (
        *_features((name for name, number in _NUMBERS.items() if number.hourly), _HOURLY),
        *_features(name for name, number in _NUMBERS.items() if not number.hourly),
        *_features((*_VISITS, *_COVERAGES)),
    ),
)
ANIMAL_DAILY = View(
    "animal_daily",
    Subject.ANIMAL,
    Grid.DAY,
    ANIMAL_KINDS,
    (
        *_features(
            (name for name, number in _NUMBERS.items() if number.trends), _ROLLING, _SECOND, _LAGS, _POWERS
        ),
        *(Feature("weight_kg", transform, "120d") for transform in (T.LAST, T.AGE)),
        *_features((*(name for name, number in _NUMBERS.items() if not number.trends), *_VISITS), _WEEKLY),
        *_features(DAILY_FACTS[Subject.ANIMAL], _each([T.DELTA], "1d", "3d", "5d", "7d")),
        *_features((*_COVERAGES, *FORMULAS[Subject.ANIMAL], *LIFE_FEATURES)),
    ),
)

_BARN_KINDS = tuple(kind for kind in kinds.KINDS.values() if Subject.BARN in kind.subjects and kind.variables)
BARN_CLIMATE = View(
    "barn_climate",
    Subject.BARN,
    Grid.TEN_MINUTES,
    _BARN_KINDS,
    (
        *_features(
            (*(name for kind in _BARN_KINDS for name in kind.variables), "thi"),
            _each((*_STATISTICS, T.RANGE, T.LAST, T.DELTA, T.LAG), "1h"),
        ),
        *_features(("thi_category", "thi_high", "battery_pct")),
    ),
)
FARM_WEATHER = View(
    "farm_weather",
    Subject.FARM,
    Grid.DAY,
    (kinds.WEATHER,),
    (
        *_features(("temp_c",), _ROLLING, _SECOND, _LAGS),
        *_features(("rh_pct", "thi"), _ROLLING, _LAGS),
        *_features(("pressure_hpa", "wind_ms", "precip_mm", "radiation_wm2"), _ROLLING),
        *_features((f"{n}_{part}" for n in WEATHER_LEVELS for part in ("min", "max", "range")), _ROLLING),
        *_features(("thi_category", "thi_high", "temp_c_x_rh_pct", "temp_c_hot", "precip_any")),
        *_features(DAILY_FACTS[Subject.FARM]),
    ),
)

VIEWS = {view.name: view for view in (ANIMAL_HOURLY, ANIMAL_DAILY, BARN_CLIMATE, FARM_WEATHER)}


def view_named(name: str) -> View:
    if name not in VIEWS:
        raise InvalidError(f"{name!r} is not a view: choose from {', '.join(VIEWS)}")
    return VIEWS[name]
