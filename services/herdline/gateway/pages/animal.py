"""One animal: what it did, what was expected of it, and what it drank, ate, gave and weighed."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import polars as pl
from fastapi import Response

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.period import Period
from herdline.domain.time import DAY_US, Grid, Steps
from herdline.gateway.pages import events
from herdline.gateway.pages.amounts import CHARTED, Amounts
from herdline.gateway.pages.charts import COLORS, Chart, Json, converted
from herdline.gateway.pages.collar import Collar
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.herd import newest_behavior, present_label
from herdline.gateway.pages.own_charts import OwnChart, own_charts
from herdline.gateway.pages.rhythm import USUAL_DAYS, rhythm, rhythm_figure
from herdline.gateway.pages.visit import Visit, redirect
from herdline.models.families.stress.answers import FAR_SCORE, LEVELS
from herdline.models.families.stress.record import RHYTHM_PERIOD_H_MAX
from herdline.v1.herds_pb2 import AnimalRecord
from herdline.v1.timelines_pb2 import Forecast, Timeline
from herdline.wire.timelines import during, estimated, measured
from herdline.wire.times import stamp, stamp_us

_BUDGET = ("feeding_min", "rumination_min", "drinking_min", "active_min", "intense_min", "resting_min")
_HOURLY = tuple(dict.fromkeys((*_BUDGET, *(name for name, number in CHARTED.items() if number.hourly))))
_HOURLY_BARS_DAYS_MAX = 7
_DAYS, _AMOUNT_DAYS_MIN = 3, 14
_DOWNLOADS = ("budget", "timeline", "signal", "rhythm", "forecast", "amounts")


@page("/farms/{farm}/animal")
def animal(visit: Visit) -> Response:
    typed = visit.text("animal")
    try:
        found = visit.call("Herds.ListAnimals", subjects=[typed]).animals
    except NotFoundError:
        found = visit.call("Herds.ListAnimals", search=typed, page_size=2).animals
    if len(found) != 1:
        return redirect(visit.to("herd", search=typed))
    view, name = AnimalView(visit, found[0]), found[0].name
    if part := visit.text("download"):
        if part not in _DOWNLOADS:
            raise InvalidError(f"there is no download {part!r}")
        table = getattr(view, f"{part}_table").select(pl.repeat(name, pl.len()).alias("animal"), pl.all())
        return visit.download(f"{name}-{part}", table)
    return visit.render("animal", view=view, colors=COLORS)


class AnimalView:
    """Each part is read when the page or a download first asks for it."""

    def __init__(self, visit: Visit, record: AnimalRecord) -> None:
        self._visit, self._zone, self.record = visit, visit.farm.timezone, record
        self.name = name = record.name
        seconds = newest_behavior(visit, [name])
        self.has_collar, self.doing = bool(seconds), "".join(map(present_label, seconds))
        self.behavior, self._units = visit.text("behavior"), visit.units
        self._choose_periods(max((stamp_us(one.origin) for one in seconds), default=0))

    def _choose_periods(self, collar_us: int) -> None:
        """With no dates, her hours end with her tag's readings, and her days go on to any later weighing."""
        visit, now_us = self._visit, self._visit.calendar.now_us
        her = self._timeline("day", now_us, now_us + 1)
        self.last_seen_us, newest_us = (
            max(stamp_us(time), collar_us) for time in (her.last_seen, her.newest)
        )
        self.period = visit.period(_DAYS, max(stamp_us(her.newest_activity), collar_us) or newest_us)
        self._amounts_period = self.period.last_days(max(self.period.days, _AMOUNT_DAYS_MIN))
        if not visit.has_dates:
            first = self._amounts_period.first.isoformat()
            self._amounts_period = visit.calendar.fitted(first, "", 1, newest_us, keep_last=True)

    def _timeline(self, grid: str, start_us: int, end_us: int, **asked: Any) -> Timeline:
        asked |= {"animals": [self.name], "grid": grid, "start": stamp(start_us), "end": stamp(end_us)}
        return self._visit.call("Timelines.GetTimelines", **asked).timelines[0]

    def _chart(self, period: Period, grid: Grid, name: str, legend: bool = True) -> Chart:
        return Chart(period, grid, self._units.variable(name), legend)

    def _forecast(self, family: str, **asked: Any) -> Forecast:
        return self._visit.call(
            "Timelines.GetForecasts", family=family, subjects=[self.name], **asked
        ).forecasts[0]

    def _within(self, table: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
        chosen = [name for name in names if name in table]
        table = table.filter(pl.col("time_us") >= self.period.start_us).select("time_us", *chosen)
        return table.filter(pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in chosen)))

    @cached_property
    def _hours(self) -> Timeline:
        start_us = min(self.period.start_us, self.period.end_us - (USUAL_DAYS + 2) * DAY_US)
        return self._timeline("hour", start_us, self.period.end_us, share_long_readings=True)

    @cached_property
    def _hourly(self) -> pl.DataFrame:
        return measured(self._hours, _HOURLY)

    def period_h(self, name: str) -> float:
        """How long the tag's readings of a variable are, if longer than an hour; else 1."""
        return self._hours.period_h.get(name, 1)

    @cached_property
    def _daily_budget(self) -> pl.DataFrame:
        return measured(self._timeline("day", self.period.start_us, self.period.end_us), _BUDGET)

    @cached_property
    def collar(self) -> Collar:
        return Collar.read(self._visit, self.name, self.period, self.behavior)

    @cached_property
    def indicators(self) -> list[str]:
        return [name for name in _BUDGET if name in self._hourly] or self._daily_budget.columns[1:]

    @cached_property
    def _indicator(self) -> str:
        """The time budget that the behavior filter stands for."""
        if not self.behavior or self.behavior in kinds.MINUTES:
            return self.behavior
        return next((lane.indicator for lane in self.collar.lanes if lane.behavior == self.behavior), "none")

    @cached_property
    def budget_grid(self) -> Grid:
        hourly = self.period.days <= _HOURLY_BARS_DAYS_MAX and any(name in self._hourly for name in _BUDGET)
        return Grid.HOUR if hourly and max(map(self.period_h, _BUDGET)) == 1 else Grid.DAY

    @cached_property
    def budget_table(self) -> pl.DataFrame:
        table = self._hourly if self.budget_grid is Grid.HOUR else self._daily_budget
        return self._within(table, [self._indicator] if self._indicator else _BUDGET)

    @property
    def budget_summary(self) -> tuple[str, dict[str, float]]:
        """A heading, and each behavior's minutes. An average day needs every hour of the clock."""
        table, steps = self.budget_table, Steps(self.budget_grid, self._zone)
        clock = pl.Series("clock", steps.clock_hour(steps.at(table["time_us"].to_numpy())))
        means = table.drop("time_us").group_by(clock).mean().drop("clock")
        if self.budget_grid is Grid.DAY:
            return "On an average day", table.drop("time_us").mean().row(0, named=True)
        if len(means) < 24:
            return f"In the {len(table)} h recorded", table.drop("time_us").sum().row(0, named=True)
        return "On an average day", means.sum().row(0, named=True)

    @property
    def budget_figure(self) -> Json | None:
        chart = self._chart(self.period, self.budget_grid, "active_min", legend=False)
        for name in self.budget_table.columns[1:]:
            chart.bars(self.budget_table, name)
        return chart.figure

    @property
    def timeline_table(self) -> pl.DataFrame:
        return self.collar.by_minute

    @property
    def signal_table(self) -> pl.DataFrame:
        return self.collar.signal

    @cached_property
    def measures(self) -> list[str]:
        return self._hourly.columns[1:]

    @cached_property
    def measure(self) -> str:
        """The hourly variable whose rhythm and forecast are shown."""
        wanted = (self._visit.text("measure"), self._indicator, "rumination_min", *self.measures)
        return next((name for name in wanted if name in self.measures), "")

    @cached_property
    def rhythm_table(self) -> pl.DataFrame:
        return (
            rhythm(
                converted(self._hourly.select("time_us", self.measure), self._units.variable(self.measure)),
                self.measure,
                self._zone,
            )
            if self.measure and self.period_h(self.measure) <= RHYTHM_PERIOD_H_MAX
            else pl.DataFrame()
        )

    @property
    def rhythm_figure(self) -> Json | None:
        return rhythm_figure(self.rhythm_table, self.measure, self._units.variable(self.measure).unit)

    @cached_property
    def stress(self) -> Any:
        """The newest answer of the period's last two days."""
        return self._forecast("stress", **during(self.period.last_days(2))).newest

    @property
    def stress_level(self) -> str:
        """The level fades while an animal stays ill, so a high score is shown in place of a normal level."""
        level = next((LEVELS[int(one.value)] for one in self.stress.estimates if one.target == "level"), "")
        far = any(one.target == "score" and one.value >= FAR_SCORE for one in self.stress.estimates)
        return "far from usual" if far and level == "normal" else level

    @cached_property
    def forecast(self) -> Forecast:
        return self._forecast(
            "animal_state", steps_ahead=self._visit.number("ahead", 1), **during(self.period)
        )

    @property
    def forecast_table(self) -> pl.DataFrame:
        expected = estimated([*self.forecast.past, *self.forecast.newest.estimates], self.measure)
        expected = converted(expected, self._units.variable(self.measure))
        actual = self._within(self._hourly, [self.measure])
        return actual.join(expected, on="time_us", how="full", coalesce=True).sort("time_us")

    @property
    def forecast_figure(self) -> Json | None:
        chart, forecast = self._chart(self.period, Grid.HOUR, self.measure), self.forecast
        chart.past_forecasts(forecast, self.measure, f"Forecast {forecast.steps_ahead} h earlier")
        chart.line(self._within(self._hourly, [self.measure]), self.measure, "What happened")
        chart.forecast(estimated(forecast.newest.estimates, self.measure), "Newest forecast", "dot")
        return chart.figure

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self._visit, self.name, self._amounts_period)

    @property
    def amounts_table(self) -> pl.DataFrame:
        return self.amounts.table

    @property
    def own_charts(self) -> list[OwnChart]:
        return own_charts(self._visit, Subject.ANIMAL, self.name, self._amounts_period)

    @property
    def alerts(self) -> list[Any]:
        asked = {"animal": self.name, "page_size": 10, **events.times_shown(self._visit, self.period)}
        return list(self._visit.call("Alerts.ListAlerts", **asked).alerts)

    @property
    def events(self) -> tuple[list[Any], list[Any]]:
        """Her own, which with no dates chosen are all of them, and her barn's."""
        visit, barn = self._visit, self.record.barn
        own = events.of(visit, [self.name], **(during(self.period) if visit.has_dates else {}))
        barns = events.of(visit, [barn], **events.times_shown(visit, self.period)) if barn else []
        # An animal and a barn may have one name.
        return [one for one in own if one.animal], [one for one in barns if not one.animal]
