"""Models: which version answers for each family, and how it does beside the baseline. And how the alerts do."""

from fastapi import Response

from herdline.domain.errors import InvalidError, LimitError, NotEnoughDataError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.alerts.alert_evaluation import DAYS
from herdline.wire.times import stamp

_FAMILIES = {
    "behavior": ("Behavior", "What an animal does each second, from its collar."),
    "stress": ("Stress", "Normal, mild or high, from changes in the daily rhythm."),
    "animal_state": ("Animal forecast", "Each hourly indicator, up to 12 hours ahead."),
    "barn_climate": ("Barn forecast", "Temperature, humidity and CO₂, up to 2 hours ahead."),
    "intake": ("Feed intake", "Daily intake, from weight, water and weather."),
}


@page("/farms/{farm}/models")
def models(visit: Visit) -> Response:
    return _render(visit)


@page("/farms/{farm}/models/alerts", "POST")
def evaluate_alerts(visit: Visit) -> Response:
    """A post, since an open page gets its own address again every few seconds, and a replay is too slow for that."""
    first, last = visit.text("from"), visit.text("to")
    try:
        period = visit.calendar.period(first, last, DAYS, 0)
        asked = {"start": first and stamp(period.start_us), "end": last and stamp(period.end_us)}
        given = {name: time for name, time in asked.items() if time}
        return _render(visit, evaluation=visit.call("AlertEvaluation.EvaluateAlerts", **given))
    except (InvalidError, LimitError, NotEnoughDataError) as error:
        return _render(visit, problem=str(error))


def _render(visit: Visit, evaluation: object = None, problem: str = "") -> Response:
    found = visit.call("Models.ListModels")
    return visit.render(
        "models", families=_FAMILIES, found=found, evaluation=evaluation, problem=problem, days=DAYS
    )


@page("/farms/{farm}/models", "POST")
def change_model(visit: Visit) -> Response:
    if version := visit.number("version"):
        visit.call("Models.PromoteModel", family=visit.text("family"), version=version)
    else:
        visit.call("Models.RollBackModel", family=visit.text("family"), from_version=visit.number("live"))
    return redirect(visit.to("models", done="switched"))
