"""Tables written as Parquet or CSV, in the columns that import reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.runtime.whole_file import whole_file

FORMULA_START = r"[=+\-@\t\r]"
"""A spreadsheet would run a cell that starts with one of these, so CSV puts an apostrophe before it."""


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in (".parquet", ".csv"):
        raise InvalidError(f"{path}: the name must end in .parquet or .csv")
    if not path.parent.is_dir():
        raise InvalidError(f"{path}: there is no folder {path.parent}")


def with_times(table: pl.DataFrame, timezone: str) -> pl.DataFrame:
    """Each `NAME_us` column as a time called `NAME`."""
    times = pl.col("^.*_us$").cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(timezone)
    return table.with_columns(times).rename(lambda name: name.removesuffix("_us"))


def csv_text(table: pl.DataFrame, header: bool = True) -> str:
    safe = table.with_columns(pl.col(pl.String).str.replace(f"^('*{FORMULA_START})", "'$1"))
    return safe.write_csv(include_header=header, datetime_format="%Y-%m-%dT%H:%M:%S%.f%:z")


def unescaped(cells: pl.Series) -> pl.Series:
    """Undo `csv_text`, and the `="007"` by which other programs keep a spreadsheet from dropping zeros."""
    return cells.str.replace(f"""^="(.*)"$|^'('*{FORMULA_START})""", "$1$2")


def write(path: Path, tables: Iterable[pl.DataFrame], timezone: str) -> int:
    """Write one or more tables with the same columns as one file, whole or not at all; return the rows."""
    check_destination(path)
    with whole_file(path) as file:
        return sum((write_csv if path.suffix.lower() == ".csv" else write_parquet)(file, tables, timezone))


def write_csv(file: IO[bytes], tables: Iterable[pl.DataFrame], timezone: str) -> Iterator[int]:
    """Yields the rows of each table once it is written."""
    for index, table in enumerate(tables):
        file.write(csv_text(with_times(table, timezone), header=not index).encode())
        yield len(table)


def write_parquet(file: IO[bytes], tables: Iterable[pl.DataFrame], timezone: str) -> Iterator[int]:
    """Yields the rows of each table once it is written. The file need not be able to seek."""
    from pyarrow.parquet import ParquetWriter

    parts = (with_times(table, timezone).to_arrow() for table in tables)
    part = next(parts)
    with ParquetWriter(file, part.schema, compression="zstd") as writer:
        while part is not None:
            writer.write_table(part)
            yield len(part)
            part = next(parts, None)
