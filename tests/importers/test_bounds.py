"""A small file cannot ask for much memory: it is read in small parts, or refused."""

import io
import zipfile

import pyarrow as pa
import pyarrow.parquet
import pytest

from herdline.domain.errors import InvalidError
from herdline.importers.formats import open_table
from herdline.importers.headings import Vocabulary
from herdline.importers.options import Options
from herdline.importers.table import CELLS_PER_PART, CHARS_PER_PART
from herdline.importers.vendors import gt3x as reader
from load_tests import swollen_files
from tests.importers.makers import gt3x, plain_second, record
from tests.importers.reading import read


def parts(path):
    return (part for part, _ in open_table(path, Options(), Vocabulary(())).parts())


@pytest.mark.parametrize("encoding", ["", "DELTA_BYTE_ARRAY"])
def test_a_long_repeated_text_in_parquet_comes_in_small_parts(tmp_path, encoding):
    swollen_files.repeated_note(path := tmp_path / "w.parquet", rows=4000, chars=6000, encoding=encoding)
    sizes = [(len(part), part["3"].str.len_bytes().sum()) for part in parts(path)]
    assert sum(rows for rows, _ in sizes) == 4000
    assert max(chars for _, chars in sizes) <= 2 * CHARS_PER_PART


def test_a_text_that_was_cut_short_is_not_stored():
    content = io.BytesIO()
    notes = ["sore", "x" * 6000]
    table = pa.table({"animal": ["7", "8"], "time": ["2026-03-14"] * 2, "event": ["lame"] * 2, "note": notes})
    pyarrow.parquet.write_table(table, content)
    got = read(content.getvalue(), "e.parquet")
    assert (got["note"], list(got.rejects)) == (["sore"], [2])


def test_parquet_lists_and_records_are_never_unpacked_and_bytes_are_text():
    content = io.BytesIO()
    columns = {
        "raw": [[1, 2]],
        "tag": [{"id": 1}],
        "animal": [b"007"],
        "time": ["2026-03-14"],
        "uuid": [b"\xff"],
    }
    pyarrow.parquet.write_table(pa.table(columns | {"weight_kg": [500]}), content)
    got = read(content.getvalue(), "w.parquet")
    assert (got["animal"], got["weight_kg"], got.notes.count("not single values")) == (["007"], [500], 2)


@pytest.mark.parametrize(
    ("name", "sizes", "message"),
    [
        ("huge_text.parquet", (1, 11_000_000), "over 200 times its size"),
        ("huge_text.xlsx", (1, 11_000_000), "over 200 times its size"),
        ("repeated_text.xlsx", (12_000, 32_000), "more memory"),
        ("far_cell.xlsx", (1, 1, "BZ1048576"), "more memory"),
        ("farthest_cell.xlsx", (1, 1, "XFD1048576"), "more memory"),
    ],
)
def test_a_file_that_swells_is_refused(tmp_path, name, sizes, message):
    write = swollen_files.repeated_note_in_workbook if name.endswith("xlsx") else swollen_files.repeated_note
    write(tmp_path / name, *sizes)
    with pytest.raises(InvalidError, match=message):
        list(parts(tmp_path / name))


def test_short_rows_under_many_headings_are_refused():
    with pytest.raises(InvalidError, match="far fewer cells"):
        read("animal,time,weight_kg" + ",x" * 990 + "\n" + "7\n" * 15_000)


def test_very_short_lines_do_not_make_a_huge_part(tmp_path):
    (path := tmp_path / "w.csv").write_text("animal,time,weight_kg\n" + "7,,\n" * 1_000_000)
    sizes = [len(part) for part in parts(path)]
    assert sum(sizes) == 1_000_000 and max(sizes) * 3 <= CELLS_PER_PART


def test_an_archive_is_unpacked_only_by_the_method_that_can_be_bounded():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("log.bin", b"")
    with pytest.raises(InvalidError, match="other than deflate"):
        read(content.getvalue(), "a.gt3x", animal="7")


def test_idle_sleep_cannot_stand_for_years_of_samples(monkeypatch):
    monkeypatch.setattr(reader, "_ALL_SLEEP_DAYS_MAX", 1)
    log = [plain_second(0, (0, 0, 256)), record(0x03, 1, b"\x08"), plain_second(2 * 86_400, (0, 0, 256))]
    with pytest.raises(InvalidError, match="days of idle sleep"):
        read(gt3x(log), "a.gt3x", animal="7")
