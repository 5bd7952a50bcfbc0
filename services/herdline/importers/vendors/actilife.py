"""Raw acceleration as ActiGraph's ActiLife exports it to CSV."""

import re
from datetime import tzinfo

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US
from herdline.importers.clocks import offset_at_us
from herdline.importers.table import Parts, Table, numbered, text_part
from herdline.importers.times import read_times, with_date
from herdline.importers.units import key


def wrote(table: Table) -> bool:
    return any("file created by actigraph" in line.lower() for line in table.above)


def translate(table: Table, zone: tzinfo, dates: str) -> Table:
    header = "\n".join(table.above)
    if not re.search(r"(?i)Epoch Period.* 00:00:00", header):
        raise InvalidError(
            "this ActiLife file holds epoch counts, not acceleration: export the raw data, or import the .gt3x file"
        )
    rate, form = re.search(r"(?i) at ([1-9]\d{0,3}) Hz", header), re.search(r"(?i)date format (\S+)", header)
    day, clock = (
        re.search(r"(?i)Start Date ([\w./-]+)", header),
        re.search(r"(?i)Start Time ([\d:]+)", header),
    )
    order = "".join(dict.fromkeys(re.findall("[dmy]", form[1].lower()))) if form else ""
    if not (rate and day and clock and len(order) == 3):
        raise InvalidError("the ActiLife header lacks its sample rate, date format, start date or start time")
    start_us = read_times(pl.Series([f"{day[1]} {clock[1]}"]), lambda: order)["wall_us"][0]
    if start_us is None or start_us < 0:
        raise InvalidError(f'the ActiLife header\'s start, "{day[1]} {clock[1]}", is not a time')
    offset_us, rate_hz = offset_at_us(zone, start_us), int(rate[1])

    places = {key(heading): pl.col(str(at)) for at, heading in enumerate(table.headings)}
    width, has_headings = len(table.headings), "accelerometerx" in places or "axis1" in places
    if not has_headings:
        names = ["timestamp"] * (width == 4) + [f"accelerometer{axis}" for axis in "xyz"]
        places = {name: pl.col(str(at)) for at, name in enumerate(names[:width])}
    if not all(f"accelerometer{axis}" in places for axis in "xyz") or not (has_headings or width <= 4):
        raise InvalidError("an ActiLife raw file needs the columns Accelerometer X, Y and Z")
    axes = {f"{axis}_g": places[f"accelerometer{axis}"] for axis in "xyz"}
    stamp = places.get(
        "timestamp", with_date(places["date"], places["time"]) if {"date", "time"} <= set(places) else None
    )

    def read() -> Parts:
        count = 0
        for part, done in table.parts():
            if not count and not has_headings:
                first = text_part([len(table.above) + 1], [table.headings], width)
                part = pl.concat([first, part], how="diagonal")
            # A row with no digit, such as one of units, takes no sample's time.
            part = part.filter(pl.any_horizontal(axis.str.contains(r"\d") for axis in axes.values()))
            if stamp is None:
                wall_us = (
                    start_us + (pl.int_range(count, count + len(part), eager=True) * SECOND_US) // rate_hz
                )
            else:
                wall_us = read_times(part.select(stamp).to_series(), lambda: order)["wall_us"]
            count += len(part)
            time = pl.lit(wall_us - offset_us).cast(pl.Datetime("us", "UTC"))
            # ActiLife fills time with no samples with zeros, which gravity never allows.
            is_filler = pl.all_horizontal(axis.str.contains(r"^\s*0([.,]0*)?\s*$") for axis in axes.values())
            values = {name: pl.when(is_filler).then(None).otherwise(axis) for name, axis in axes.items()}
            yield part.select(*numbered(time=time, **values), pl.col("^(row|reason)$")), done

    return Table(
        ["time", *axes], read, decimal_point=table.decimal_point, uses_default_zone=True, notes=table.notes
    )
