"""NOAA's Local Climatological Data, in the imperial first version and the metric second."""

from datetime import timedelta, tzinfo

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.time import DAY_US, from_us
from herdline.importers.clocks import offset_at_us
from herdline.importers.dates import find_order
from herdline.importers.table import Parts, Table, numbered
from herdline.importers.times import date_texts, read_times
from herdline.importers.units import key

_ELEMENTS = {
    "hourlydrybulbtemperature": ("temp_c", "temp_f"),
    "hourlyrelativehumidity": ("rh_pct", "rh_pct"),
    "hourlystationpressure": ("pressure_hpa", "pressure_inhg"),
    "hourlywindspeed": ("wind_ms", "wind_mph"),
    "hourlyprecipitation": ("precip_mm", "precip_in"),
}
"""Each one's heading when metric, and when imperial."""
_SUMMARIES = ("SOD", "SOM")
_ROUTINE = ("FM-15", "SY-MT")
_INHG_MAX = 40


def wrote(table: Table) -> bool:
    return {"station", "date", "reporttype", "hourlydrybulbtemperature"} <= set(map(key, table.headings))


def translate(table: Table, zone: tzinfo, dates: str) -> Table:
    # The first version has REPORT_TYPE twice.
    cell = {
        key(heading): pl.col(str(at)).cast(pl.String).str.strip_chars()
        for at, heading in enumerate(table.headings)
    }
    station = cell["station"].filter(cell["date"].str.contains(r"\d")).drop_nulls()
    stations = table.first.select(station.unique()).to_series()
    imperial = _is_imperial(table.first, cell, stations)
    values = {
        names[imperial]: _value(cell[element]) for element, names in _ELEMENTS.items() if element in cell
    }
    if (precipitation := _ELEMENTS["hourlyprecipitation"][imperial]) in values:
        # A special report repeats what has fallen since the last routine one.
        # NOAA's own daily totals count suspect amounts, and without one the day's sum would be too low.
        fallen = _value(cell["hourlyprecipitation"].str.strip_suffix("s"))
        values[precipitation] = pl.when(cell["reporttype"].is_in(_ROUTINE)).then(fallen)

    def order() -> str:
        return dates or find_order(
            date_texts(part["row"], part.select(cell["date"]).to_series()) for part, _ in table.parts()
        )

    def read() -> Parts:
        for part, done in table.parts():
            part = part.filter(~cell["reporttype"].is_in(_SUMMARIES).fill_null(False))
            if len({*stations, *part.select(station.unique()).to_series()}) > 1:
                raise InvalidError("this file holds several stations: order one station a file")
            wall_us = read_times(part.select(cell["date"]).to_series(), order)["wall_us"]
            days = (wall_us // DAY_US).clip(0, 100_000)
            offsets_us = {day: _standard_offset_us(zone, day * DAY_US) for day in days.drop_nulls().unique()}
            time_us = wall_us - days.replace_strict(offsets_us, default=None, return_dtype=pl.Int64)
            time = pl.lit(time_us).cast(pl.Datetime("us", "UTC"))
            yield (
                part.select(*numbered(time=time, period_s=pl.lit(0), **values), pl.col("^(row|reason)$")),
                done,
            )

    note = f"read NOAA's observations, without its summaries, in the standard time of {zone}"
    return Table(["time", "period_s", *values], read, uses_default_zone=True, notes=[*table.notes, note])


def _is_imperial(first: pl.DataFrame, cell: dict[str, pl.Expr], stations: pl.Series) -> bool:
    """Either version can be ordered in either units, which air pressure tells apart."""
    for element in ("hourlystationpressure", "hourlyaltimetersetting", "hourlysealevelpressure"):
        if element in cell:
            usual = first.select(cell[element].str.extract(r"^(\d+)").cast(pl.Float64, strict=False).median())
            if usual.item():
                return usual.item() < _INHG_MAX
    return stations.str.contains(r"^\d").any()


def _value(cell: pl.Expr) -> pl.Expr:
    """`T` is a trace, `s` marks a suspect value, `*` a wrong one, and `V` a varying one; `M` is missing."""
    return pl.when(~cell.str.contains(r"^M$|[s*]V?$")).then(cell.str.strip_suffix("V").replace("T", "0"))


def _standard_offset_us(zone: tzinfo, wall_us: int) -> int:
    summer = from_us(wall_us).replace(tzinfo=zone).dst() or timedelta()
    return offset_at_us(zone, wall_us) - summer // timedelta(microseconds=1)
