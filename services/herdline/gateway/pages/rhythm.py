"""An animal's circadian curve: its last 24 hours beside the week before, by the hour of the clock."""

import numpy as np
import polars as pl

from herdline.domain.time import DAY_US, Grid, Steps
from herdline.gateway.pages.charts import COLORS, FAINT, INK, Json

USUAL_DAYS = 7
_HOURS_MIN = 18
_HARMONICS = 3


def rhythm(hourly: pl.DataFrame, name: str, timezone: str) -> pl.DataFrame:
    """hour, then `recent` and `usual`, each also as a `_curve`; no rows with too few hours."""
    known = hourly.select("time_us", name).drop_nulls()
    steps, newest_us = Steps(Grid.HOUR, timezone), known["time_us"][-1]
    known = known.with_columns(hour=steps.clock_hour(steps.at(known["time_us"].to_numpy())).astype(np.int64))
    means = known.group_by("hour").agg(
        recent=pl.col(name).filter(pl.col("time_us") > newest_us - DAY_US).mean(),
        usual=pl.col(name)
        .filter(
            pl.col("time_us").is_between(newest_us - (USUAL_DAYS + 1) * DAY_US, newest_us - DAY_US, "right")
        )
        .mean(),
    )
    table = pl.DataFrame({"hour": range(24)}).join(means, on="hour", how="left", maintain_order="left")
    if table["recent"].count() < _HOURS_MIN:
        return table.clear()
    curves = {f"{part}_curve": _smooth(table[part].to_numpy()) for part in ("recent", "usual")}
    return table.with_columns(**curves).fill_nan(None).with_columns(pl.col(pl.Float64).round(2))


def _smooth(values: np.ndarray) -> np.ndarray:
    """The first harmonics of the day, fitted to the hours that have a value."""
    known = ~np.isnan(values)
    if known.sum() < _HOURS_MIN:
        return np.full(24, np.nan)
    angle = np.outer(np.arange(24), np.arange(_HARMONICS + 1)) * 2 * np.pi / 24
    waves = np.hstack([np.cos(angle), np.sin(angle[:, 1:])])
    return (waves @ np.linalg.lstsq(waves[known], values[known])[0]).clip(0)


def rhythm_figure(table: pl.DataFrame, name: str, unit: str) -> Json | None:
    if not len(table):
        return None
    hours, color = table["hour"].to_list(), INK if name == "resting_min" else COLORS.get(name, INK)
    data = [
        {
            "y": table["usual_curve"].to_list(),
            "name": "The week before",
            "line": {"color": FAINT, "dash": "dash"},
        },
        {"y": table["recent_curve"].to_list(), "name": "Last 24 hours", "line": {"color": color}},
        {
            "y": table["recent"].to_list(),
            "name": "Hourly",
            "mode": "markers",
            "marker": {"color": color, "size": 4},
        },
    ]
    layout = {
        "xaxis": {"dtick": 6, "zeroline": False, "tickformat": "02d", "ticksuffix": ":00"},
        "yaxis": {"title": {"text": unit}, "hoverformat": ".1f"},
    }
    return {"data": [{"x": hours, "mode": "lines", **trace} for trace in data], "layout": layout}
