"""JSON Lines: one object a line, whose keys are the headings. An array laid out so will do."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.formats.text import open_text
from herdline.importers.table import (
    COLUMNS_MAX,
    ROWS_PER_PART,
    Parts,
    Table,
    rows_per_part,
    without_blank_rows,
)

# Numbers stay as they were written, so that a long id keeps its digits.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
_CHARS_PER_PART = 4_000_000
_NOT_AN_OBJECT = "is not one JSON object"

Objects = list[tuple[int, dict[str, Any] | None]]
"""Each line's number and object; None where the line holds something else."""


def open_table(path: Path, encoding: str) -> Table:
    # A key may first appear on the last line.
    keys: dict[str, Any] = {}
    lines = 0
    for objects, _ in _objects(path, encoding):
        lines += len(objects)
        for _, found in objects:
            keys |= found or {}
        if len(keys) > COLUMNS_MAX:
            break
    if lines and not keys:
        raise InvalidError("no line holds a JSON object: write one object a line")

    def read() -> Parts:
        size = rows_per_part(len(keys))
        for objects, done in _objects(path, encoding):
            for first in range(0, len(objects), size):
                is_last = first + size >= len(objects)
                yield _part(objects[first : first + size], list(keys)), done if is_last else min(done, 0.999)

    return Table(list(keys), read)


def _objects(path: Path, encoding: str) -> Iterator[tuple[Objects, float]]:
    row = 1
    with open_text(path, encoding) as text:
        while run := text.lines(_CHARS_PER_PART, ROWS_PER_PART):
            lines = run.removesuffix("\n").split("\n")
            numbers = [at for at, line in enumerate(lines, row) if line.strip(" \t[]")]
            filled = [lines[at - row].rstrip(" \t,") for at in numbers]
            yield list(zip(numbers, _together(filled) or map(_object, filled), strict=True)), text.done()
            row += len(lines)


def _together(lines: list[str]) -> list[Any]:
    """Several times quicker than a line at a time; empty unless every line is good."""
    found = _decoded(f"[{','.join(lines)}]") or []
    return found if len(found) == len(lines) and set(map(type, found)) == {dict} else []


def _object(line: str) -> dict[str, Any] | None:
    return found if isinstance(found := _decoded(line), dict) else None


def _decoded(text: str) -> Any:
    try:
        found = _decode(text)
        if "\\u" in text:
            json.dumps(found, ensure_ascii=False).encode()  # Refuses half of a surrogate pair.
    except (ValueError, RecursionError):
        return None
    return found


def _part(objects: Objects, keys: list[str]) -> pl.DataFrame:
    columns = {}
    for at, key in enumerate(keys):
        cells = [found.get(key) if found else None for _, found in objects]
        if not set(map(type, cells)) <= {str, type(None)}:
            cells = [cell if cell is None or type(cell) is str else json.dumps(cell) for cell in cells]
        columns[str(at)] = cells
    columns["reason"] = [_NOT_AN_OBJECT if found is None else None for _, found in objects]
    part = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return without_blank_rows(part.with_columns(row=pl.Series([row for row, _ in objects], dtype=pl.Int64)))
