"""Whether a file's rows are single visits or periods, and how long, where it has no `period_s`."""

from collections.abc import Callable
from datetime import tzinfo

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, MINUTE_US, SECOND_US, Ints, from_us

StoredPeriod = Callable[[Kind, int, list[str]], tuple[int, int] | None]
"""The time and period of the stored reading of a kind that is nearest to a time, and has one of any columns given."""

_MINUTES = np.array([1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440])
_PERIODS_US = np.append(np.array([1, 2, 5, 10, 15, 20, 30]) * SECOND_US, _MINUTES * MINUTE_US)
_JITTER = 0.05
"""Wide enough for a late report, and for a day of 23 or 25 hours."""
_FILL_MIN = 0.8
_GAPS_SURE = 12
_HOUR_S, _DAY_S = 3600, 86_400


def find_period_s(kind: Kind, rows: pl.DataFrame, zone: tzinfo, dated: bool, stored: StoredPeriod) -> int:
    """0 for single visits or moments. `dated` says that the file writes no time of day.

    One visit read as a period leaves its day uncovered, and one period read as a visit stands for its
    whole day. So a file too short to show its spacing follows the readings that the farm already has.
    """
    rows = rows.filter(pl.col("time_us").is_between(0, FOREVER_US))
    if not len(rows):
        return 0
    gaps_us, wall_us = spacing_us(kind, rows), _wall_us(rows["time_us"], zone)
    at_midnight = not (wall_us % DAY_US).any()
    if dated and at_midnight:
        return _DAY_S
    if kind is kinds.MILK:
        # Milkings keep regular hours, but each is a visit.
        return _DAY_S if at_midnight else 0
    counts = [name for name in kind.counted if name in rows]
    counted = bool(counts)
    usual_s = _usual_us(gaps_us, may_skip=counted) // SECOND_US
    if usual_s and len(gaps_us) >= _GAPS_SURE and (counted or _lasts(kind, rows, usual_s * SECOND_US)):
        return usual_s
    own_s = _hinted_s(kind, rows, gaps_us, wall_us, usual_s, counted)
    before_us, before_s = stored(kind, int(rows["time_us"].to_numpy().max()), counts) or (0, None)
    if before_s and _keeps_to(before_s, wall_us - _wall_us(pl.Series([before_us]), zone), counted):
        if own_s not in (0, before_s):
            raise _either(own_s, before_s, f", like the farm's other {kind.name} readings")
        return before_s
    if at_midnight and not own_s:
        if counted and not _passes_an_hour(rows):
            raise _either(_DAY_S, _HOUR_S)
        return _DAY_S
    if not counted:
        return 0 if before_s == 0 and own_s < _DAY_S else own_s
    if not own_s and ((gaps_us < HOUR_US * (1 - _JITTER)).any() or len(gaps_us) >= _GAPS_SURE):
        raise InvalidError("the rows keep no regular spacing: say what time each covers, as in --period 1h")
    if not own_s and before_s and (rows["time_us"] - before_us).abs().lt(HOUR_US * (1 - _JITTER)).any():
        raise InvalidError(
            "the rows come less than an hour from the farm's other activity readings, and show no spacing of their"
            " own: say what time each covers, as in --period 15min or --period 1h"
        )
    if not len(gaps_us):
        raise InvalidError(
            "one row an animal does not show what time its minutes and counts cover: say so, as in --period 1h"
            " or --period 1d"
        )
    return own_s or _HOUR_S


def _hinted_s(
    kind: Kind, rows: pl.DataFrame, gaps_us: Ints, wall_us: Ints, usual_s: int, counted: bool
) -> int:
    """What a few rows suggest, or 0."""
    if len(gaps_us) and not (wall_us % DAY_US).any():
        return _DAY_S
    if kind is kinds.WEATHER and not len(gaps_us) and any(n.endswith(("_min", "_max")) for n in rows.columns):
        return _DAY_S
    if "duration_s" in rows and rows["duration_s"].is_not_null().any():
        return 0
    on_the_clock = 0 < usual_s <= _HOUR_S and not (wall_us % (usual_s * SECOND_US)).any()
    # Two visits may happen to be nearly a day apart. Days start at one time of day, whatever the clock's offset.
    daily = usual_s == _DAY_S and _keeps_to(_HOUR_S, gaps_us, roughly=True)
    return usual_s if counted or on_the_clock or daily else 0


def _either(first_s: int, second_s: int, why: str = "") -> InvalidError:
    first, second = spell(first_s), spell(second_s)
    return InvalidError(
        f"each row may cover {first} or {second}{why}: add --period {first} or --period {second}"
    )


def spell(period_s: int) -> str:
    """As `--period` takes it."""
    lengths = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))
    return next(f"{period_s // size}{unit}" for unit, size in lengths if period_s % size == 0)


def _by_source(kind: Kind, rows: pl.DataFrame) -> list[pl.Expr]:
    return [pl.col(name) for name in kind.id_columns if name in rows] or [pl.lit(0)]


def spacing_us(kind: Kind, rows: pl.DataFrame) -> Ints:
    gaps = rows.sort("time_us").select(pl.col("time_us").diff().over(_by_source(kind, rows))).to_series()
    return gaps.filter(gaps > 0).to_numpy()


def _wall_us(time_us: pl.Series, zone: tzinfo) -> Ints:
    """What the file's clock showed, for a spread of its times."""
    distinct = time_us.unique().sort()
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
        fills = len(within_day) / within_day.sum() >= _FILL_MIN and (
            period_us == DAY_US or single.mean() > 0.6
        )
        if fills or (may_skip and single.mean() >= 0.2):
            return period_us
    return 0


def _lasts(kind: Kind, rows: pl.DataFrame, period_us: int) -> bool:
    """Three visits a day, four hours apart, look regular until the next day's first."""
    most = rows.select(pl.len().over(_by_source(kind, rows)).max()).item()
    return most > _GAPS_SURE or most * period_us > DAY_US


def _keeps_to(period_s: int, since_us: Ints, roughly: bool) -> bool:
    steps = since_us / (period_s * SECOND_US)
    slack = min(_JITTER, 300 / period_s) if roughly else 1e-9
    return bool((np.abs(steps - np.rint(steps)) <= slack).all())


def _passes_an_hour(rows: pl.DataFrame) -> bool:
    return any((rows[name] > 60).any() for name in kinds.COUNTED if name in rows and name.endswith("_min"))
