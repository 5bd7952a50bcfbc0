"""Each format's reader. They know where cells are, and nothing of what they mean."""

from pathlib import Path

from herdline.domain.errors import InvalidError
from herdline.importers.formats import delimited, json_lines, parquet, workbook
from herdline.importers.headings import Vocabulary
from herdline.importers.options import Options
from herdline.importers.table import Table


def open_table(path: Path, options: Options, vocabulary: Vocabulary) -> Table:
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            return workbook.open_table(path, options.sheet, vocabulary)
        # Many herd programs save delimited text as .xls, so that a spreadsheet opens it.
        case ".xls" if workbook.is_workbook(path):
            return workbook.open_table(path, options.sheet, vocabulary)
        case ".jsonl" | ".ndjson" | ".json" | ".parquet" if options.columns:
            raise InvalidError(
                "--columns is for text files and workbooks: name this file's columns with --map"
            )
        case ".jsonl" | ".ndjson" | ".json":
            return json_lines.open_table(path, options.encoding)
        case ".parquet":
            return parquet.open_table(path)
    return delimited.open_table(path, options.encoding, vocabulary)
