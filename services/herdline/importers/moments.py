"""A table's columns of times and dates, put together and read on the file's clock."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from functools import cached_property

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.importers.clocks import Clock
from herdline.importers.dates import find_order
from herdline.importers.layout import Layout
from herdline.importers.options import Options
from herdline.importers.table import Table
from herdline.importers.times import TIME_OF_DAY, date_texts, read_dates, read_times, with_date
from herdline.importers.units import LOCAL, key
from herdline.importers.zones import STATED_ZONE, Zone, stated_zone


class Moments:
    def __init__(self, table: Table, layout: Layout, options: Options, default: tzinfo) -> None:
        self._table, self._layout, self._options = table, layout, options
        self.columns = layout.among("time", *layout.kind.times, *layout.kind.dates)
        if "time" not in layout.columns and "date" in layout.columns:
            self.columns["time"] = layout.columns["date"]
        clocks = layout.among("time", "date", *layout.kind.times)
        stated = {name: unit.name for name, column in clocks.items() if (unit := column.meaning.unit)}
        above = "" if options.timezone else _zone_above(table) or _zone_beside(table, layout)
        usual = next(iter(stated.values()), above or LOCAL.name)
        zones = {name: stated.get(name, usual) for name in ("time", *layout.kind.times)}
        self._zones = {
            name: Zone(default) if zone == LOCAL.name else stated_zone(zone, default, bool(options.timezone))
            for name, zone in zones.items()
        }
        self.zone = self._zones["time"].clock
        self._default, self.used_default_zone = default, table.uses_default_zone
        self.notes = (
            [f"took the times to be in {usual}, as the file says"] if self.zone is not default else []
        )

    def clocks(self) -> dict[str, Clock]:
        """For one pass through the file."""
        return {name: Clock(zone, self._options.repeated_hour) for name, zone in self._zones.items()}

    def cells(self, part: pl.DataFrame) -> dict[str, pl.Series]:
        """Each column as written, with the row's date before a time of day."""
        given, date = self._options.date, self._layout.columns.get("date")
        day = pl.col(date.place) if date else pl.lit(given)
        cells = {"time": pl.repeat(given, len(part), eager=True)} if given else {}
        for name, column in self.columns.items():
            cells[name] = part[column.place]
            lacks_date = name in ("time", "end") and not cells[name].dtype.is_temporal()
            if lacks_date and (given or (date and date is not column)):
                cells[name] = part.select(with_date(day, pl.col(column.place))).to_series()
        return cells

    def times(self, cells: pl.Series, clock: Clock, sources: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """As `Clock.moments` gives them."""
        times = read_times(cells, lambda: self._date_order)
        has_local = times["offset_us"].null_count() > times["wall_us"].null_count()
        self.used_default_zone |= has_local and clock.zone.clock is self._default
        return clock.moments(times, sources)

    def dates(self, cells: pl.Series) -> pl.Series:
        return read_dates(cells, lambda: self._date_order)

    def check_dates_are_given(self, part: pl.DataFrame) -> None:
        cells = self.cells(part).get("time")
        if cells is not None and cells.dtype == pl.String:
            some = cells.drop_nulls().head(100).str.strip_chars()
            if len(some) and (some.str.contains(TIME_OF_DAY) & some.str.contains(":")).all():
                raise InvalidError(
                    f'times such as "{some[0]}" have no date: give every row one, as in --date 2026-03-31, or name'
                    ' the column that holds it with --map "HEADING=date"'
                )

    @cached_property
    def _date_order(self) -> str:
        def dates(part: pl.DataFrame) -> Iterator[tuple[int, str]]:
            for cells in self.cells(part).values():
                yield from date_texts(part["row"], cells)

        return self._options.dates or find_order(dates(part) for part, _ in self._table.parts())


def _zone_above(table: Table) -> str:
    """From a title row such as `Time zone: GMT+01:00`."""
    lines = (line for line in table.above if re.search(r"(?i)time ?zone|times (are )?in\b", line))
    return next((found[0] for line in lines if (found := STATED_ZONE.search(line))), "")


def _zone_beside(table: Table, layout: Layout) -> str:
    """From a column that names one zone throughout. An offset might change with summer time, further down."""
    for place in (place for place, heading in layout.unknown.items() if key(heading) in ("timezone", "tz")):
        zones = table.first[place].cast(pl.String).str.extract(r"^\s*(UTC|\w+/\S+)\s*$")
        if zones.n_unique() == 1 and STATED_ZONE.fullmatch(zones[0] or ""):
            return zones[0]
    return ""
