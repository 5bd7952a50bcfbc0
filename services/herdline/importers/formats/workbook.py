"""Excel workbooks, with each cell as the text that a person sees in it, at full precision."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.importers.formats.archive import open_archive
from herdline.importers.headings import Vocabulary
from herdline.importers.table import COLUMNS_MAX, HEAD_ROWS, Parts, Table, rows_per_part, text_part

_HELD_BYTES_MAX = 100_000_000
"""Sheets are streamed; a workbook's shared text and styles are held in memory."""
_ROWS_MAX = 1_048_576

warnings.filterwarnings("ignore", module="openpyxl")


def open_table(path: Path, sheet: str, vocabulary: Vocabulary) -> Table:
    with _opened(path) as book:
        titles = [each.title for each in book.worksheets]
        if sheet and sheet not in titles:
            raise InvalidError(f"there is no sheet {sheet!r}: choose from {', '.join(titles)}")
        heads = {
            title: list(islice(_rows(book[title]), HEAD_ROWS)) or [[]]
            for title in [sheet] * bool(sheet) or titles
        }
    fits = {title: [vocabulary.fitness(row) for row in head] for title, head in heads.items()}
    if len(known := [title for title, fit in fits.items() if max(fit)[0]]) > 1:
        raise InvalidError(
            f'the sheets {", ".join(known)} all hold readings: import each, as in --sheet "{known[0]}"'
        )
    title = max(fits, key=lambda title: max(fits[title]))
    at = fits[title].index(max(fits[title]))
    # Cells to the right of the last heading count too, so that they are not left out unseen.
    width = max(map(len, heads[title][at:]))
    headings = (heads[title][at] + [""] * width)[:width]

    def read() -> Parts:
        with _opened(path) as book:
            total, row, size = book[title].max_row or _ROWS_MAX, at + 2, rows_per_part(width)
            rest = islice(_rows(book[title], width), at + 1, _ROWS_MAX)
            while rows := list(islice(rest, size)):
                part, row = text_part(range(row, row + len(rows)), rows, width), row + len(rows)
                yield part, min(row / total, 0.999) if len(rows) == size else 1

    others = [other for other, fit in fits.items() if other != title and max(fit) > (0, 0)]
    notes = [f'read the sheet "{title}" and not {", ".join(others)}; --sheet names another'] if others else []
    return Table(headings, read, [",".join(row) for row in heads[title][:at]], notes=notes)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import openpyxl

    with open_archive(path) as archive:
        held = (part.file_size for part in archive.infolist() if "/worksheets/" not in part.filename)
        if max(held, default=0) > _HELD_BYTES_MAX:
            raise InvalidError(
                f"a workbook may hold {_HELD_BYTES_MAX:,} bytes of text at most; save it as CSV"
            )
        try:
            with path.open("rb") as file:
                yield openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except (LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
            raise InvalidError(f"this is not a whole workbook ({error})") from None


def _rows(sheet: Any, width: int = COLUMNS_MAX) -> Iterator[list[str]]:
    # Some programs write a wrong size, at which the rows would silently stop.
    sheet.reset_dimensions()
    for cells in sheet.iter_rows():
        row = [_text(cell) for cell in cells[:width]]
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return str(value.date())
    if type(value) not in (int, float):
        return str(value)
    shown = cell.number_format
    if shown.endswith("%") and not shown.endswith("\\%"):
        return f"{value * 100:.10g}%"
    if abs(value) >= 1e15:
        return f"{value:E}"  # A spreadsheet keeps 15 digits.
    if value % 1:
        return repr(value)
    return str(int(value)).zfill(0 if shown.strip("0") else len(shown))
