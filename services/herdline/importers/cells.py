"""A table's cells as the typed columns of its kind, with a reason for each row or value that cannot be read."""

from datetime import tzinfo
from functools import cached_property

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.clocks import Clock
from herdline.importers.layout import Layout
from herdline.importers.moments import Moments
from herdline.importers.names import IsKnown, Names
from herdline.importers.numbers import MISSING, Numbers
from herdline.importers.options import Options
from herdline.importers.table import Parts, Table
from herdline.importers.table_files import unescaped

_NOT_A_TIME = pl.lit("is not a time; write it as 2026-03-31 14:00")
_NOT_A_DATE = pl.lit("is not a date; write it as 2026-03-31")
_NOT_DATA = r"(?i)^\s*(((grand |sub)?totals?|sum|average|mean)\s*:?|```)\s*$"
_CHARS_SHOWN = 60


class Cells:
    """Its tables have `reason` for a row that is lost, and `unread` for one that has lost only some values."""

    def __init__(
        self, table: Table, layout: Layout, options: Options, zone: tzinfo, is_known: IsKnown
    ) -> None:
        self._table, self._layout, self._options = table, layout, options
        self._numbers = Numbers(table, layout, options.decimal)
        self._moments = Moments(table, layout, options, zone)
        self._names = Names(table, layout, is_known)
        self.zone = self._moments.zone

    @cached_property
    def first(self) -> pl.DataFrame:
        self._moments.check_dates_are_given(self._data_rows(self._table.first))
        return self._typed(self._table.first, self._moments.clocks())

    @property
    def notes(self) -> list[str]:
        return [*self._moments.notes, *self._names.notes]

    @property
    def used_default_zone(self) -> bool:
        return self._moments.used_default_zone

    @property
    def dated(self) -> bool:
        """Whether the file writes its times with no time of day."""
        cells = self._moments.cells(self._data_rows(self._table.first))["time"]
        return cells.dtype == pl.Date or (cells.dtype == pl.String and not cells.str.contains(":").any())

    def parts(self) -> Parts:
        if self._table.is_small:
            yield self.first, 1
            return
        clocks = self._moments.clocks()
        for part, done in self._table.parts():
            yield self._typed(part, clocks), done

    def _typed(self, part: pl.DataFrame, clocks: dict[str, Clock]) -> pl.DataFrame:
        kind, part = self._layout.kind, self._data_rows(part)
        typed, reasons = self._names.read(self._texts(part))
        reasons, unread = ([part["reason"]] if "reason" in part else []) + reasons, []
        sources = typed.select(
            pl.col("row") * 0, *(name for name in (*kind.id_columns, "event", "variable") if name in typed)
        )
        for name, cells in self._moments.cells(part).items():
            if name in kind.dates:
                typed = typed.with_columns((dates := self._moments.dates(cells)).alias(name))
                unread += _reasons(name, _lost(cells, dates), _NOT_A_DATE)
            else:
                times_us, trouble = self._moments.times(cells, clocks[name], sources)
                typed = typed.with_columns(times_us.alias(f"{name}_us"))
                reasons += _reasons(name, _lost(cells, times_us), pl.coalesce(trouble, _NOT_A_TIME))
        for name, (values, lost) in self._numbers.read(part).items():
            if name == "period_s":
                values = values.fill_nan(-1).clip(-1, 1e9).round()
            elif (
                name not in kind.number_names
            ):  # A collar's unreadable battery level must not cost the sample.
                values, lost = values.set(lost.is_not_null(), float("nan")), lost.clear()
            typed = typed.with_columns(values.alias(name))
            (reasons if name == "period_s" else unread).extend(
                _reasons(name, lost, pl.lit("is not a number"))
            )
        nothing = pl.lit(None, pl.String)
        return typed.with_columns(
            reason=pl.coalesce(*reasons, nothing),
            unread=pl.concat_str(unread, separator="; ", ignore_nulls=True).replace("", None)
            if unread
            else nothing,
        )

    def _texts(self, part: pl.DataFrame) -> pl.DataFrame:
        kind = self._layout.kind
        texts = {name: pl.lit(given) for name, given in self._options.names.items()}
        for name, column in self._layout.among(*kind.id_columns, "eid", *kind.texts).items():
            if name not in kind.dates:
                text = _text(part[column.place])
                texts[name] = pl.lit(unescaped(text) if self._table.is_csv else text)
        return part.select("row").with_columns(**texts)

    def _data_rows(self, part: pl.DataFrame) -> pl.DataFrame:
        """Without the row of units, repeats of the headings, and totals."""
        other, times = pl.col("row") == self._layout.units_row, self._moments.columns
        texts = [column for column in self._layout.columns.values() if part[column.place].dtype == pl.String]
        if len(texts) > 1:
            other |= pl.all_horizontal(pl.col(c.place) == self._table.headings[int(c.place)] for c in texts)
        if part["0"].dtype == pl.String and part["0"].str.contains(_NOT_DATA).any():
            # With a time or any trait it is an animal that is called Sum.
            telling = [*times.values(), *self._layout.among(*set(self._layout.kind.texts) - {"eid"}).values()]
            told = (pl.col(c.place).cast(pl.String).str.contains(r"\S") for c in telling if c.place != "0")
            other |= pl.col("0").str.contains(_NOT_DATA) & ~pl.any_horizontal(pl.lit(False), *told).fill_null(
                False
            )
        part = part.filter(~other.fill_null(False))
        if (time := times.get("time")) and time in texts:
            again = part.filter(pl.col(time.place).is_in([h for h in self._table.headings if h.strip()]))
            if len(again):
                raise InvalidError(
                    f"row {again['row'][0]} starts a table with other headings: save each as a file"
                )
        return part


def _text(cells: pl.Series) -> pl.Series:
    if not cells.dtype.is_float():
        return cells.cast(pl.String)
    # Past this a float has dropped digits. In this form `clean_id` says so.
    exact = 2 ** (53 if cells.dtype == pl.Float64 else 24)
    rounded = cells.filter((cells.abs() > exact) & cells.is_finite()).unique()
    text = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    lost = cells.replace_strict(rounded, [f"{x:E}" for x in rounded], default=None, return_dtype=pl.String)
    return lost.fill_null(text)


def _lost(cells: pl.Series, values: pl.Series) -> pl.Series:
    """The cells that hold something but gave no value, and null for the others."""
    if values.null_count() == cells.null_count():
        return pl.Series(dtype=pl.String)
    text = cells.cast(pl.String).str.strip_chars()
    return text.set(values.is_not_null() | text.str.to_lowercase().is_in(MISSING), None)


def _reasons(name: str, cells: pl.Series, trouble: pl.Expr) -> list[pl.Series]:
    """A column of reasons, or none where every cell is null."""
    if cells.null_count() == len(cells):
        return []
    shown = cells.str.head(_CHARS_SHOWN).str.replace_all(r"[\x00-\x1f\x7f]", " ")
    return [pl.select(pl.format(f'{name} "{{}}" {{}}', pl.lit(shown), trouble)).to_series()]
