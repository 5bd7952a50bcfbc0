"""How irregular a herd's readings are, measured the same way on real and on simulated cows."""

from typing import NamedTuple

import polars as pl

from herdline.domain.time import DAY_US

_BLOCK_DAYS, _DAYS_MIN, _MATES_MIN = 14, 7, 8
_BLOCK = ("animal", "block")


class Variation(NamedTuple):
    daily_cv: float
    """The standard deviation of a cow's daily totals over their mean, in a fortnight. The median cow's."""
    herd_share: float | None
    """The share of that variance which herd mates have in common. None where they were not recorded together."""
    autocorrelation: float
    """Between a cow's departures from her mean on one day and the next."""
    scatter: float | None
    """The standard deviation of a report about her mean for that time of day, over her mean report."""


def variation(table, column, reports_a_day=None):
    """`table` has animal and time_us. Only days with `reports_a_day` rows count; for visits, every day does."""
    rows = table.select("animal", "time_us", value=column, day=pl.col("time_us") // DAY_US).drop_nulls()
    rows = rows.with_columns(block=(pl.col("day") - pl.col("day").min().over("animal")) // _BLOCK_DAYS)
    if reports_a_day:
        rows = rows.filter(pl.len().over("animal", "day") == reports_a_day)
    rows = rows.filter(pl.col("day").n_unique().over(_BLOCK) >= _DAYS_MIN)
    value, departure = pl.col("value"), pl.col("departure")
    days = rows.group_by(*_BLOCK, "day").agg(value.sum())
    days = days.with_columns(departure=value / value.mean().over(_BLOCK) - 1).drop_nans()
    daily_cv = days.group_by(_BLOCK).agg(departure.std())["departure"].median()
    # A few wild days, such as a heat or a broken bin, would decide the two correlations alone.
    days = days.with_columns(departure.clip(-3 * daily_cv, 3 * daily_cv))
    pairs = days.join(days.with_columns(pl.col("day") + 1), on=[*_BLOCK, "day"])
    return Variation(
        daily_cv,
        _herd_share(days),
        pairs.select(pl.corr("departure", "departure_right")).item(),
        _scatter(rows) if (reports_a_day or 1) > 1 else None,
    )


def _herd_share(days):
    """The mean covariance of two cows on the same day, over the variance."""
    departure = pl.col("departure")
    together = days.filter(pl.len().over("day") >= _MATES_MIN)
    if len(together) < len(days) / 2:
        return None
    mates = ((departure.sum() - departure) / (pl.len() - 1)).over("day")
    return together.select((departure * mates).mean() / departure.pow(2).mean()).item()


def _scatter(rows):
    value = pl.col("value")
    by_time = rows.group_by(*_BLOCK, pl.col("time_us") % DAY_US).agg(mean=value.mean(), variance=value.var())
    own = by_time.group_by(_BLOCK).agg(scatter=pl.col("variance").mean().sqrt() / pl.col("mean").mean())
    return own["scatter"].drop_nans().median()
