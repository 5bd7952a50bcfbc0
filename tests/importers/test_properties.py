"""Any table, saved in any usual way, reads as itself; anything else is refused and crashes nothing."""

import contextlib
import csv
import io
import json
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.time import to_us
from herdline.importers import table
from herdline.importers.formats import delimited
from tests.importers.makers import ACTILIFE, NASA_DAILY, NOAA_IMPERIAL, gt3x, plain_second
from tests.importers.reading import parquet, read, workbook

START = datetime(2026, 3, 13, tzinfo=UTC)
NAMES = st.sampled_from(["007", "7", "982000123456789", "Daisy, the second", 'a"b', "Blå;1", "Nan", "1.10"])
TIME_FORMS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%Y %H:%M:%S",
    "%d %b %Y %H:%M:%S",
]
HEADINGS = [str, str.upper, " {} ".format, lambda name: name.replace("_", " ").title()]


@st.composite
def tables(draw):
    """A kind, and rows whose first has a day past 12 and numbers that show their decimal mark."""
    kind = draw(st.sampled_from([k for k in kinds.KINDS.values() if k not in kinds.OWN_KINDS.values()]))
    numbers = [n for n in kind.numbers if kind.required or n is kind.numbers[0] or draw(st.booleans())]
    numbers = [number for number in numbers if number.name != "parity"]  # It has no decimals.
    numbers = [n for n in numbers if not n.name.endswith("_max")]  # It could fall below its minimum.
    rows = []
    for at in range(draw(st.integers(1, 6))):
        row = {} if kind is kinds.WEATHER else {kind.id_columns[0]: draw(NAMES)}
        row["time"] = START + timedelta(days=10 * at, seconds=draw(st.integers(0, 86_399)))
        row |= {name: row["time"] + timedelta(minutes=5) for name in kind.times}
        row |= {"period_s": 86_400} if kind.has_period else {}
        for number in numbers:
            thousandths = draw(st.integers(int(number.low * 1000) + 1000, int(min(number.high, 1440) * 1000)))
            row[number.name] = thousandths / 1000 if at else number.low // 1 + 1.5
            if number.name == "somatic_cells_per_ml":
                row[number.name] = round(row[number.name] + 2000, 3)  # Fewer would seem to be in thousands.
            elif number.name == "temp_c":
                row[number.name] = min(row[number.name], 35.5)  # More might be an animal's.
        words = st.sampled_from(["grazing", "lying down", "fan, north"])
        rows.append(
            row | {name: draw(words) for name in ("behavior", "event", "breed") if name in kind.texts}
        )
    return kind, rows


def as_text(draw, rows):
    form, mark = draw(st.sampled_from(TIME_FORMS)), draw(st.sampled_from([".", ",", ",.", ".,"]))

    def spell(value):
        if isinstance(value, float):
            return format(value, "," if len(mark) == 2 else "").translate(str.maketrans(".,", mark.ljust(2)))
        return value.strftime(form) if isinstance(value, datetime) else str(value)

    return [[spell(value) for value in row.values()] for row in rows]


def untidy(draw, headings, rows):
    order = draw(st.permutations(range(len(headings))))
    style, extra = draw(st.sampled_from(HEADINGS)), draw(st.sampled_from([[], [""], ["Operator"]]))
    lines = [[*(row[at] for at in order), *extra] for row in [[style(name) for name in headings], *rows]]
    lines.insert(draw(st.integers(1, len(lines))), draw(st.sampled_from([[], [""] * len(headings), ["  "]])))
    return (
        draw(st.sampled_from([[], [["Herd report"], []], [["Farm", "North"], ["Date", "2026-05-01"]]]))
        + lines
    )


