"""The barns, and one barn's air, forecasts, alerts and events."""

import polars as pl
from fastapi import Response

from herdline.domain import kinds
from herdline.domain.errors import NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.time import Grid
from herdline.gateway.pages import events
from herdline.gateway.pages.barn_cards import SHOWN, barn_cards
from herdline.gateway.pages.charts import Chart
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.own_charts import own_charts
from herdline.gateway.pages.visit import Visit
from herdline.v1.timelines_pb2 import Forecast
from herdline.wire.timelines import during, estimated, measured

_CARDS_PER_PAGE = 12
_FINE_DAYS_MAX = 3
_TWO_HOURS_OF_STEPS = 12


@page("/farms/{farm}/barns")
def barns(visit: Visit) -> Response:
    every, first = list(visit.call("Herds.ListBarns").barns), visit.number("skip")
    cards = barn_cards(visit, every[first : first + _CARDS_PER_PAGE])
    return visit.render("barns", cards=cards, total=len(every), size=_CARDS_PER_PAGE)


@page("/farms/{farm}/barn")
def barn(visit: Visit) -> Response:
    name, every = visit.text("barn"), visit.call("Herds.ListBarns").barns
    if not (own := [barn for barn in every if barn.name == name]):
        raise NotFoundError(f"this farm has no barn {name!r}")
    (card,) = barn_cards(visit, own)
    period = visit.period(2, card.newest_us)
    grid = Grid.TEN_MINUTES if period.days <= _FINE_DAYS_MAX else Grid.HOUR
    (timeline,) = visit.call(
        "Timelines.GetTimelines", barns=[name], grid=grid.name.lower(), **during(period)
    ).timelines
    table = measured(timeline, dict.fromkeys((*SHOWN, *kinds.CLIMATE.number_names)))
    if visit.text("download"):
        return visit.download(f"{name}-climate", table.select(pl.lit(name).alias("barn"), pl.all()))
    forecast = Forecast()
    if grid is Grid.TEN_MINUTES:
        asked = {"family": "barn_climate", "subjects": [name], "steps_ahead": _TWO_HOURS_OF_STEPS}
        (forecast,) = visit.call("Timelines.GetForecasts", **asked, **during(period)).forecasts
    charts = {}
    for variable in table.columns[1:]:
        chart = Chart(period, grid, visit.units.variable(variable), legend=False)
        chart.past_forecasts(forecast, variable, "Earlier forecast").line(table, variable, "Measured")
        chart.forecast(estimated(forecast.newest.estimates, variable), "Forecast", "dot")
        charts[variable] = chart.figure
    return visit.render(
        "barn",
        card=card,
        barns=every,
        period=period,
        grid=grid,
        charts=charts,
        own=own_charts(visit, Subject.BARN, name, period),
        forecast=forecast,
        alerts=[
            a for a in visit.call("Alerts.GetWorklist", barn=name, page_size=1000).alerts if not a.animal
        ],
        events=events.of(visit, [name], **events.times_shown(visit, period)),
    )
