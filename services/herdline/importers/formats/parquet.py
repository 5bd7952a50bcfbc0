"""Parquet, whose numbers and times keep their types.

A few bytes of it can stand for a long text in every row. So text is read as a dictionary and cut short before
it is spread over the rows, and a part holds a bounded number of characters.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.formats.archive import check_swelling
from herdline.importers.table import CHARS_PER_PART, Parts, Table, rows_per_part

_TICKS_PER_DAY = {"day": 1, "ms": 86_400_000, "us": 86_400_000_000, "ns": 86_400_000_000_000}
_DAYS_MAX = 100_000
_CELL_CHARS_MAX = 5000
"""Longer than any text that is stored, so a cell that was cut is still refused for its length."""
_TEXT_BYTES_MAX = 200_000_000
"""In one row group, whose dictionary is held whole."""
_FIXED_BYTES_MAX = 64
_ROWS_PER_READ_MIN = 16


def open_table(path: Path) -> Table:
    with _opened(path) as file:
        places, unread = _flat_columns(file)
        headings = [file.schema.column(at).name for at in places]
        texts, text_bytes, fit_dictionaries = _text_columns(file, places)
    size = rows_per_part(len(headings))
    # With no dictionary, any one cell may be as long as all the text of its row group.
    per_read = size if fit_dictionaries else max(CHARS_PER_PART // (text_bytes + 1), _ROWS_PER_READ_MIN)

    def read() -> Parts:
        with _opened(path, texts if fit_dictionaries else None) as file:
            groups, done = range(file.num_row_groups), 0
            batches = file.reader.iter_batches(min(per_read, size), groups, places, use_threads=False)
            for table in _gathered(batches, size):
                cells = pl.DataFrame(_plain(column).alias(str(at)) for at, column in enumerate(table.columns))
                for part in _split(cells):
                    row = pl.int_range(done + 1, done + 1 + len(part))
                    done += len(part)
                    yield part.with_columns(row=row), done / max(file.metadata.num_rows, 1)

    notes = [f'left out the column "{name}", whose cells are not single values' for name in unread]
    return Table(headings, read, notes=notes)


@contextmanager
def _opened(path: Path, dictionaries: list[int] | None = None) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(
            path, read_dictionary=dictionaries, buffer_size=1 << 20, pre_buffer=False
        ) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        raise InvalidError(f"this is not a whole Parquet file: {str(error).splitlines()[0]}") from None


def _flat_columns(file: Any) -> tuple[list[int], list[str]]:
    """The places of the columns to read, and the names of the others: lists, records and blobs of any size."""
    places, unread = [], []
    for at, path in enumerate(file.reader.column_paths):
        column = file.schema.column(at)
        if len(path) > 1 or column.max_repetition_level or column.length > _FIXED_BYTES_MAX:
            unread.append(path[0])
        else:
            places.append(at)
    return places, list(dict.fromkeys(unread))


def _text_columns(file: Any, places: list[int]) -> tuple[list[int], int, bool]:
    """Their places, their most bytes in a row group, and whether Arrow can read them as dictionaries."""
    texts = [at for at in places if file.schema.column(at).physical_type == "BYTE_ARRAY"]
    most_bytes, fit_dictionaries = 0, True
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        chunks = [group.column(at) for at in texts]
        unpacked = sum(chunk.total_uncompressed_size for chunk in chunks)
        check_swelling("a row group's text", sum(chunk.total_compressed_size for chunk in chunks), unpacked)
        if unpacked > _TEXT_BYTES_MAX:
            raise InvalidError(
                f"a row group may hold {_TEXT_BYTES_MAX:,} bytes of text at most: write smaller row groups"
            )
        most_bytes = max(most_bytes, unpacked)
        fit_dictionaries &= not any("DELTA" in name for chunk in chunks for name in chunk.encodings)
    return texts, most_bytes, fit_dictionaries


def _gathered(batches: Iterator[Any], rows_max: int) -> Iterator[Any]:
    """Small batches as tables of about a part's size."""
    import pyarrow

    held, rows, size = [], 0, 0
    for batch in batches:
        held.append(batch)
        rows, size = rows + len(batch), size + batch.get_total_buffer_size()
        if rows >= rows_max or size >= CHARS_PER_PART:
            yield pyarrow.Table.from_batches(held)
            held, rows, size = [], 0, 0
    if held:
        yield pyarrow.Table.from_batches(held)


def _split(cells: pl.DataFrame) -> list[pl.DataFrame]:
    chars = cells.select(pl.sum_horizontal(0, pl.col(pl.String).str.len_bytes().cast(pl.Int64))).to_series()
    if chars.sum() <= 2 * CHARS_PER_PART:
        return [cells]
    return cells.with_columns(part=chars.cum_sum() // CHARS_PER_PART).partition_by("part", include_key=False)


def _plain(cells: Any) -> pl.Series:
    """An Arrow column as numbers, times or text."""
    import pyarrow

    if pyarrow.types.is_dictionary(cells.type):
        return pl.concat(_plain(chunk.dictionary).gather(pl.Series(chunk.indices)) for chunk in cells.chunks)
    column = pl.Series(cells)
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
    try:
        return column.cast(pl.String).str.head(_CELL_CHARS_MAX)
    except pl.exceptions.ComputeError:  # Bytes that are not text, such as a UUID's.
        return column.bin.encode("hex").str.head(_CELL_CHARS_MAX)
