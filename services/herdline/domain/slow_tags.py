"""Telling a slow tag, which reports every two hours or more, from an hourly one that loses reports."""

import numpy as np
import polars as pl

from herdline.domain.kinds import Kind
from herdline.domain.kinds.activity import UNSTATED_PERIOD_S
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US

RESENT_US = 45 * SECOND_US
"""Reports closer than this are one report, stamped twice."""
_JITTER = 0.05
"""Wide enough for a late report, and for a day of 23 or 25 hours."""
_GAPS_NEEDED = {hours * HOUR_US: 3 for hours in (2, 3, 4, 6, 8, 12)} | {DAY_US: 2}
"""An hourly tag that loses reports also leaves such gaps, but seldom several with no shorter ones."""
_SHORTER_SHARE_MAX = 0.1
SLOW_US = int(min(_GAPS_NEEDED) * (1 - _JITTER))
"""A report with another nearer than this covers an hour at most."""
EVIDENCE_US = 3 * DAY_US
"""How far to each side of a report its tag's spacing is looked for."""


def slow_periods(kind: Kind, reports: pl.DataFrame) -> pl.DataFrame:
    """source_id, time_us and shown_s, for the reports whose every column keeps a period of over an hour."""
    key, track = ["source_id", "time_us"], ["source_id", "variable"]
    cells = reports.unpivot(list(kind.counted), index=key).filter(pl.col("value").is_not_nan())
    cells = cells.sort(*track, "time_us").with_columns(gap=pl.col("time_us").diff().over(track))
    gap = pl.when(pl.col("gap") >= RESENT_US).then("gap")
    usual = gap.quantile(_SHORTER_SHARE_MAX, "lower")
    period_us = pl.coalesce(
        pl.when(_is_about(usual, period_us) & (_is_about(gap, period_us).sum() >= needed)).then(period_us)
        for period_us, needed in _GAPS_NEEDED.items()
    )
    cells = cells.join(cells.group_by(track).agg(period_us=period_us), track, maintain_order="left")
    room = pl.min_horizontal(gap, gap.shift(-1), np.inf) / pl.col("period_us")
    shown_s = pl.when(room >= 1 - _JITTER).then(pl.col("period_us") // SECOND_US).otherwise(UNSTATED_PERIOD_S)
    shown = cells.with_columns(shown_s=shown_s).group_by(key).agg(pl.min("shown_s"))
    return shown.filter(pl.col("shown_s") > UNSTATED_PERIOD_S)


def _is_about(gap_us: pl.Expr, period_us: int) -> pl.Expr:
    return (gap_us / period_us - 1).abs() <= _JITTER
