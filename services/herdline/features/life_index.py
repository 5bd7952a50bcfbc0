"""A farm's events with a meaning, indexed to answer "when did she last ...?" for many animals and times."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from herdline.domain.events import WITHHELD, WITHHOLDS, Event
from herdline.domain.herd import Herd
from herdline.domain.species import SPECIES, species_of
from herdline.domain.time import DAY_US, FOREVER_US, Grid, Ints, Steps, pair_key

_MALE = ["male", "m", "bull", "steer", "ox", "ram", "wether", "buck", "billy", "boar", "barrow"]
_WHOLE_BARN = [Event.TREATMENT.value, Event.DRY_OFF.value]
"""Logged for a barn, these count for each animal that was in it."""
_AS_CHANGE = (pl.col("subject_id", "time_us"), pl.col("meaning").cast(pl.String).alias("what"))


class Timeline:
    """The times at which one thing happened to each subject. Questions are arrays that broadcast together."""

    def __init__(self, rows: pl.DataFrame, value: pl.Expr | None = None) -> None:
        """`rows` has subject_id and time_us. `last` gives the time or, of rows in order, the highest `value` so far."""
        latest = pl.col("time_us") if value is None else value.cum_max().over("subject_id")
        rows = rows.select("subject_id", "time_us", latest=latest)
        keys = pair_key(rows["subject_id"].to_numpy(), rows["time_us"].to_numpy())
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._subject, self._latest = (
            np.append(0, rows[n].to_numpy()[order]) for n in ("subject_id", "latest")
        )

    def last(self, ids: Ints, time_us: ArrayLike) -> Ints:
        """At or before each time, or 0."""
        row = self._rows_until(ids, time_us)
        return np.where(self._subject[row] == ids, self._latest[row], 0)

    def count(self, ids: Ints, time_us: ArrayLike) -> Ints:
        return self._rows_until(ids, time_us) - self._rows_until(ids, 0)

    def _rows_until(self, ids: Ints, time_us: ArrayLike) -> Ints:
        return np.searchsorted(self._keys, pair_key(ids, np.maximum(time_us, 0)), "right")


class LifeIndex:
    """The herd's records and events as they stand. Arrays are `[animal]`, by id, with 0 for a time not given."""

    def __init__(self, herd: Herd, timezone: str, events: pl.DataFrame) -> None:
        self.herd, self.days = herd, Steps(Grid.DAY, timezone)
        self.species = species_of(herd)
        self.male = herd.animals["sex"].str.to_lowercase().is_in(_MALE).fill_null(False).to_numpy()
        self.born_us, self.recorded_due_us = self._dates_us("birth_date"), self._dates_us("due_date")
        self.recorded_parity = herd.animals["parity"].fill_null(-1).to_numpy()
        self.parity_us = herd.animals["parity_us"].fill_null(FOREVER_US).to_numpy()

        of_barns, own = events.filter("of_barn"), events.filter(~pl.col("of_barn"))
        shared = self._each_animal(of_barns.filter(pl.col("meaning").is_in(_WHOLE_BARN) | WITHHOLDS))
        # Twins, or one birth that two people logged, are one birth.
        births = self._spaced(own.filter(meaning=Event.CALVING.value), "fresh_days")
        self.counted_births = Timeline(self._spaced(births, "gestation_days", 0.5))
        """Of two that are impossibly close, one is a mistake: the later gives her stage, and parity counts one."""
        self.events = own = pl.concat([own.remove(meaning=Event.CALVING.value), births, shared])
        """Every event that counts for an animal, with her id as subject_id."""
        self._barn_regroupings = of_barns.filter(meaning=Event.REGROUPING.value)
        self.of = {event: Timeline(own.filter(meaning=event.value)) for event in Event}
        checks = own.filter(meaning=Event.PREGNANCY_CHECK.value)
        self.found_pregnant = Timeline(checks.filter("found_pregnant"))
        self.found_open = Timeline(checks.filter(~pl.col("found_pregnant")))
        self.milk_withheld, self.meat_withheld = (self._withheld_until(name) for name in WITHHELD)

        routine = [Event.CALVING.value, Event.DRY_OFF.value, Event.REGROUPING.value]
        logged = own.filter(pl.col("meaning").is_in(routine)).select(_AS_CHANGE)
        self._own_changes = pl.concat([logged, _moves(herd)])
        self._changed, self._barn_changed = Timeline(self._own_changes), Timeline(self._barn_regroupings)
        times = (events["time_us"], herd.stays["start_us"], herd.stays["end_us"])
        self.moments_us = np.unique(np.concatenate([column.to_numpy() for column in times]))
        """Between two of these, and within one day, nobody's life changes."""

    def by_species(self, trait: str, ids: Ints) -> Ints:
        return np.array([getattr(species, trait) for species in SPECIES])[self.species[ids]]

    def changed_us(self, ids: Ints, time_us: Ints) -> Ints:
        """When her routine was last changed, or 0."""
        barn = self.herd.barn_of(ids, time_us).clip(0)
        regrouped_us = self._barn_changed.last(barn, time_us)
        was_there = self.herd.barn_of(ids, regrouped_us) == barn
        return np.maximum(self._changed.last(ids, time_us), regrouped_us * was_there)

    def changes(self, start_us: int, end_us: int) -> pl.DataFrame:
        within = pl.col("time_us").is_between(start_us, end_us, closed="left")
        regrouped = self._each_animal(self._barn_regroupings.filter(within))
        both = [self._own_changes.filter(within), regrouped.select(_AS_CHANGE)]
        return pl.concat(both).rename({"subject_id": "animal_id"}).unique().sort(pl.all())

    def _dates_us(self, trait: str) -> Ints:
        days = self.herd.animals[trait].str.to_date("%F", strict=False).to_physical()
        given, time_us = days.is_not_null().to_numpy(), np.zeros(len(days), np.int64)
        time_us[given] = self.days.start_us(days.drop_nulls().to_numpy())
        return time_us

    def _each_animal(self, of_barns: pl.DataFrame) -> pl.DataFrame:
        """Barns' events, once for each animal that was in the barn."""
        rows = of_barns.join(self.herd.stays, left_on="subject_id", right_on="barn_id")
        rows = rows.filter(pl.col("time_us").is_between("start_us", "end_us", closed="left"))
        return rows.with_columns(subject_id="animal_id").select(of_barns.columns)

    def _spaced(self, births: pl.DataFrame, trait: str, share: float = 1) -> pl.DataFrame:
        """Without those that follow her last one within a share of so many days of her species."""
        births = births.sort("subject_id", "time_us")
        gap_us = pl.Series(self.by_species(trait, births["subject_id"].to_numpy()) * share * DAY_US)
        return births.remove((pl.col("subject_id").diff() == 0) & (pl.col("time_us").diff() < gap_us))

    def _withheld_until(self, column: str) -> Timeline:
        """Withholding ends at a midnight, never early: a treatment with only a date may have been given late."""
        rows = self.events.filter(pl.col(column) > 0)
        time_us, days = rows["time_us"].to_numpy(), np.ceil(rows[column].to_numpy()).astype(np.int64)
        # The two differ when the clocks change in between.
        last_day = np.maximum(self.days.at(time_us) + days, self.days.at(time_us + days * DAY_US))
        return Timeline(
            rows.with_columns(until_us=self.days.start_us(last_day + 1)).sort("time_us"), pl.col("until_us")
        )


def _moves(herd: Herd) -> pl.DataFrame:
    """Stays that begin in another barn or production system, or after time away. A first stay is no move."""
    barn, system = pl.col("barn_id"), pl.col("production_system")
    placed = herd.stays.filter((barn > 0) | system.is_not_null()).sort("animal_id", "start_us")
    returned = pl.col("start_us") > pl.col("end_us").shift()
    moved = (barn.diff() != 0) | system.ne_missing(system.shift()) | returned
    return placed.filter(pl.col("animal_id").diff() == 0, moved).select(
        subject_id="animal_id", time_us="start_us", what=pl.lit("move")
    )
