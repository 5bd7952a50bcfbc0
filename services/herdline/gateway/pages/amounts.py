"""An animal day by day: what she drank, ate, gave and weighed, with her estimated intake."""

import polars as pl

from herdline.domain import kinds
from herdline.domain.period import Period
from herdline.domain.time import Grid
from herdline.features.measures import ANIMAL_KINDS, Reduce
from herdline.gateway.pages.charts import Chart, Json, converted
from herdline.gateway.pages.visit import Visit
from herdline.wire.timelines import during, estimated, measured

CHARTED = {n.variable: n for kind in ANIMAL_KINDS for n in kind.numbers if n.reduce and n.label}
_AMOUNTS = sorted(
    (name for name in CHARTED if name not in kinds.BUDGETS.variables),
    key=lambda name: not CHARTED[name].trends,
)
"""The time budgets and the collar's signal have charts of their own."""


class Amounts:
    def __init__(self, visit: Visit, animal: str, period: Period) -> None:
        self.period, self._units, times = period, visit.units, during(period)
        (timeline,) = visit.call("Timelines.GetTimelines", animals=[animal], grid="day", **times).timelines
        (self.intake,) = visit.call(
            "Timelines.GetForecasts", family="intake", subjects=[animal], **times
        ).forecasts
        self.measured = measured(timeline, _AMOUNTS)
        self.estimated = {estimate.target for estimate in self.intake.past}

    @property
    def table(self) -> pl.DataFrame:
        table = self.measured
        for target in sorted(self.estimated):
            estimates = converted(estimated(self.intake.past, target), self._units.variable(target))
            named = pl.exclude("time_us").name.prefix(f"{self._units.column(target)}_")
            estimates = estimates.rename({"forecast": "estimate"}).select("time_us", named)
            table = table.join(estimates, on="time_us", how="full", coalesce=True)
        return table.sort("time_us")

    @property
    def figures(self) -> dict[str, Json]:
        figures = {}
        for name in _AMOUNTS:
            chart = Chart(self.period, Grid.DAY, self._units.variable(name))
            if CHARTED[name].reduce is Reduce.SUM:
                chart.bars(self.measured, name, "Measured")
            else:
                # What is measured only now and then, as weight is, has no gaps to show.
                chart.line(self.measured, name, mode="lines+markers", connectgaps=not CHARTED[name].hourly)
            if name in self.estimated:
                chart.past_forecasts(self.intake, name, "Estimated")
            if figure := chart.figure:
                figures[name] = figure
        return figures
