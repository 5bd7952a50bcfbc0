"""NASA POWER's daily and hourly series for one point, whose header block gives the units."""

import re
from datetime import tzinfo

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.time import HOUR_US
from herdline.importers.table import Parts, Table, numbered
from herdline.importers.units import key

_PARAMETERS = {
    "temp": ("T2M",),
    "temp_min": ("T2M_MIN",),
    "temp_max": ("T2M_MAX",),
    "rh": ("RH2M",),
    "pressure": ("PS",),
    "wind": ("WS10M", "WS2M"),
    "precip": ("PRECTOTCORR", "PRECTOT"),
    "radiation": ("ALLSKY_SFC_SW_DWN",),
}
"""Of several, the first that the file has."""
_UNITS = {"mmday": "mm", "mmhour": "mm", "kwhrm2day": "kWh/m2/day", "whm2": "W/m2", "mjhr": "MJ/m2/h"}
_CALENDAR = ("YEAR", "MO", "DY", "DOY", "HR")


def wrote(table: Table) -> bool:
    return any("NASA/POWER" in line for line in table.above)


def translate(table: Table, zone: tzinfo, dates: str) -> Table:
    header = "\n".join(table.above)
    cell = {
        h.strip().upper(): pl.col(str(at)).str.strip_chars()
        for at, h in enumerate(table.headings)
        if h.strip()
    }
    if "LAT" in cell or not ({"YEAR", "DOY"} <= set(cell) or {"YEAR", "MO", "DY"} <= set(cell)):
        raise InvalidError("only NASA POWER's daily and hourly series for a single point can be read")
    hourly = "HR" in cell
    fill = re.search(r"missing.*?(-\d+)", header)
    values, used = {}, set(_CALENDAR)
    for stem, parameters in _PARAMETERS.items():
        if name := next((name for name in parameters if name in cell), None):
            unit = re.search(rf"(?m)^\W*{name}\s.*\((.+)\)", header)
            if not unit:
                raise InvalidError(f"the NASA POWER header gives no unit for {name}")
            value: pl.Expr = pl.when(
                ~cell[name].str.contains(rf"^{fill[1] if fill else -999}([.,]0*)?$")
            ).then(cell[name])
            if hourly and key(unit[1]) == "mmday":
                value = value.str.replace(",", ".").cast(pl.Float64, strict=False) / 24
            values[f"{stem} ({_UNITS.get(key(unit[1]), unit[1])})"] = value
            used.add(name)
    if "DOY" in cell:
        day = pl.format("{}-{}", cell["YEAR"], cell["DOY"]).str.to_date("%Y-%j", strict=False)
    else:
        day = pl.format("{}-{}-{}", cell["YEAR"], cell["MO"], cell["DY"]).str.to_date("%F", strict=False)
    time = _hours(day, cell["HR"], header) if hourly else day
    columns = numbered(time=time, period_s=pl.lit(3600 if hourly else 86_400), **values)

    def read() -> Parts:
        return ((part.select(*columns, pl.col("^(row|reason)$")), done) for part, done in table.parts())

    left = [f'left out the parameter "{name}"' for name in cell if name not in used]
    return Table(
        ["time", "period_s", *values], read, decimal_point=table.decimal_point, notes=[*table.notes, *left]
    )


def _hours(day: pl.Expr, hour: pl.Expr, header: str) -> pl.Expr:
    """Hours are in UTC or local solar time, which is a whole hour for each 15 degrees of longitude."""
    longitude = re.search(r"(?i)longitude\s+(-?\d{1,3}(\.\d+)?)", header)
    if " in UTC" not in header and not longitude:
        raise InvalidError("the NASA POWER header gives neither UTC nor a longitude")
    offset_h = round(float(longitude[1]) / 15) if longitude and " in UTC" not in header else 0
    hour = hour.cast(pl.Int8, strict=False).cast(pl.Int64)
    time_us = pl.when(hour.is_between(0, 23)).then(day.dt.epoch("us") + (hour - offset_h) * HOUR_US)
    return time_us.cast(pl.Datetime("us", "UTC"))
