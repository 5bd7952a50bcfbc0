"""What a collar saw: a day's behavior by the minute, and one minute's raw signal."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import polars as pl

from herdline.domain.period import Period
from herdline.domain.time import MINUTE_US, SECOND_US
from herdline.gateway.pages.charts import COLORS, FAINT, Json, clock, plain
from herdline.gateway.pages.visit import Visit
from herdline.v1.timelines_pb2 import BehaviorLane
from herdline.wire.timelines import during
from herdline.wire.times import stamp, stamp_us

_AXES = {"x_g": "#2f6fb0", "y_g": "#3f9b5f", "z_g": "#c2620a"}


@dataclass(frozen=True)
class Collar:
    day: Period
    lanes: list[BehaviorLane]
    """Every behavior of the day."""
    shown: list[BehaviorLane]
    minutes_us: np.ndarray
    minute_us: int
    signal: pl.DataFrame
    """time_us, x_g, y_g, z_g and behavior, for that minute."""

    @classmethod
    def read(cls, visit: Visit, animal: str, period: Period, behavior: str) -> "Collar":
        """The chosen minute and its day; by default, the last day and its last whole minute."""
        chosen, day = visit.text("minute"), period.last_days(1)
        minute_us = visit.calendar.parse(chosen) // MINUTE_US * MINUTE_US if chosen else 0
        if chosen:
            day = visit.calendar.period("", "", 1, minute_us)
        timeline = visit.call("Timelines.GetBehaviorTimeline", animal=animal, **during(day))
        lanes = list(timeline.lanes)
        minutes_us = stamp_us(timeline.start) + MINUTE_US * np.arange(len(lanes[0].seconds) if lanes else 0)
        if lanes and not chosen:
            heard = np.sum([list(lane.seconds) for lane in lanes], axis=0)
            minute_us = int(minutes_us[heard == heard.max()][-1])
        shown = [lane for lane in lanes if behavior in ("", lane.behavior, lane.indicator)]
        signal = _signal(visit, animal, minute_us) if minute_us else pl.DataFrame()
        return cls(day, lanes, shown, minutes_us, minute_us, signal)

    @property
    def by_minute(self) -> pl.DataFrame:
        rows = [
            (time_us, lane.behavior, seconds)
            for lane in self.shown
            for time_us, seconds in zip(self.minutes_us.tolist(), lane.seconds, strict=True)
            if seconds
        ]
        columns = {"time_us": pl.Int64, "behavior": pl.String, "seconds": pl.Int64}
        return pl.DataFrame(rows, columns, orient="row").sort("time_us", "behavior")

    @property
    def timeline_figure(self) -> Json:
        """A lane for each behavior, in which a minute's bar is as high as its share of that minute."""
        zone, data = self.day.timezone, []
        minutes = np.array(clock(self.minutes_us, zone))
        for row, lane in enumerate(self.shown):
            seconds = np.array(list(lane.seconds))
            bars: Json = {"x": minutes[seconds > 0].tolist(), "customdata": seconds[seconds > 0].tolist()}
            bars |= {"y": (seconds[seconds > 0] / 75).round(3).tolist(), "base": -row - 0.4, "width": 60_000}
            style = {
                "marker": {"color": COLORS.get(lane.indicator, FAINT)},
                "hovertemplate": "%{customdata} s",
            }
            data.append({"type": "bar", "name": plain(lane.behavior), "offset": 0, **bars, **style})
        ticks = {"tickvals": [-row for row in range(len(data))], "ticktext": [bar["name"] for bar in data]}
        x0, x1 = clock([self.minute_us, self.minute_us + MINUTE_US], zone)
        chosen = {"type": "rect", "x0": x0, "x1": x1, "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 1}}
        return {
            "data": data,
            "layout": {
                "xaxis": {"type": "date", "hoverformat": "%H:%M"},
                "yaxis": {**ticks, "range": [0.5 - len(data), 0.5], "showgrid": False, "zeroline": False},
                "barmode": "overlay",
                "showlegend": False,
                "shapes": [chosen],
            },
        }

    @property
    def signal_figure(self) -> Json:
        second = ((self.signal["time_us"] - self.minute_us) / SECOND_US).round(3).to_list()
        colors = {lane.behavior: COLORS.get(lane.indicator, FAINT) for lane in self.lanes}
        shapes = []
        for label, run in groupby(zip(self.signal["behavior"], second, strict=True), lambda pair: pair[0]):
            times = [time for _, time in run]
            if label:
                place: Json = {
                    "x0": int(times[0]),
                    "x1": int(times[-1]) + 1,
                    "yref": "paper",
                    "y0": 0,
                    "y1": 1,
                }
                name = {
                    "text": plain(label) if times[-1] - times[0] > 8 else "",
                    "textposition": "top left",
                    "yanchor": "bottom",
                }
                style: Json = {
                    "fillcolor": f"{colors.get(label, FAINT)}26",
                    "line": {"width": 0},
                    "layer": "below",
                }
                shapes.append({"type": "rect", **place, **style, "label": name})
        lines = [
            {"x": second, "y": self.signal[axis].to_list(), "name": axis[0], "mode": "lines"}
            | {"line": {"color": color, "width": 1}}
            for axis, color in _AXES.items()
        ]
        axes: Json = {"xaxis": {"range": [0, 60], "ticksuffix": " s"}, "yaxis": {"title": {"text": "g"}}}
        return {
            "data": lines,
            "layout": {
                **axes,
                "shapes": shapes,
                "legend": {"orientation": "h", "y": -0.15},
                "margin": {"l": 8, "r": 8, "t": 22, "b": 8},
            },
        }


def _signal(visit: Visit, animal: str, minute_us: int) -> pl.DataFrame:
    asked = {"subjects": [animal], "start": stamp(minute_us), "end": stamp(minute_us + MINUTE_US)}
    times, samples = [np.empty(0, np.int64)], [np.empty((0, 3))]
    for block in visit.call("Readings.ListReadings", kind="acceleration", **asked).batch.acceleration:
        samples.append(np.frombuffer(block.samples_mg, "<i2").reshape(-1, 3) / 1000)
        offset_us = np.rint(np.arange(len(samples[-1])) * SECOND_US / block.rate_hz).astype(np.int64)
        times.append(stamp_us(block.time) + offset_us)
    time_us = np.concatenate(times)
    frames = visit.call("Predictions.ListBehavior", **asked).frames
    labels = {frame.time.seconds: frame.behaviors[0] for frame in frames}
    behavior = pl.Series([labels.get(second) for second in (time_us // SECOND_US).tolist()], dtype=pl.String)
    axes = dict(zip(_AXES, np.concatenate(samples).T, strict=True))
    return pl.DataFrame({"time_us": time_us, **axes, "behavior": behavior}).sort("time_us")
