"""Plotly figures as plain JSON. `static/charts.js` adds the house style."""

import html
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from herdline.domain.period import Period
from herdline.domain.time import Grid, Steps
from herdline.domain.variables import Variable, variable
from herdline.v1.predictions_pb2 import Model
from herdline.v1.timelines_pb2 import Forecast
from herdline.wire.timelines import estimated

Json = dict[str, Any]

INK, FORECAST, BAND, FAINT = "#1f4d3a", "#c2620a", "rgba(226, 135, 38, 0.18)", "#9aa8a0"
COLORS = {
    "feeding_min": "#3f9b5f",
    "rumination_min": "#2f6fb0",
    "resting_min": "#b9c4cf",
    "active_min": "#e8b23a",
    "intense_min": "#d0503c",
    "drinking_min": "#52bfd0",
    "water_l": "#2f6fb0",
    "dmi_kg": "#3f9b5f",
    "feed_kg": "#3f9b5f",
    "milk_kg": "#52bfd0",
}
_DASHES = ("solid", "dash", "dashdot")
_DAYS_EACH_TICKED = 5


def plain(text: str) -> str:
    """Plotly reads tags in its labels, and users' text must stay text."""
    return html.escape(text, quote=False)


def clock(time_us: Iterable[int], timezone: str) -> list[str]:
    """Plotly knows no zones, so it is given what the farm's clock showed."""
    times = pl.lit(pl.Series(list(time_us), dtype=pl.Int64)).cast(pl.Datetime("us", "UTC"))
    return pl.select(times.dt.convert_time_zone(timezone).dt.strftime("%F %T%.f")).to_series().to_list()


def converted(table: pl.DataFrame, shown: Variable) -> pl.DataFrame:
    """For a table whose every column but `time_us` is a metric value of one variable."""
    return table.with_columns(shown.convert(pl.exclude("time_us")).round(3))


def model_name(model: Model) -> str:
    return "baseline" if model.baseline else f"model {model.version}"


class Chart:
    """Metric tables with a `time_us` column, drawn on one grid in the farm's units. A missing step breaks the line."""

    def __init__(self, period: Period, grid: Grid, shown: Variable, legend: bool = True) -> None:
        self._period, self._steps, self._variable = period, Steps(grid, period.timezone), shown
        self._legend, self._last_us = legend, period.end_us - grid.value
        self.data: list[Json] = []

    @property
    def figure(self) -> Json | None:
        """The axis spans the period, since Plotly would give a single point one of a millisecond."""
        if not self.data:
            return None
        grid, shown = self._steps.grid, self._variable
        ends_us = self._period.start_us - grid.value // 2, self._last_us + grid.value // 2
        x: Json = {
            "type": "date",
            "range": clock(ends_us, self._period.timezone),
            "hoverformat": "%a %-d %b, %H:%M",
        }
        if grid is Grid.DAY:
            x |= {"hoverformat": "%a %-d %b", "tickformat": "%-d %b"}
            x |= {"dtick": grid.value // 1000} if self._period.days <= _DAYS_EACH_TICKED else {}
        y = {"title": {"text": shown.unit}, "hoverformat": f",.{shown.decimals}f"}
        layout = {
            "xaxis": x,
            "yaxis": y,
            "barmode": "stack",
            **({} if self._legend else {"showlegend": False}),
        }
        return {"data": self.data, "layout": layout}

    def bars(self, table: pl.DataFrame, column: str, name: str = "") -> "Chart":
        if points := self._points(table, column):
            style = {"marker": {"color": COLORS.get(column, INK)}, "name": name or variable(column).label}
            self.data.append(
                {"type": "bar", "width": 0.85 * self._steps.grid.value / 1000, **points, **style}
            )
        return self

    def line(
        self, table: pl.DataFrame, column: str, name: str = "", color: str = INK, **style: Any
    ) -> "Chart":
        if points := self._points(table, column):
            # A value with a gap on each side has no line to show it.
            y = [None, *points["y"], None]
            alone = any(a is c is None and b is not None for (a, b), (_, c) in pairwise(pairwise(y)))
            look: Json = {"mode": "lines+markers" if alone else "lines", "marker": {"size": 5}}
            look["line"] = {"color": color, "width": 1.8}
            self.data.append({**points, "name": name or variable(column).label, **look, **style})
        return self

    def past_forecasts(self, forecast: Forecast, target: str, name: str) -> "Chart":
        """A line for each model that made some of them."""
        estimates, several = iter(forecast.past), len(forecast.past_models) > 1
        for number, part in enumerate(forecast.past_models):
            # With one model throughout, the caption names it.
            named = several or part.model != forecast.newest.model
            label = f"{name}, {model_name(part.model)}" if named else name
            self.forecast(
                estimated(islice(estimates, part.count), target), label, _DASHES[number % len(_DASHES)]
            )
        return self

    def forecast(self, table: pl.DataFrame, name: str, dash: str = "solid") -> "Chart":
        if edge := self._points(table, "upper"):
            # Plotly fills across gaps, so each unbroken stretch is a shape of its own.
            x, low, high = edge["x"], self._points(table, "lower")["y"], edge["y"]
            cuts = [-1, *(at for at, value in enumerate(high) if value is None), len(high)]
            runs = [slice(a + 1, b) for a, b in pairwise(cuts) if b > a + 1]
            self.data.append(
                {
                    "x": [at for run in runs for at in (*x[run], *x[run][::-1], None)],
                    "y": [y for run in runs for y in (*low[run], *high[run][::-1], None)],
                    "name": "80% interval",
                    "mode": "none",
                    "fill": "toself",
                    "fillcolor": BAND,
                    "hoverinfo": "skip",
                    "legendgroup": "interval",
                    "showlegend": not any("fill" in trace for trace in self.data),
                }
            )
        return self.line(table, "forecast", name, line={"color": FORECAST, "width": 1.6, "dash": dash})

    def _points(self, table: pl.DataFrame, column: str) -> Json:
        """In NumPy, since a page has dozens of small traces and each Polars query has a fixed cost."""
        if column not in table or table[column].null_count() == len(table):
            return {}
        time_us, y = table["time_us"].to_numpy(), table[column].to_numpy().astype(float)
        rows = np.flatnonzero(~np.isnan(y))
        rows = rows[time_us[rows].argsort(kind="stable")]
        self._last_us = max(self._last_us, int(time_us[rows[-1]]))
        step = self._steps.at(time_us[rows])
        values = dict(zip(step.tolist(), self._variable.convert(y[rows]).round(3).tolist(), strict=True))
        shown = sorted({*values, *(step[:-1] + 1).tolist()})
        return {
            "x": clock(self._steps.start_us(shown), self._steps.timezone),
            "y": [values.get(s) for s in shown],
        }
