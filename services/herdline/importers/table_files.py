"""Tables written as Parquet or CSV, in the columns that import reads."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from herdline.domain.errors import InvalidError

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
    import pyarrow.parquet

    check_destination(path)
    unfinished, rows, writer = path.with_name(f".{path.name}.part"), 0, None
    try:
        with unfinished.open("wb") as file:
            for index, table in enumerate(with_times(table, timezone) for table in tables):
                rows += len(table)
                if path.suffix.lower() == ".csv":
                    file.write(csv_text(table, header=not index).encode())
                else:
                    arrow = table.to_arrow()
                    writer = writer or pyarrow.parquet.ParquetWriter(file, arrow.schema, compression="zstd")
                    writer.write_table(arrow)
            if writer:
                writer.close()
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return rows
