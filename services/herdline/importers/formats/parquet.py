"""Parquet, whose numbers and times keep their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.table import Parts, Table, rows_per_part

_TICKS_PER_DAY = {"day": 1, "ms": 86_400_000, "us": 86_400_000_000, "ns": 86_400_000_000_000}
_DAYS_MAX = 100_000


def open_table(path: Path) -> Table:
    with _opened(path) as file:
        headings = file.schema_arrow.names

    def read() -> Parts:
        with _opened(path) as file:
            done = 0
            for batch in file.iter_batches(rows_per_part(len(headings)), use_threads=False):
                part = pl.DataFrame(batch.rename_columns([str(at) for at in range(len(headings))]))
                row = pl.int_range(done + 1, done + 1 + len(part))
                done += len(part)
                yield part.select(*map(_plain, part), row=row), done / file.metadata.num_rows

    return Table(headings, read)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        raise InvalidError(f"this is not a whole Parquet file: {str(error).splitlines()[0]}") from None


def _plain(column: pl.Series) -> pl.Series:
    """As a number, a time or text."""
    dtype = column.dtype
    if dtype.is_integer() or dtype.is_float():
        return column
    if dtype in (pl.Datetime, pl.Date):
        # Polars cannot print a time far outside our era. These limits are still rejected by row.
        per_day = _TICKS_PER_DAY[getattr(dtype, "time_unit", "day")]
        return column.to_physical().clip(-_DAYS_MAX * per_day, _DAYS_MAX * per_day).cast(dtype)
    if dtype == pl.Duration:
        return (column.dt.total_microseconds() / 1e6).cast(pl.String) + " s"
    if dtype == pl.Time:
        return column.dt.to_string("%T%.f")
    if dtype.is_nested() or dtype == pl.Binary:
        return column.is_not_null().replace_strict({True: f"({dtype.base_type()})"}, default=None)
    return column.cast(pl.String)
