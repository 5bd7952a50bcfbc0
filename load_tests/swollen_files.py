"""Check small files that unpack to a great deal, and print the time and the peak memory that each took.

python -m load_tests.swollen_files [NAME ...] [--command herdline]
"""

import argparse
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet

_START_S = 1_735_689_600  # 2025
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def repeated_note(path: Path, rows: int, chars: int, encoding: str = "") -> None:
    """Weighings, each with the same note."""
    note = pa.DictionaryArray.from_arrays([0] * rows, ["x" * chars])
    times = pa.array(range(_START_S, _START_S + rows), pa.timestamp("s"))
    table = pa.table({"animal": ["7"] * rows, "time": times, "weight_kg": [500] * rows, "note": note})
    encodings = {"time": "DELTA_BINARY_PACKED"} | ({"note": encoding} if encoding else {})
    in_dictionaries = [name for name in table.column_names if name not in encodings]
    pyarrow.parquet.write_table(
        table,
        path,
        use_dictionary=in_dictionaries,
        column_encoding=encodings,
        compression="zstd",
        store_schema=False,
    )


def repeated_note_in_workbook(path: Path, rows: int, chars: int, last_cell: str = "") -> None:
    """The same weighings, with a 1 in `last_cell` if that is given."""
    texts = ["animal", "time", "weight_kg", "note", "x" * chars]
    head = "".join(f'<c t="s"><v>{at}</v></c>' for at in range(4))
    line = '<row><c><v>7</v></c><c><v>{}</v></c><c><v>500</v></c><c t="s"><v>4</v></c></row>'
    lines = "".join(line.format(_START_S + at) for at in range(rows))
    last = f'<row r="{last_cell.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}"><c r="{last_cell}"><v>1</v></c></row>'
    members = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{_TYPE}.sharedStrings+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="a" Type="{_LINK}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINK}">'
        '<sheets><sheet name="w" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="a" Type="{_LINK}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/sharedStrings.xml": f'<sst xmlns="{_MAIN}">{"".join(f"<si><t>{t}</t></si>" for t in texts)}</sst>',
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{_MAIN}">'
        f"<sheetData><row>{head}</row>{lines}{last if last_cell else ''}</sheetData></worksheet>",
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def _zeros_in_gt3x(path: Path, method: int) -> None:
    with ZipFile(path, "w", method) as archive:
        archive.writestr("info.txt", "Serial Number: MOS1\nSample Rate: 30\nTimeZone: 00:00:00\n")
        archive.writestr("log.bin", bytes(100_000_000))


FILES: dict[str, Callable[[Path], object]] = {
    "plain.csv": lambda path: path.write_text("animal,time,weight_kg\n7,2025-01-01,500"),
    "repeated_note.parquet": lambda path: repeated_note(path, 20_000, 50_000),
    "repeated_delta_note.parquet": lambda path: repeated_note(path, 20_000, 50_000, "DELTA_BYTE_ARRAY"),
    "one_huge_text.parquet": lambda path: repeated_note(path, 1, 300_000_000),
    "repeated_note.xlsx": lambda path: repeated_note_in_workbook(path, 40_000, 32_000),
    "one_huge_text.xlsx": lambda path: repeated_note_in_workbook(path, 10, 90_000_000),
    "far_cell.xlsx": lambda path: repeated_note_in_workbook(path, 10, 1, "BZ1048576"),
    "short_rows.csv": lambda path: path.write_text(
        "animal,time,weight_kg" + ",x" * 990 + "\n" + "7\n" * 15_000
    ),
    "empty_objects.jsonl": lambda path: path.write_text(
        '{"animal": 7, "time": "2025-01-01", "weight_kg": 500}\n' + "{}\n" * 1_500_000
    ),
    "deflated_zeros.gt3x": lambda path: _zeros_in_gt3x(path, ZIP_DEFLATED),
    "bzip2_zeros.gt3x": lambda path: _zeros_in_gt3x(path, ZIP_BZIP2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FILES), help=", ".join(FILES))
    parser.add_argument("--command", default="herdline")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"HERDLINE_DATA_DIR": folder}
        create = [given.command, "farm", "create", "f", "--timezone", "UTC"]
        subprocess.run(create, env=environment, check=True, capture_output=True)
        for name in given.names:
            # A child starts with its parent's peak, so the file is made in a process of its own.
            maker = multiprocessing.Process(target=_make, args=(path := Path(folder, name),))
            maker.start()
            maker.join()
            command = [given.command, "import", "--farm", "f", "--dry-run", str(path)]
            started = subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            said = started.stdout.read().decode().splitlines() if started.stdout else []
            used = os.wait4(started.pid, 0)[2]
            print(
                f"{path.stat().st_size / 1000:,.0f} kB, {used.ru_utime + used.ru_stime:.1f} CPU-seconds,"
                f" a peak of {used.ru_maxrss / 1024:,.0f} MB. {said[-1][:110]}",
                flush=True,
            )


def _make(path: Path) -> None:
    FILES[path.name](path)


if __name__ == "__main__":
    main()
