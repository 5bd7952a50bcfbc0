"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.kind import BATTERY_PCT
from herdline.domain.kinds import PERIOD_S_MAX
from herdline.importers.headings import Column
from herdline.importers.layout import Layout
from herdline.importers.table import Table
from herdline.importers.units import Unit, key, units_of

MISSING = ("", "na", "n/a", "#n/a", "null", "none", "-", "--", "–", "—", ".")
_EITHER_WAY = r"^[+−-]?[1-9]\d{0,2}[.,]\d{3}(\s*[^\d\s.,eE].*)?$"
_OTHER = {".": ",", ",": "."}
_SPELLED = re.compile(
    r"(?P<sign>[+-]?)(?P<whole>[1-9]\d{0,2}(?P<group>[.,' \u2019])\d{3}(?:(?P=group)\d{3})*|\d*)"
    r"(?:(?!(?P=group))[.,](?P<part>\d+))? ?(?P<unit>[^\d.,+-].*)?"
)
_OWN = Unit("")


class Numbers:
    def __init__(self, table: Table, layout: Layout, decimal: str) -> None:
        self._table, self._decimal = table, decimal
        numbers = (*layout.kind.numbers, BATTERY_PCT)
        self._high = {number.name: number.high for number in numbers} | {"period_s": PERIOD_S_MAX}
        self._columns = layout.among(*self._high)

    def read(self, part: pl.DataFrame) -> Mapping[str, tuple[pl.Series, pl.Series]]:
        """Each column's values in its own unit, and the cells that could not be read (else null)."""
        cells = [part[column.place] for column in self._columns.values()]
        commas = any(c.str.contains(",", literal=True).any() for c in cells if c.dtype == pl.String)
        plain = self._decimal == "point" or (self._table.decimal_point and not self._decimal)
        return {
            name: self._column(name, column, part[column.place], plain and not commas)
            for name, column in self._columns.items()
        }

    def _column(
        self, name: str, column: Column, cells: pl.Series, plain: bool
    ) -> tuple[pl.Series, pl.Series]:
        unit, fine = column.meaning.unit or _OWN, cells.clear(len(cells)).cast(pl.String)
        if (cells.dtype.is_integer() or cells.dtype == pl.Float64) and not unit.is_clock_face:
            return _converted(cells.cast(pl.Float64), unit), fine
        # By way of text, a 32-bit 17.7 stays 17.7.
        text = given = cells.cast(pl.String).str.strip_chars()
        if not plain and cells.dtype == pl.String:
            if (unclear := text.str.contains(_EITHER_WAY)).any():
                text = text.str.replace(_OTHER[self._mark], "", literal=True).zip_with(unclear, text)
            values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        else:
            values = text.cast(pl.Float64, strict=False)
        # Under h:mm a plain number may be hours, minutes or a spreadsheet's part of a day.
        values = _converted(values.set(values.ne_missing(0), None) if unit.is_clock_face else values, unit)
        if values.null_count() == text.null_count():
            return values, fine
        odd = values.is_null() & ~text.str.to_lowercase().is_in(MISSING).fill_null(True)
        spelled = {cell: _spelled(cell, name, unit) for cell in text.filter(odd).unique()}
        if spelled:
            values = values.fill_null(text.replace_strict(spelled, default=None, return_dtype=pl.Float64))
        return values, given.zip_with(odd & values.is_null(), fine)

    @cached_property
    def _mark(self) -> str:
        """The decimal mark, by the numbers that can be read only one way."""
        if self._decimal:
            return "." if self._decimal == "point" else ","
        shown: set[str] = set()
        unclear: dict[str, tuple[int, str, str]] = {}
        too_large = True
        for part, _ in self._table.parts():
            for name, column in self._columns.items():
                text = part[column.place].cast(pl.String).str.strip_chars()
                either = text.str.contains(_EITHER_WAY)
                clear = text.filter(~either).str.extract(r"^[+−-]?[\d.,'\u2019\s]*([.,])\d+(?:[^\d.,].*)?$")
                shown |= set(clear.drop_nulls().unique())
                for row, cell in zip(part["row"].filter(either)[:100], text.filter(either), strict=False):
                    unclear.setdefault("," if "," in cell[:5] else ".", (row, column.heading, cell))
                    thousands = float(re.sub(r"\D", "", re.split(r"[^\d.,+−-]", cell)[0]))
                    too_large &= thousands * (column.meaning.unit or _OWN).scale > self._high[name]
            if shown and unclear:
                break
        if len(shown) == 1:
            return shown.pop()
        if too_large and len(unclear) == 1 and ("." in unclear or not self._table.decimal_point):
            return next(iter(unclear))
        row, heading, cell = min(unclear.values())
        raise InvalidError(
            f'row {row}: {heading} "{cell}" may have a decimal mark or a thousands mark, and no other number'
            " settles it: add --decimal point or --decimal comma"
        )


def _converted(values: pl.Series, unit: Unit) -> pl.Series:
    return (values * unit.scale + unit.shift).round(6) if unit.converts else values


def _spelled(cell: str, column: str, unit: Unit) -> float | None:
    """A number with thousands marks or a unit, or a duration."""
    text = unicodedata.normalize("NFKC", cell.replace("º", "°")).replace("−", "-")
    if "s" in units_of(column) and (seconds := _duration_s(text, unit)) is not None:
        return round(seconds * units_of(column)["s"].scale, 6)
    # With one mark and no other, what is left by now is a decimal mark.
    text = re.sub(r"^([+-]?\d+)[.,](\d{3})(?![\d.,])", r"\1.\g<2>0", text)
    found = _SPELLED.fullmatch(text)
    if not found or not (found["whole"] or found["part"]):
        return None
    if key(found["unit"]) not in units_of(column) if found["unit"] else unit.is_clock_face:
        return None
    unit = units_of(column)[key(found["unit"])] if found["unit"] else unit
    whole = re.sub(r"\D", "", found["whole"])
    value = float(f"{found['sign']}0{whole}.{found['part'] or 0}")
    return round(value * unit.scale + unit.shift, 6) if unit.converts else value


def _duration_s(text: str, unit: Unit) -> float | None:
    """From 0:05:13, 5:13.5 or 8h 30m. Only its column's unit tells whether 8:30 is hours or minutes."""
    if found := re.fullmatch(r"(?i)(\d+) ?h(?:rs?)? ?([0-5]?\d) ?(?:m|mins?)?", text):
        return int(found[1]) * 3600 + int(found[2]) * 60
    if not (found := re.fullmatch(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?", text)):
        return None
    whole, part = int(found[1]) * 60 + int(found[2]), float(f"0.{(found[4] or '.0')[1:]}")
    if found[3]:
        return whole * 60 + int(found[3]) + part
    if found[4] or unit.name == "m:ss":
        return whole + part
    return whole * 60 if unit.name in ("h", "h:mm") else None
