"""CSV and its relatives."""

import csv
import io
from itertools import chain, islice
from pathlib import Path

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.formats.text import Text, open_text
from herdline.importers.headings import Vocabulary
from herdline.importers.table import (
    CHARS_PER_PART,
    COLUMNS_MAX,
    HEAD_ROWS,
    Parts,
    Table,
    rows_per_part,
    text_part,
    without_blank_rows,
)

_SEPARATORS = ",;\t|"
_CELLS_PER_CHAR_MAX, _FEW_CELLS = 10, 1_000_000
_TOO_LONG = "has more cells than there are headings: is a decimal comma or a separator in a cell unquoted?"


def open_table(path: Path, encoding: str, vocabulary: Vocabulary) -> Table:
    with open_text(path, encoding) as text:
        head = list(islice(iter(text.line, ""), HEAD_ROWS))
    if not head:
        raise InvalidError("the file is empty")
    separator = _separator(head, vocabulary)
    rows = [_first_row(head, at, separator) for at in range(len(head))]
    at = vocabulary.heading_row([cells for cells, _ in rows])
    written, lines = rows[at] if at >= 0 else ([], 1)
    headings = vocabulary.headings(written, len(written))

    def read() -> Parts:
        with open_text(path, encoding) as text:
            for _ in range(at + lines):
                text.line()
            yield from _parts(text, separator, len(headings), at + 2)

    return Table(headings, read, head[: max(at, 0)], decimal_point=separator == ",", is_csv=True)


def _separator(head: list[str], vocabulary: Vocabulary) -> str:
    rows = {
        separator: [_first_row(head, at, separator)[0] for at, line in enumerate(head) if separator in line]
        for separator in _SEPARATORS
    }
    if width := len(vocabulary.in_order):
        # A comma may also be a decimal mark, so it loses a tie.
        return max(
            reversed(_SEPARATORS),
            key=lambda one: (sum(len(row) >= width for row in rows[one]), len(rows[one])),
        )
    return max(rows, key=lambda separator: max(map(vocabulary.fitness, rows[separator]), default=(0, 0)))


def _first_row(head: list[str], at: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts on a line, and how many lines they take."""
    reader = csv.reader(head[at:], delimiter=separator, skipinitialspace=True)
    try:
        return next(reader)[: COLUMNS_MAX + 1], reader.line_num
    except csv.Error:
        return [], 1


def _parts(text: Text, separator: str, width: int, row: int) -> Parts:
    # One more column than there are headings shows the rows whose cells have slipped.
    names = [str(at) for at in range(width + 1)]
    cell = rf'(?:"(?:[^"]|"")*"|[^"\n{separator}]*)'
    well_quoted = rf"^(?:{cell}[\n{separator}])*{cell}$"
    while lines := text.lines(CHARS_PER_PART, 2 * rows_per_part(width)):
        if lines.count("\n") * width > max(_CELLS_PER_CHAR_MAX * len(lines), _FEW_CELLS):
            raise InvalidError(
                f"row {row}: the rows from here on have far fewer cells than there are headings"
            )
        if '"' not in lines or pl.Series([lines]).str.contains(well_quoted).item():
            source = f"{separator.join(names)}\n{lines}".encode()
            cells = pl.read_csv(source, separator=separator, infer_schema=False, truncate_ragged_lines=True)
            pieces = without_blank_rows(cells.with_columns(row=pl.int_range(row, row + len(cells))))
            row += len(cells)
        else:
            pieces, row = _loosely_quoted(lines, text, separator, width + 1, row)
        slipped = pl.when(pl.col(names[-1]).str.contains(r"\S")).then(pl.lit(_TOO_LONG))
        yield pieces.with_columns(reason=slipped).drop(names[-1]), text.done()


def _loosely_quoted(lines: str, text: Text, separator: str, width: int, row: int) -> tuple[pl.DataFrame, int]:
    """Polars takes a quote in mid-cell, as in `5" tall`, for the start of a quoted cell; `csv` does not."""
    own, rows, numbers = io.StringIO(lines).readlines(), [], []
    source = chain(own, iter(text.line, ""))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if cells:
                rows.append(cells)
                numbers.append(row)
            row += 1
            if reader.line_num >= len(own):
                break
    except csv.Error:
        raise InvalidError(
            f'row {row}: a cell opens with a " that does not close where the cell ends'
        ) from None
    return text_part(numbers, rows, width), row
