"""Each format's reader. They know where cells are, and nothing of what they mean."""

from pathlib import Path

from herdline.domain.errors import InvalidError
from herdline.importers.formats import delimited, json_lines, parquet, workbook
from herdline.importers.headings import Vocabulary
from herdline.importers.options import Options
from herdline.importers.table import Table


def open_table(path: Path, options: Options, vocabulary: Vocabulary) -> Table:
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return delimited.open_table(path, options.encoding, vocabulary)
        case ".xlsx" | ".xlsm":
            return workbook.open_table(path, options.sheet, vocabulary)
        case ".jsonl" | ".ndjson" | ".json":
            return json_lines.open_table(path, options.encoding)
        case ".parquet":
            return parquet.open_table(path)
    raise InvalidError("the name must end in .csv, .tsv, .txt, .xlsx, .parquet, .jsonl or .gt3x")