def saved(draw, rows) -> tuple[bytes, str]:
    headings = list(rows[0])
    match draw(st.sampled_from(["csv", "csv", "csv", "xlsx", "parquet", "jsonl"])):
        case "parquet":
            return parquet(**{name: [row[name] for row in rows] for name in headings}), "file.parquet"
        case "jsonl":
            lines = (json.dumps(dict(zip(headings, row, strict=True))) for row in as_text(draw, rows))
            return "\n".join(lines).encode(), "file.jsonl"
        case "xlsx":
            typed = [
                [v.replace(tzinfo=None) if isinstance(v, datetime) else v for v in row.values()]
                for row in rows
            ]
            cells = as_text(draw, rows) if draw(st.booleans()) else typed
            return workbook(sheet=untidy(draw, headings, cells)), "file.xlsx"
    text = io.StringIO(newline="")
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(untidy(draw, headings, as_text(draw, rows)))
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig"]))), "file.csv"


@settings(max_examples=80)
@given(tables(), st.booleans(), st.data())
def test_any_table_saved_in_any_usual_way_reads_as_itself(made, in_small_parts, data):
    kind, rows = made
    content, name = saved(data.draw, rows)
    with contextlib.ExitStack() as stack:
        if in_small_parts:
            stack.enter_context(mock.patch.object(table, "ROWS_PER_PART", 2))
            stack.enter_context(mock.patch.object(delimited, "CHARS_PER_PART", 70))
        got = read(content, name)
    expected = [
        dict((f"{name}_us", to_us(v)) if isinstance(v, datetime) else (name, v) for name, v in row.items())
        for row in rows
    ]
    assert (got.kind, got.rejects, got.rows) == (kind.name, {}, expected)


ODD = st.sampled_from(
    [
        "",
        " ",
        "NaN",
        "inf",
        "1e999",
        "-0",
        "9" * 25,
        "1,234",
        "1.2.3",
        "24:00",
        "0",
        "\u0663",
        "²",
        "\0",
        '"',
        "{}",
        "0000-00-00",
        "9999-12-31",
        "31/31/31",
        "1/2/3",
        "2026-03-14 25:00",
        "-2026-03-14",
        "+99999-01-01",
        "kg",
    ]
)


@settings(max_examples=80)
@given(tables(), st.data())
def test_an_odd_cell_costs_at_most_its_own_row(made, data):
    _, rows = made
    cells = [[str(value) for value in row.values()] for row in [*rows, rows[0]]]
    cells[-1][list(rows[0]).index("time")] = "2026-06-01 10:00"
    cells[-1][data.draw(st.integers(0, len(rows[0]) - 1))] = data.draw(
        ODD | st.lists(st.sampled_from("0123456789.,:/- TeZ%\t\né"), max_size=12).map("".join)
    )
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *cells])
    try:
        got = read(text.getvalue(), zone="Europe/Rome")
    except InvalidError as error:
        assert "--dates" in str(error) or "--decimal" in str(error)
    else:
        assert got["time_us"][: len(rows)] == [to_us(row["time"]) for row in rows]


WHOLE = {
    "a.csv": ACTILIFE.encode(),
    "n.csv": NASA_DAILY.encode(),
    "l.csv": NOAA_IMPERIAL.encode(),
    "a.gt3x": gt3x([plain_second(0, (0, 0, 256))]),
    "w.jsonl": b'{"time": "2026-03-14", "weight_kg": 5}\n' * 2,
    "w.parquet": parquet(time=[START], weight_kg=[5.0]),
    "w.xlsx": workbook(sheet=[("time", "weight_kg"), ("2026-03-14", 5)]),
}


@pytest.mark.parametrize("name", WHOLE)
@settings(max_examples=15)
@given(at=st.floats(0, 1), cut=st.integers(0, 40), junk=st.binary(max_size=4) | ODD.map(str.encode))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, at, cut, junk):
    whole, options = WHOLE[name], {"animal": "7"} if name[0] in "aw" else {}
    place = int(at * len(whole))
    try:
        got = read(whole[:place] + junk + whole[place + cut :], name, **options)
    except InvalidError as error:
        assert len(str(error)) > 15
    else:
        assert len(got.table) <= 30
