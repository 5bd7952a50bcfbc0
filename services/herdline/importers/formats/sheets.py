"""A program that prints a workbook's cells as text: `python sheets.py FILE [SHEET]`.

Calamine holds a whole sheet as a dense grid, with its own copy of the text in each cell, so a small file can
ask for gigabytes; and when it is denied memory it aborts its process. It therefore runs in this one, under
limits, and not in the server. To start quickly, this imports nothing of Herdline.

Each line printed is JSON: the sheets' titles first, and then `[title, [[row number, cell, ...], ...]]`.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

REFUSED = 3
"""The exit status when the file cannot be read. The reason is the last line on standard error."""
_CHARS_PER_LINE = 200_000
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "22": "m/d/yy h:mm"}
_TELLING_FORMAT = re.compile(r"(?i).*(?<!\\)%|00+|.*h.*")
"""A percentage, a number padded with zeros, or a date with a time of day."""

Formats = dict[int, dict[int, str]]
"""By column and then row, both from 0."""


def main(path: Path, only: str = "") -> None:
    _limit_this_process(path.stat().st_size)
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    print(json.dumps(titles))
    for title in titles:
        if only in ("", title):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            for rows in _batches(_rows(sheet, _formats(path, title) if is_zipfile(path) else {})):
                print(json.dumps([title, rows]))
            del sheet


def _limit_this_process(file_bytes: int) -> None:
    """A cell takes about 100 bytes of memory, and seldom less than one byte of its file."""
    if sys.platform == "win32":  # It has no such limits.
        return
    import resource

    limits = {
        resource.RLIMIT_AS: min(250_000_000 + 100 * file_bytes, 2_000_000_000),
        resource.RLIMIT_CPU: 10 + file_bytes // 200_000,
        resource.RLIMIT_CORE: 0,
    }
    for limit, most in limits.items():
        with suppress(ValueError):  # It is lower already.
            resource.setrlimit(limit, (most, most))


def _rows(sheet: Any, formats: Formats) -> Iterator[list[Any]]:
    """Each row that is not blank, after its number. Calamine starts at row 1, but at the first used column."""
    if sheet.start is None:
        return
    left = sheet.start[1]
    shown = [formats.get(left + at, {}) for at in range(sheet.width)]
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        if values.count("") < len(values):
            cells = [_text(value, column.get(row, "")) for value, column in zip(values, shown, strict=True)]
            while not cells[-1]:
                cells.pop()
            yield [row + 1, *cells]


def _batches(rows: Iterator[list[Any]]) -> Iterator[list[list[Any]]]:
    batch, chars = [], 0
    for row in rows:
        batch.append(row)
        chars += len(row) + sum(map(len, row[1:]))
        if chars > _CHARS_PER_LINE:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch


def _text(value: Any, shown: str) -> str:
    """What a person sees in the cell, at full precision. `shown` is its number format."""
    if type(value) in (int, float):
        if shown.endswith("%"):
            return f"{value * 100:.10g}%"
        if not abs(value) < 1e15:
            return f"{value:E}"  # A spreadsheet keeps 15 digits.
        if value % 1:
            return repr(value)
        return str(int(value)).zfill(0 if shown.strip("0") else len(shown))
    if type(value) is date and "h" in shown.lower():
        return f"{value} 00:00:00"  # Calamine takes every midnight for a date.
    if type(value) is timedelta:
        return f"{value.total_seconds()} s"
    return value.value if type(value) is CellError else str(value)


def _formats(path: Path, title: str) -> Formats:
    """The number formats that change what a cell of an .xlsx file means. Calamine does not give them."""
    found: Formats = defaultdict(dict)
    row = column = -1

    def element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "c" or tag.endswith(":c"):
            column = _column_of(attributes["r"]) if "r" in attributes else column + 1
            if shown := styles.get(attributes.get("s", "0")):
                found[column][row] = shown
        elif tag == "row" or tag.endswith(":row"):
            row, column = int(attributes.get("r", row + 2)) - 1, -1

    with ZipFile(path) as archive:
        if styles := _telling_styles(archive):
            parser = expat.ParserCreate()
            parser.StartElementHandler = element
            parser.ParseFile(archive.open(_sheet_member(archive, title)))
    return found


def _telling_styles(archive: ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.parse(archive.open("xl/styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    numbers = (style.get("numFmtId", "0") for style in root.iterfind("{*}cellXfs/{*}xf"))
    # What follows a semicolon is for negative numbers and zero.
    codes = (own.get(number, _BUILT_IN_FORMATS.get(number, "")).partition(";")[0] for number in numbers)
    return {str(at): code for at, code in enumerate(codes) if _TELLING_FORMAT.fullmatch(code)}


def _sheet_member(archive: ZipFile, title: str) -> str:
    sheets = ElementTree.parse(archive.open("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[title]
    link = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _column_of(reference: str) -> int:
    """0 for A7, and 26 for AA7."""
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), *sys.argv[2:])
    except BaseException as error:  # A panic in Calamine is no `Exception`.
        if isinstance(error, MemoryError) or "limit exceeded" in str(error):
            raise
        print(" ".join(str(error).split())[:200], file=sys.stderr)
        sys.exit(REFUSED)
