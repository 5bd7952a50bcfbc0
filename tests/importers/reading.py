"""Reading a file as import does, with no farm behind it."""

import io
import tempfile
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import polars as pl

from herdline.domain.readings import Readings
from herdline.domain.validation import admit
from herdline.importers.files import File
from herdline.importers.options import Options
from tests.rig import NOW_US


@dataclass
class Read:
    kind: str
    table: pl.DataFrame
    """The good rows, without the columns that hold nothing."""
    rejects: dict[int, str]
    notes: str

    def __getitem__(self, column):
        return self.table[column].to_list()

    @property
    def rows(self):
        return self.table.drop("row", "detail", strict=False).to_dicts()


def read(content, name="file.csv", zone="UTC", stored=None, herd=(), **options) -> Read:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        file = File(path, Options(**options), zone, lambda *_: stored, herd.__contains__)
        readings, parts = Readings(), []
        for rows, _ in file.parts():
            admit(readings, file.kind, rows, NOW_US)
            parts.append(rows)
    rejects = {reject.row: reject.reason for reject in readings.rejects}
    table = readings.tables.get(file.kind)
    if table is None:
        table = pl.concat(parts).filter(~pl.col("row").is_in(list(rejects)))
    table = table.select(column for column in table if column.name == "row" or column.is_not_null().any())
    return Read(file.kind.name, table, rejects, "\n".join(file.notes))


def workbook(**sheets) -> bytes:
    """Each sheet is rows of values; a cell given as (value, format) has that number format."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                written = sheet.cell(row, column, cell[0] if isinstance(cell, tuple) else cell)
                if isinstance(cell, tuple):
                    written.number_format = cell[1]
    book.save(content)
    return content.getvalue()


def parquet(**columns) -> bytes:
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content)
    return content.getvalue()
