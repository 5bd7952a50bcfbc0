"""A table's cells as the typed columns of its kind, with a reason for each row that cannot be read."""

from collections.abc import Iterator
from datetime import UTC, tzinfo
from functools import cached_property

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers import units
from herdline.importers.clocks import Clock
from herdline.importers.dates import find_order
from herdline.importers.layout import Layout
from herdline.importers.numbers import MISSING, Numbers
from herdline.importers.options import Options
from herdline.importers.table import Parts, Table
from herdline.importers.table_files import unescaped
from herdline.importers.times import date_texts, read_times, with_date

_NOT_A_TIME = "is not a time; write it as 2026-03-31 14:00"
_NOT_DATA = r"(?i)^\s*(((grand |sub)?totals?|sum|average|mean)\s*:?|```)\s*$"
_CHARS_SHOWN = 60
_DATES = ("birth_date", "due_date")


class Cells:
    def __init__(self, table: Table, layout: Layout, options: Options, zone: tzinfo) -> None:
        self._table, self._layout, self._options = table, layout, options
        self._numbers = Numbers(table, layout, options.decimal)
        self._times = layout.among("time", *layout.kind.times, *_DATES)
        if "time" not in layout.columns and "date" in layout.columns:
            self._times["time"] = layout.columns["date"]
        stated = (column.meaning.unit for column in layout.columns.values())
        self.zone = UTC if units.UTC in stated else zone

    @cached_property
    def first(self) -> pl.DataFrame:
        return self._typed(self._table.first, self._clocks())

    @property
    def dated(self) -> bool:
        """Whether the file writes its times with no time of day."""
        cells = self._time_cells(self._data_rows(self._table.first))["time"]
        return cells.dtype == pl.Date or (cells.dtype == pl.String and not cells.str.contains(":").any())

    def parts(self) -> Parts:
        if self._table.is_small:
            yield self.first, 1
            return
        clocks = self._clocks()
        for part, done in self._table.parts():
            yield self._typed(part, clocks), done

    def _clocks(self) -> dict[str, Clock]:
        return {name: Clock(self.zone, self._options.repeated_hour) for name in self._times}

    def _typed(self, part: pl.DataFrame, clocks: dict[str, Clock]) -> pl.DataFrame:
        kind, part = self._layout.kind, self._data_rows(part)
        typed = part.select("row").with_columns(
            **{n: pl.lit(name) for n, name in self._options.names.items()}
        )
        reasons = [part["reason"]] if "reason" in part else []
        for name, column in self._layout.among(*kind.id_columns, *kind.texts).items():
            if name not in self._times:
                text = _text(part[column.place])
                typed = typed.with_columns((unescaped(text) if self._table.is_csv else text).alias(name))
        sources = typed.select(
            pl.col("row") * 0, *(name for name in (*kind.id_columns, "event") if name in typed)
        )
        for name, cells in self._time_cells(part).items():
            times = read_times(cells, lambda: self._date_order)
            if name in _DATES:
                value, trouble = times["wall_us"].cast(pl.Datetime("us")).dt.to_string("%F"), None
            else:
                value, trouble = clocks[name].moments(times, sources)
            typed = typed.with_columns(value.alias(name if name in _DATES else f"{name}_us"))
            if value.null_count() > cells.null_count():
                text = cells.cast(pl.String).str.strip_chars()
                unread = text.set(value.is_not_null() | text.str.to_lowercase().is_in(MISSING), None)
                reasons.append(_reason(name, unread, pl.coalesce(trouble, pl.lit(_NOT_A_TIME))))
        for name, (values, unread) in self._numbers.read(part).items():
            if name == "period_s":
                values = values.fill_nan(-1).clip(-1, 1e9).round()
            typed = typed.with_columns(values.alias(name))
            if unread.null_count() < len(unread):
                reasons.append(_reason(name, unread, pl.lit("is not a number")))
        return typed.with_columns(reason=pl.coalesce(*reasons, pl.lit(None, pl.String)))

    def _data_rows(self, part: pl.DataFrame) -> pl.DataFrame:
        """Without the row of units, repeats of the headings, and totals."""
        other = pl.col("row") == self._layout.units_row
        texts = [column for column in self._layout.columns.values() if part[column.place].dtype == pl.String]
        if len(texts) > 1:
            other |= pl.all_horizontal(pl.col(c.place) == self._table.headings[int(c.place)] for c in texts)
        if part["0"].dtype == pl.String and part["0"].str.contains(_NOT_DATA).any():
            # With a time or any trait it is an animal that is called Sum.
            telling = [
                *self._times.values(),
                *self._layout.among(*set(self._layout.kind.texts) - {"eid"}).values(),
            ]
            told = (pl.col(c.place).cast(pl.String).str.contains(r"\S") for c in telling if c.place != "0")
            other |= pl.col("0").str.contains(_NOT_DATA) & ~pl.any_horizontal(pl.lit(False), *told).fill_null(
                False
            )
        part = part.filter(~other.fill_null(False))
        if (time := self._times.get("time")) and time in texts:
            again = part.filter(pl.col(time.place).is_in([h for h in self._table.headings if h.strip()]))
            if len(again):
                raise InvalidError(
                    f"row {again['row'][0]} starts a table with other headings: save each as a file"
                )
        return part

    def _time_cells(self, part: pl.DataFrame) -> dict[str, pl.Series]:
        date, cells = self._layout.columns.get("date"), {}
        for name, column in self._times.items():
            cells[name] = part[column.place]
            if (
                date
                and date is not column
                and name in ("time", "end")
                and not cells[name].dtype.is_temporal()
            ):
                cells[name] = part.select(with_date(pl.col(date.place), pl.col(column.place))).to_series()
        return cells

    @cached_property
    def _date_order(self) -> str:
        def dates(part: pl.DataFrame) -> Iterator[tuple[int, str]]:
            for cells in self._time_cells(part).values():
                yield from date_texts(part["row"], cells)

        return self._options.dates or find_order(dates(part) for part, _ in self._table.parts())


def _text(cells: pl.Series) -> pl.Series:
    if not cells.dtype.is_float():
        return cells.cast(pl.String)
    # Past this a float has dropped digits. In this form `clean_id` says so.
    exact = 2 ** (53 if cells.dtype == pl.Float64 else 24)
    rounded = cells.filter((cells.abs() > exact) & cells.is_finite()).unique()
    text = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    lost = cells.replace_strict(rounded, [f"{x:E}" for x in rounded], default=None, return_dtype=pl.String)
    return lost.fill_null(text)


def _reason(name: str, cells: pl.Series, trouble: pl.Expr) -> pl.Series:
    shown = cells.str.head(_CHARS_SHOWN).str.replace_all(r"[\x00-\x1f\x7f]", " ")
    return pl.select(pl.format(f'{name} "{{}}" {{}}', pl.lit(shown), trouble)).to_series()
