"""Any variable or feature of one kind of subject on one grid, as `[subject, step]` arrays."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, Grid, Ints, Steps
from herdline.features import transforms
from herdline.features.barn_means import Averaged, BarnMeans
from herdline.features.derived import DAILY_FACTS, FORMULAS, WEATHER
from herdline.features.life_features import life_facts
from herdline.features.life_index import LifeIndex
from herdline.features.measured import Measured, NumberReader
from herdline.features.measures import ANIMAL_KINDS, VISIT_KINDS, Floats, readings_of
from herdline.features.transforms import Feature
from herdline.features.views import View
from herdline.features.window_cache import WindowCache

_CELLS_AT_ONCE = 20_000


class Series:
    """Steps run from `start` to an exclusive `end`. NaN is a gap, as is any variable that the farm lacks."""

    def __init__(
        self,
        subject: Subject,
        grid: Grid,
        timezone: str,
        herd: Herd,
        columns: Collection[str],
        reader: NumberReader,
        weather: "Series | None",
        lives: Callable[[], LifeIndex],
        cache: type[WindowCache],
        view: View | None,
    ) -> None:
        self.subject, self.grid, self.steps = subject, grid, Steps(grid, timezone)
        self._herd, self._weather = herd, weather
        self._features = view.by_name if view else {}
        self._facts = DAILY_FACTS[subject] if grid is Grid.DAY else {}
        if (subject, grid) == (Subject.ANIMAL, Grid.DAY):
            self._facts = self._facts | life_facts(lives)
        self.measured = Measured(subject, self.steps, herd, columns, reader, cache)
        self.barn_means = BarnMeans(self.steps, herd, cache)
        self._recipes = lru_cache(64)(partial(_recipes, self._features, grid))

    def has(self, name: str) -> bool:
        """Whether the farm sends what this variable or feature is made from."""
        if name.startswith(WEATHER):
            return self._weather is not None and self._weather.has(name.removeprefix(WEATHER))
        variable = self._features[name].variable if name in self._features else name
        if formula := FORMULAS[self.subject].get(variable):
            return all(self.has(name) for name in formula.inputs)
        return variable in self.measured.channels or variable in self._facts

    @cached_property
    def feature_names(self) -> list[str]:
        """The view's features that this farm has."""
        return [name for name in self._features if self.has(name)]

    @cached_property
    def measured_names(self) -> list[str]:
        """The variables that come straight from this farm's readings."""
        return [name for name in self.measured.channels if name not in map(readings_of, ANIMAL_KINDS)]

    def get(self, name: str, ids: Ints, start: int, end: int) -> Floats:
        """`[subject, step]`"""
        return self.table([name], ids, start, end)[..., 0]

    def table(self, names: Sequence[str], ids: Ints, start: int, end: int) -> Floats:
        """`[subject, step, name]`"""
        table = np.empty((len(names), len(ids), end - start))
        for terms, lookback, variables, places in self._recipes(tuple(names)):
            # For a few subjects the cost is in the calls, so variables with the same features go together.
            at_once = 1 + _CELLS_AT_ONCE // (1 + len(ids) * (end - start + lookback))
            for some in (slice(first, first + at_once) for first in range(0, len(variables), at_once)):
                series = np.concatenate(
                    [self._variable(v, ids, start - lookback, end) for v in variables[some]]
                )
                for term, at in zip(terms, places[some].T, strict=True):
                    made = transforms.apply(term, self.grid, series, end - start)
                    table[at] = made.reshape(len(at), *table.shape[1:])
        return table.transpose(1, 2, 0)

    def any_known(self, names: Sequence[str], ids: Ints, start: int, end: int) -> np.ndarray:
        """`[subject, step]`: whether any of these has a value."""
        return np.asarray(~np.isnan(self.table(names, ids, start, end)).all(axis=2))

    def windows(self, names: Sequence[str], ids: Ints, origins: Ints, length: int) -> np.ndarray:
        """`[row, step, name]` as float32: for each row's subject, the `length` steps that end at its origin."""
        distinct, which = np.unique(ids, return_inverse=True)
        start, end = int(origins.min()) - length + 1, int(origins.max()) + 1
        values = np.ascontiguousarray(self.table(names, distinct, start, end), np.float32)
        return values[which[:, None], (origins - origins.min())[:, None] + np.arange(length)]

    def barns(self, ids: Ints, step: Ints) -> Ints:
        """Each animal's barn at each step, broadcast together; see `Herd.barn_of`."""
        return self._herd.barn_of(ids, self.steps.start_us(step))

    def barn_mean(self, variable: str, barns: Ints, start: int, end: int) -> Floats:
        """`[barn, step]`: the mean of a measured variable over each barn's animals."""
        values = partial(self._variable, variable)
        if self._visit_kind(variable):
            # Whether no visit is a zero depends on a day's readings of every kind.
            averaged = Averaged(variable, values, ANIMAL_KINDS, DAY_US // self.grid.value)
        else:
            averaged = Averaged(variable, values, self.measured.channels.get(variable, ()))
        return self.barn_means.get(averaged, barns, start, end)

    def changed(self, kind: Kind, ids: Ints, time_us: Ints) -> None:
        if len(ids):
            first, last = self.steps.at([time_us.min(), time_us.max()]).tolist()
            self.measured.changed(kind, ids, first, last + 1)
            self.barn_means.changed(kind, first, last + 1)

    def follow(self, herd: Herd, ids: Ints) -> None:
        """Go on with an edited herd, in which these subjects have other readings, stays or traits."""
        self.measured.follow(herd, ids)
        self.barn_means.follow(herd, ids)
        self._herd = herd

    def _variable(self, variable: str, ids: Ints, start: int, end: int) -> Floats:
        shape = (len(ids), end - start)
        if variable.startswith(WEATHER) and self._weather:
            farm = np.zeros(1, np.int64)
            return np.broadcast_to(self._weather.get(variable.removeprefix(WEATHER), farm, start, end), shape)
        if formula := FORMULAS[self.subject].get(variable):
            return formula.value(*self.table(formula.inputs, ids, start, end).transpose(2, 0, 1))
        if fact := self._facts.get(variable):
            return np.broadcast_to(fact(self._herd, self.steps, ids[:, None], np.arange(start, end)), shape)
        values = self.measured.get(variable, ids, start, end)
        if kind := self._visit_kind(variable):
            values[self._made_no_visit(kind, variable, ids, start, end)] = 0
        return values

    def _visit_kind(self, variable: str) -> Kind | None:
        """The kind that a variable comes from, if that is one of visits, as to a trough."""
        kind = next(iter(self.measured.channels.get(variable, ())), None)
        return kind if kind in VISIT_KINDS else None

    def _made_no_visit(self, kind: Kind, variable: str, ids: Ints, start: int, end: int) -> np.ndarray:
        """Where silence means zero: the tag was heard in the last day, and the barn's troughs were recording."""
        measured, day = self.measured, DAY_US // self.grid.value
        counted = [name for name in map(readings_of, ANIMAL_KINDS) if name in measured.channels]
        counts = sum(measured.stored(name, ids, start - day, end) for name in counted or [readings_of(kind)])
        heard, barn = np.cumsum(counts, axis=1, dtype=float), self.barns(ids[:, None], np.arange(start, end))
        silent = measured.stored(readings_of(kind), ids, start, end) == 0
        zero = silent & (heard[:, day:] > heard[:, :-day]) & (barn != NOBODY)

        def visits(ids: Ints, start: int, end: int) -> Floats:
            """How many each animal made, in the steps in which she has a value of this variable."""
            made = measured.stored(f"{kind.name}_visits", ids, start, end)
            return made + 0 * measured.stored(variable, ids, start, end)

        if zero.any():
            barns = np.flatnonzero(np.bincount(barn[zero]))
            means = self.barn_means.get(Averaged((variable, "visits"), visits, [kind]), barns, start, end)
            zero[zero] = means[np.searchsorted(barns, barn[zero]), np.nonzero(zero)[1]] > 0
        return zero


def _recipes(
    known: Mapping[str, Feature], grid: Grid, names: tuple[str, ...]
) -> list[tuple[tuple[Feature, ...], int, list[str], Ints]]:
    """Each set of transforms, how far back it reads, the variables that have it, and `[variable, transform]` places."""
    by_variable: dict[str, list[tuple[Feature, int]]] = defaultdict(list)
    for index, name in enumerate(names):
        feature = known.get(name) or Feature(name)
        by_variable[feature.variable].append((replace(feature, variable=""), index))
    alike: dict[tuple[Feature, ...], dict[str, list[int]]] = defaultdict(dict)
    for variable, wanted in by_variable.items():
        alike[tuple(term for term, _ in wanted)][variable] = [index for _, index in wanted]
    return [
        (terms, max(term.lookback(grid) for term in terms), list(own), np.array(list(own.values())))
        for terms, own in alike.items()
    ]
