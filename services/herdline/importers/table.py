"""A file's cells under its own headings, whatever its format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from herdline.domain.errors import InvalidError

ROWS_PER_PART = 200_000
CELLS_PER_PART = 2_000_000
CHARS_PER_PART = 8_000_000
HEAD_ROWS = 100
"""The headings are looked for in this many rows."""
COLUMNS_MAX = 1000

Parts = Iterator[tuple[pl.DataFrame, float]]
"""Each with the share of the file then read. A part has `row`, a column for each heading, named by its
place from "0", and a `reason` if the format found rows unreadable."""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    read: Callable[[], Parts]
    """From the start, on each call."""
    above: Sequence[str] = ()
    """The lines above the headings."""
    decimal_point: bool = True
    """Whether `1.234` is a little over one unless the file shows otherwise."""
    is_csv: bool = False
    hides_percent_signs: bool = False
    """Whether a cell that is shown as 65% comes as 0.65."""
    uses_default_zone: bool = False
    """Whether a maker's times have already been put on the clock of the farm or of --timezone."""
    notes: Sequence[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not any(heading.strip() for heading in self.headings):
            raise InvalidError("the file is empty")
        if len(self.headings) > COLUMNS_MAX:
            raise InvalidError(f"a file may have {COLUMNS_MAX:,} columns at most")

    @cached_property
    def _opening(self) -> tuple[pl.DataFrame, float]:
        empty = text_part([], [], len(self.headings))
        return next(((part, done) for part, done in self.read() if len(part)), (empty, 1))

    @property
    def first(self) -> pl.DataFrame:
        return self._opening[0]

    @property
    def is_small(self) -> bool:
        """Whether the first part is the whole file."""
        return self._opening[1] == 1

    def parts(self) -> Parts:
        return iter([self._opening]) if self.is_small else self.read()


def rows_per_part(width: int) -> int:
    return min(ROWS_PER_PART, CELLS_PER_PART // max(width, 1))


def text_part(numbers: Sequence[int], rows: Sequence[Sequence[str | None]], width: int) -> pl.DataFrame:
    """Rows of any length as a part."""
    columns = {str(at): [row[at] if at < len(row) else None for row in rows] for at in range(width)}
    cells = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return without_blank_rows(cells.with_columns(row=pl.Series(numbers, dtype=pl.Int64)))


def without_blank_rows(part: pl.DataFrame) -> pl.DataFrame:
    cells = [name for name in part.columns if name != "row"]
    if part.select(pl.col(cells[0]).str.contains(r"\S").fill_null(False).all()).item():
        return part
    return part.filter(pl.any_horizontal(pl.col(cells).str.contains(r"\S")))


def numbered(**columns: pl.Expr) -> list[pl.Expr]:
    """These columns under the names of their places."""
    return [column.alias(str(at)) for at, column in enumerate(columns.values())]
