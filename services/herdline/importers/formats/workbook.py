"""Excel workbooks, with each cell as the text that a person sees in it, at full precision."""

import json
import re
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.importers.formats import sheets
from herdline.importers.formats.archive import open_archive
from herdline.importers.headings import Vocabulary
from herdline.importers.table import CHARS_PER_PART, HEAD_ROWS, Parts, Table, rows_per_part, text_part

_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_XLS_PADDING = rb"(?s)\x1e\x04.\x00...\x00(\x000{3,}|\x01(0\x00){3,})(?![.#,0])"
"""The record by which an .xls file declares a number format such as 000."""

Row = list[Any]
"""Its number, and then its cells."""


def is_workbook(path: Path) -> bool:
    return _start(path) in (_ZIP_START, _XLS_START)


def open_table(path: Path, sheet: str, vocabulary: Vocabulary) -> Table:
    is_xls = _start(path) == _XLS_START
    if not is_xls:
        with open_archive(path):
            pass
    book = _Book(path, sheet)
    if is_xls and re.search(_XLS_PADDING, path.read_bytes()):
        raise InvalidError(
            "this .xls file shows numbers with leading zeros, which ids need: save it as .xlsx"
        )
    if sheet and sheet not in book.titles:
        raise InvalidError(f"there is no sheet {sheet!r}: choose from {', '.join(book.titles)}")
    heads = {title: book.head(title) for title in ([sheet] if sheet else book.titles)}
    title = _sheet_of_readings(heads, vocabulary)
    head = heads[title]
    at = vocabulary.heading_row(head)
    # Cells to the right of the last heading count too, so that they are not left out unseen.
    width = max(map(len, head[max(at, 0) :]))
    headings = vocabulary.headings(head[at] if at >= 0 else [], width)

    def read() -> Parts:
        for rows, done in book.parts(title, len(headings)):
            rows = [row for row in rows if row[0] > at + 1]
            yield text_part([row[0] for row in rows], [row[1:] for row in rows], len(headings)), done

    others = ", ".join(other for other in heads if other != title and any(heads[other]))
    notes = [f'read the sheet "{title}" and not {others}; --sheet names another'] if others else []
    above = [",".join(row) for row in head[: max(at, 0)]]
    return Table(headings, read, above, hides_percent_signs=is_xls, notes=notes)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _sheet_of_readings(heads: dict[str, list[list[str]]], vocabulary: Vocabulary) -> str:
    if not heads:
        raise InvalidError("the file is empty")
    fits = {title: max(map(vocabulary.fitness, head)) for title, head in heads.items()}
    if len(known := [title for title, fit in fits.items() if fit[0]]) > 1:
        raise InvalidError(
            f'the sheets {", ".join(known)} all hold readings: import each, as in --sheet "{known[0]}"'
        )
    return max(fits, key=fits.__getitem__)


class _Book:
    """A workbook's cells, in a temporary file that the program `sheets` has written."""

    def __init__(self, path: Path, only: str) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        command = [sys.executable, "-P", sheets.__file__, str(path), only.replace("\0", "")]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=self._file, stderr=subprocess.PIPE)
        if done.returncode == sheets.REFUSED:
            reason = done.stderr.decode(errors="replace").splitlines()[-1]
            raise InvalidError(f"this is not a whole workbook ({reason})")
        if done.returncode:
            raise InvalidError(
                "the workbook needs more memory than a file of its size is given, as when one cell lies far from"
                " the rest or a very long text is repeated: save its readings as CSV"
            )
        self._file.seek(0)
        self.titles: list[str] = json.loads(self._file.readline())
        self._lines: dict[str, list[tuple[int, int]]] = {title: [] for title in self.titles}
        """Where each line of each sheet starts, and its length."""
        for line in iter(self._file.readline, b""):
            title, _ = json.JSONDecoder().raw_decode(line.decode(), 1)
            self._lines[title].append((self._file.tell() - len(line), len(line)))

    def head(self, title: str) -> list[list[str]]:
        """The rows among which the headings are, blank ones too."""
        rows = (row for start, _ in self._lines[title] for row in self._rows(start))
        cells = {row[0]: row[1:] for row in takewhile(lambda row: row[0] <= HEAD_ROWS, rows)}
        return [cells.get(number, []) for number in range(1, max(cells, default=1) + 1)]

    def parts(self, title: str, width: int) -> Iterator[tuple[list[Row], float]]:
        lines, size, chars = self._lines[title], rows_per_part(width), 0
        rows: list[Row] = []
        for at, (start, length) in enumerate(lines):
            for row in self._rows(start):
                if len(rows) == size or chars > CHARS_PER_PART:
                    yield rows, at / len(lines)
                    rows, chars = [], 0
                rows.append(row)
            chars += length
        yield rows, 1

    def _rows(self, start: int) -> list[Row]:
        self._file.seek(start)
        return json.loads(self._file.readline())[1]
