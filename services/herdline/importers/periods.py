"""Whether a file's rows are single visits or periods, and how long, where it has no `period_s`."""

from collections.abc import Callable
from datetime import tzinfo

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US, Ints, from_us

StoredPeriod = Callable[[Kind, int], int | None]
"""The period of the farm's stored reading of a kind that is nearest to a time, if it has any."""

_MINUTES = np.array([1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440])
_PERIODS_US = np.append(np.array([1, 2, 5, 10, 15, 20, 30]) * SECOND_US, _MINUTES * MINUTE_US)
_JITTER = 0.05
"""Wide enough for a late report, and for a day of 23 or 25 hours."""
_FILL_MIN = 0.8
_GAPS_SURE = 12


def find_period_s(kind: Kind, rows: pl.DataFrame, zone: tzinfo, stored: StoredPeriod) -> int:
    """0 for single visits or moments.

    One visit read as a period leaves its day uncovered, and one period read as a visit stands for its
    whole day. So a file too short to show its spacing follows the readings that the farm already has.
    """
    rows = rows.drop_nulls("time_us")
    if not len(rows):
        return 0
    gaps_us, wall_us = _gaps_us(kind, rows), _wall_us(rows["time_us"], zone)
    counted = kind is kinds.ACTIVITY and any(name in rows for name in (*kinds.MINUTES, "steps"))
    usual_us = _usual_us(gaps_us, may_skip=counted)
    if usual_us and len(gaps_us) >= _GAPS_SURE and (counted or _lasts(kind, rows, usual_us)):
        return usual_us // SECOND_US
    before_s = stored(kind, int(rows["time_us"].to_numpy().max()))
    dated = not (wall_us % DAY_US).any() or (
        kind is kinds.WEATHER and _has_extremes(rows) and not len(gaps_us)
    )
    on_the_clock = not (wall_us % min(usual_us or HOUR_US, HOUR_US)).any()
    timed_visits = "duration_s" in rows and rows["duration_s"].is_not_null().any()
    if dated or (usual_us == DAY_US and (counted or not timed_visits)):
        own_us = DAY_US
    elif counted:
        own_us = usual_us
    else:
        own_us = usual_us if usual_us <= HOUR_US and on_the_clock and not timed_visits else 0
    if before_s and _keeps_to(before_s * SECOND_US, gaps_us, wall_us):
        if own_us not in (0, before_s * SECOND_US):
            raise InvalidError(
                f"the rows may cover {spell(own_us // SECOND_US)} each, or {spell(before_s)} like the farm's other"
                f" {kind.name} readings: add --period {spell(own_us // SECOND_US)} or --period {spell(before_s)}"
            )
        return before_s
    if counted and not own_us:
        if (gaps_us < HOUR_US * (1 - _JITTER)).any() or len(gaps_us) >= _GAPS_SURE:
            raise InvalidError(
                "the rows keep no regular spacing: say what time each covers, as in --period 1h"
            )
        return HOUR_US // SECOND_US
    if before_s == 0 and own_us < DAY_US and not counted:
        return 0
    return own_us // SECOND_US


def spell(period_s: int) -> str:
    """As `--period` takes it."""
    lengths = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))
    return next(f"{period_s // size}{unit}" for unit, size in lengths if period_s % size == 0)


def _by_source(kind: Kind, rows: pl.DataFrame) -> list[pl.Expr]:
    return [pl.col(name) for name in kind.id_columns if name in rows] or [pl.lit(0)]


def _gaps_us(kind: Kind, rows: pl.DataFrame) -> Ints:
    gaps = rows.sort("time_us").select(pl.col("time_us").diff().over(_by_source(kind, rows))).to_series()
    return gaps.filter(gaps > 0).to_numpy()


def _wall_us(time_us: pl.Series, zone: tzinfo) -> Ints:
    """What the file's clock showed, for a spread of its times."""
    distinct = time_us.clip(0, 100_000 * DAY_US).unique().sort()
    some = distinct.gather_every(1 + len(distinct) // 997)
    offsets = (from_us(moment).astimezone(zone).utcoffset() for moment in some)
    return some.to_numpy() + np.array([o.total_seconds() * SECOND_US if o else 0 for o in offsets], np.int64)


def _usual_us(gaps_us: Ints, may_skip: bool) -> int:
    """The spacing that rows keep, or 0. Unless they `may_skip` some, they must also fill their time."""
    for period_us in _PERIODS_US.tolist():
        steps = gaps_us / period_us
        whole = np.rint(steps)
        kept = (np.abs(steps - whole) <= _JITTER) & (whole > 0)
        if not (single := kept & (whole == 1)).any() or kept.mean() < 0.9:
            continue
        # An outage of more than a day says nothing of how the rows fill their days.
        within_day = steps[gaps_us <= DAY_US * (1 + _JITTER)]
        if single.mean() >= 0.2 if may_skip else len(within_day) / within_day.sum() >= _FILL_MIN:
            return period_us
    return 0


def _lasts(kind: Kind, rows: pl.DataFrame, period_us: int) -> bool:
    """Three visits a day, four hours apart, look regular until the next day's first."""
    most = rows.select(pl.len().over(_by_source(kind, rows)).max()).item()
    return most > _GAPS_SURE or most * period_us > DAY_US


def _keeps_to(period_us: int, gaps_us: Ints, wall_us: Ints) -> bool:
    steps = gaps_us / period_us
    apart = (np.abs(steps - np.rint(steps).clip(1)) <= _JITTER).all()
    return bool(apart and not (wall_us % MINUTE_US).any())


def _has_extremes(rows: pl.DataFrame) -> bool:
    return any(name.endswith(("_min", "_max")) for name in rows.columns)
