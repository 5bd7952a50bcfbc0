"""From what a clock showed to the moment that it was, across clock changes."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import check_timezone
from herdline.domain.time import DAY_US, HOUR_US, from_us

_REPEATED = "is in the hour that a clock change repeats: add --repeated-hour first, second or order"
_SKIPPED = (
    "is in the hour that a clock change skips: if the file's clock ignores summer time, give its offset,"
    " as in --timezone +01:00"
)


def zone_named(name: str) -> tzinfo:
    """A time zone, or a fixed offset such as +01:00."""
    if found := re.fullmatch(r"(?:UTC)?([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?", name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    check_timezone(name)
    return ZoneInfo(name)


class Clock:
    """Reads one column of one pass through a file, part after part."""

    def __init__(self, zone: tzinfo, repeated_hour: str) -> None:
        self._zone, self._repeated_hour = zone, repeated_hour
        self._seen: dict[tuple[int, int], tuple[int, bool]] = {}
        """For a source and a day: its last time in the repeated hour, and whether the clock went back."""

    def moments(self, times: pl.DataFrame, sources: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """The moments of `read_times`' times, and what is wrong with those that have none."""
        wall_us, given = times["wall_us"], times["wall_us"] - times["offset_us"]
        fine = pl.repeat(None, len(times), dtype=pl.String, eager=True)
        if given.null_count() == wall_us.null_count():
            return given, fine
        if not isinstance(self._zone, ZoneInfo):
            return given.fill_null(wall_us - offset_at_us(self._zone, 0)), fine
        moment_us = given.fill_null(self._local(wall_us, "null"))
        if moment_us.null_count() == wall_us.null_count():
            return moment_us, fine
        early_us, late_us = self._local(wall_us, "earliest"), self._local(wall_us, "latest")
        repeated = moment_us.is_null() & early_us.is_not_null()
        if (wall_us % DAY_US == 0).all():
            # Where clocks change at midnight, a date still means the start of its day.
            return moment_us.fill_null(early_us).fill_null(self._local(wall_us + HOUR_US, "earliest")), fine
        if self._repeated_hour == "order":
            early_us = late_us.zip_with(self._is_second(wall_us, sources, repeated), early_us)
        if self._repeated_hour:
            moment_us = moment_us.fill_null(late_us if self._repeated_hour == "second" else early_us)
        trouble = pl.when(repeated).then(pl.lit(_REPEATED)).otherwise(pl.lit(_SKIPPED))
        return moment_us, pl.select(
            pl.when(moment_us.is_null() & wall_us.is_not_null()).then(trouble)
        ).to_series()

    def _local(self, wall_us: pl.Series, ambiguous: str) -> pl.Series:
        naive = wall_us.clip(-40_000 * DAY_US, 400_000 * DAY_US).cast(pl.Datetime("us"))
        aware = naive.dt.replace_time_zone(str(self._zone), ambiguous=ambiguous, non_existent="null")  # type: ignore[arg-type]
        return aware.dt.epoch("us")

    def _is_second(self, wall_us: pl.Series, sources: pl.DataFrame, repeated: pl.Series) -> pl.Series:
        rows = pl.DataFrame({"source": sources.hash_rows(), "wall_us": wall_us})
        steps = rows.select(pl.col("wall_us").diff().over("source")).to_series()
        if (steps < 0).sum() > max((steps > 0).sum(), rows["source"].n_unique()):
            raise InvalidError(
                "--repeated-hour order needs the oldest rows first, and this file has them last"
            )
        seconds = []
        for source, time_us in rows.filter(repeated).iter_rows():
            last_us, is_second = self._seen.get((source, time_us // DAY_US), (time_us - 1, False))
            seconds.append(is_second or time_us <= last_us)
            self._seen[source, time_us // DAY_US] = time_us, seconds[-1]
        return repeated.clone().scatter(repeated.arg_true(), pl.Series(seconds, dtype=pl.Boolean))


def offset_at_us(zone: tzinfo, wall_us: int) -> int:
    """The offset in force when the zone's clocks showed this. A logger keeps the one at which it was set."""
    return (from_us(wall_us).replace(tzinfo=zone).utcoffset() or timedelta()) // timedelta(microseconds=1)
