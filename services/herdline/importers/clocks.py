"""From what a clock showed to the moment that it was, across clock changes."""

from datetime import timedelta, tzinfo
from zoneinfo import ZoneInfo

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, from_us
from herdline.importers.zones import Zone

_REPEATED = "is in the hour that a clock change repeats: add --repeated-hour first, second or order"
_SKIPPED = (
    "is in the hour that a clock change skips: if the file's clock ignores summer time, give its offset,"
    " as in --timezone +01:00"
)


class Clock:
    """Reads one column of one pass through a file, part after part."""

    def __init__(self, zone: Zone, repeated_hour: str) -> None:
        self.zone, self._zone, self._repeated_hour = zone, zone.clock, repeated_hour
        self._seen: dict[tuple[int, int], tuple[int, bool]] = {}
        """For a source and a day: its last time in the repeated hour, and whether the clock went back."""

    def moments(self, times: pl.DataFrame, sources: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """The moments of `read_times`' times, and what is wrong with those that have none."""
        moment_us, trouble = self._moments(times, sources)
        if self.zone.abbreviations:
            local_us = moment_us.filter(times["offset_us"].is_null() & moment_us.is_between(0, FOREVER_US))
            self.zone.confirm((local_us // HOUR_US * HOUR_US).unique().sort().to_list())
        return moment_us, trouble

    def _moments(self, times: pl.DataFrame, sources: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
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
        elif repeated.any():
            is_second = _shown_passes(wall_us, sources, repeated)
            shown_us = pl.when(is_second).then(late_us).when(~is_second).then(early_us)
            moment_us = moment_us.fill_null(pl.select(shown_us).to_series())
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


def _shown_passes(wall_us: pl.Series, sources: pl.DataFrame, repeated: pl.Series) -> pl.Series:
    """Whether each row of the repeated hour is in its second pass; null where the rows' order does not show it.

    It shows where a source's rows, or those of all sources mixed, run forward but for one step back in that hour.
    """
    wall, again = pl.col("wall_us"), pl.col("repeated")
    rows = pl.DataFrame({"source": sources.hash_rows(), "wall_us": wall_us, "repeated": repeated})
    rows = rows.with_columns(night=(wall + 12 * HOUR_US) // DAY_US, file=0)
    are_mixed = rows["source"].rle().len() > 2 * rows["source"].n_unique()
    found = pl.repeat(None, len(rows), dtype=pl.Boolean, eager=True)
    for run in ("source", "file") if are_mixed else ("source",):
        step = wall.diff()
        hourly = (step == 0) & (step.shift() == HOUR_US) & (run == "source")
        back = (again & again.shift() & ((step < 0) | hourly)).fill_null(False)
        in_order = (step > 0).any() & ~((step < 0) & ~back).any()
        steps = rows.with_columns(back=back.over(run), in_order=in_order.over(run))
        shows = again & pl.col("in_order") & (pl.col("back").sum().over(run, "night") == 1)
        is_second = pl.when(shows).then(pl.col("back").cum_sum().over(run, "night") > 0)
        found = found.fill_null(steps.select(is_second).to_series())
    return found


def offset_at_us(zone: tzinfo, wall_us: int) -> int:
    """The offset in force when the zone's clocks showed this. A logger keeps the one at which it was set."""
    return (from_us(wall_us).replace(tzinfo=zone).utcoffset() or timedelta()) // timedelta(microseconds=1)
