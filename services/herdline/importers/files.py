"""A file as rows of one kind of reading, a part at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.own_values import OwnVariable
from herdline.domain.time import DAY_US, SECOND_US
from herdline.importers import formats, import_checks, own_columns, vendors
from herdline.importers.cells import Cells
from herdline.importers.headings import Vocabulary
from herdline.importers.layout import lay_out
from herdline.importers.names import IsKnown
from herdline.importers.options import Options
from herdline.importers.periods import StoredPeriod, find_period_s, spell
from herdline.importers.table import ROWS_PER_PART, Parts, Table
from herdline.importers.vendors import gt3x
from herdline.importers.zones import zone_named


@dataclass
class _Tally:
    what: str
    count: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, rows: pl.Series) -> None:
        self.count += len(rows)
        self.first += rows.head(5 - len(self.first)).to_list()

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.first)) + (", ..." if self.count > len(self.first) else "")
        return f"{self.what}: {self.count:,} ({'rows' if self.count > 1 else 'row'} {listed})"


def open_table(path: Path, options: Options, vocabulary: Vocabulary, timezone: str) -> Table:
    zone = zone_named(options.timezone or timezone)
    if path.suffix.lower() == ".gt3x":
        return gt3x.open_table(path, zone if options.timezone else None)
    return vendors.translated(formats.open_table(path, options, vocabulary), zone, options.dates)


class File:
    """Opening one settles what its columns mean, or raises an `InvalidError` that names the option to set."""

    def __init__(
        self,
        path: Path,
        options: Options,
        timezone: str,
        stored: StoredPeriod,
        is_known: IsKnown,
        variables: Mapping[str, OwnVariable] | None = None,
    ) -> None:
        zone, vocabulary = (
            zone_named(options.timezone or timezone),
            Vocabulary(options.map, options.columns, variables),
        )
        self._timezone_is_given = bool(options.timezone)
        self.table = open_table(path, options, vocabulary, timezone)
        self._notes = [*self.table.notes, *vocabulary.unused(self.table.headings)]
        try:
            self.layout = lay_out(self.table, vocabulary, options)
        except InvalidError as error:
            # The cause may be the sheet that was read, or a --map with a slip in it.
            raise InvalidError(str(error) + "".join(f" ({note})" for note in self._notes)) from None
        self.kind, self._variables = kinds.STORED[self.layout.kind.name], vocabulary.variables
        self._cells = Cells(self.table, self.layout, options, zone, is_known)
        self._notes += self.layout.notes
        self._empty = _Tally("rows with no value, skipped")
        self._replaced = _Tally("rows replaced by a later one of the same source and time")
        self._period_s = options.period_s
        guessed = self.kind.has_period and self._period_s is None and not self._gives_periods()
        self._levels_are_moments = False
        if guessed and len(self._cells.first):
            is_own, dated = self.kind in kinds.OWN_KINDS.values(), self._cells.dated
            # The stored values may be of other variables, and so tell nothing.
            self._period_s = find_period_s(
                self.kind, self._sample(), self._cells.zone, dated, (lambda *_: None) if is_own else stored
            )
            self._levels_are_moments = bool(is_own and self._period_s and not dated)
            each = f"covers {spell(self._period_s)}" if self._period_s else "is a single visit or moment"
            each += " for amounts, and is a moment for levels" * self._levels_are_moments
            self._notes.append(f"took it that each row {each}; --period can change that")
        self._notes += import_checks.spellings(self.kind, self._cells.first)
        import_checks.check_units(self.layout, self._cells.first, self.table.hides_percent_signs)
        import_checks.check_daily_units(self.layout, self._cells.first, self._period_s)
        import_checks.check_left_out(self.layout, self._cells.first, self.table.first, self._period_s)
        import_checks.check_clashes(
            self.layout, self._cells.first, guessed and self._period_s == DAY_US // SECOND_US
        )
        if self.kind is kinds.ACCELERATION:
            import_checks.check_rate(self._cells.first)

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out, in the parts read so far."""
        tallies = (str(tally) for tally in (self._empty, self._replaced) if tally.count)
        return [*self._notes, *self._cells.notes, *tallies]

    @property
    def used_farm_clock(self) -> bool:
        """Whether any time read so far would be another moment if the farm had another time zone."""
        return self._cells.used_default_zone and not self._timezone_is_given

    def parts(self) -> Parts:
        """Tables for `domain.validation.admit`, each with the share of the file then read."""
        for rows, done in self._cells.parts():
            if self._period_s is not None:
                rows = rows.with_columns(period_s=self._period_s)
            if not (laid_out := self.layout.kind).texts or self.kind is kinds.ACCELERATION:
                values = (
                    name for name in (*laid_out.number_names, *kinds.BATTERY.number_names) if name in rows
                )
                is_empty = rows.select(
                    pl.all_horizontal(pl.col("reason", "unread", *values).is_null())
                ).to_series()
                self._empty.add(rows["row"].filter(is_empty))
                rows = rows.filter(~is_empty)
            if self.kind is not kinds.ACCELERATION:
                self._replaced.add(import_checks.clashes(laid_out, rows))
            if laid_out is not self.kind:
                rows = own_columns.one_value_each(laid_out, rows)
            if self._levels_are_moments:
                rows = own_columns.levels_as_moments(rows, self._variables)
            yield rows, done

    def _gives_periods(self) -> bool:
        first = self._cells.first
        return "period_s" in first and (first["period_s"].is_not_null().any() or not self.table.is_small)

    def _sample(self) -> pl.DataFrame:
        """Rows that show the file's spacing: the first, or in a large unsorted file all of a few sources'."""
        first = self._cells.first
        ids = [name for name in self.kind.id_columns if name in first]
        if self.table.is_small or not ids:
            return first
        steps = first.select(pl.col("time_us").diff().over(ids).sign().drop_nulls()).to_series()
        if len(steps) > len(first) / 2 and abs(steps.to_numpy().mean()) > 0.9:
            return first
        some, found = first.select(ids).unique(maintain_order=True).head(20), first.clear()
        for rows, _ in self._cells.parts():
            found = pl.concat([found, rows.join(some, on=ids, how="semi", nulls_equal=True)])
            if len(found) > 5 * ROWS_PER_PART:
                break
        return found
