"""Import a generated file, and print the time and the peak memory that it took.

python -m load_tests.files acceleration --megabytes 2000
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

_START_US = 1_735_689_600_000_000  # 2025
_ANIMALS = {"acceleration": 20, "feed": 2000}
_ROWS = 200_000
_FORMS = ("csv", "european.csv", "quoted.csv", "jsonl", "parquet", "xlsx")


def _tables(kind: str) -> Iterator[pl.DataFrame]:
    """In order of time, with all animals in each stretch, as a gateway would log them."""
    random, animals = np.random.default_rng(0), _ANIMALS[kind]
    values: dict[str, np.ndarray]
    for first in range(0, 10**12, _ROWS):
        step, animal = np.divmod(np.arange(first, first + _ROWS), animals)
        if kind == "acceleration":
            time_us = step * 40_000
            values = {axis: random.normal(0.5, 0.1, _ROWS).round(3) for axis in ("x_g", "y_g", "z_g")}
        else:
            time_us = (step * 1200 + random.integers(0, 1200, _ROWS)) * 1_000_000
            values = {"feed_kg": random.random(_ROWS).round(2), "duration_s": random.integers(5, 900, _ROWS)}
        time = pl.Series(_START_US + time_us).cast(pl.Datetime("us"))
        yield pl.DataFrame({"animal": pl.Series(animal + 1000).cast(pl.String), "time": time, **values})


def _write(path: Path, kind: str, form: str, size: float) -> None:
    import pyarrow.parquet

    if form == "xlsx":
        _write_workbook(path, next(_tables(kind)))
        return
    with path.open("wb") as file:
        writer = None
        for table in _tables(kind):
            first = not file.tell()
            if form == "parquet":
                writer = writer or pyarrow.parquet.ParquetWriter(file, table.to_arrow().schema)
                writer.write_table(table.to_arrow())
            elif form == "jsonl":
                file.write(table.write_ndjson().encode())
            elif form == "european.csv":
                spelling = {"separator": ";", "decimal_comma": True, "datetime_format": "%d.%m.%Y %T%.3f"}
                file.write(table.write_csv(None, include_header=first, **spelling).encode())  # type: ignore[call-overload]
            else:
                quotes = table.write_csv(
                    include_header=first, quote_style="never" if form == "csv" else "always"
                )
                file.write(quotes.encode())
            if file.tell() >= size:
                break
        if writer:
            writer.close()


def _write_workbook(path: Path, table: pl.DataFrame) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (table.columns, *table.iter_rows()):
        sheet.append(row)
    book.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=_ANIMALS)
    parser.add_argument("--megabytes", type=float, default=100, help=f"a workbook always has {_ROWS:,} rows")
    parser.add_argument("--form", choices=_FORMS, default="csv")
    parser.add_argument("--dry-run", action="store_true", help="read and check only")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, herdline = Path(folder, f"{given.kind}.{given.form}"), [sys.executable, "-m", "herdline"]
        _write(path, given.kind, given.form, given.megabytes * 1e6)
        environment = os.environ | {"HERDLINE_DATA_DIR": folder}
        create = [*herdline, "farm", "create", "f", "--timezone", "UTC"]
        subprocess.run(create, env=environment, check=True, capture_output=True)
        command = [*herdline, "import", "--farm", "f", str(path), *["--dry-run"] * given.dry_run]
        _, status, used = os.wait4(subprocess.Popen(command, env=environment).pid, 0)
        seconds, peak_mb = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
        print(
            f"{path.stat().st_size / 1e6:,.0f} MB in {seconds:.1f} CPU-seconds, with a peak of {peak_mb:,.0f} MB"
        )
    sys.exit(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    main()
