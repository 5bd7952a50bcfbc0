"""Models: which version answers for each family, and how it does beside the baseline."""

from fastapi import Response

from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect

_FAMILIES = {
    "behavior": ("Behavior", "What an animal does each second, from its collar."),
    "stress": ("Stress", "Normal, mild or high, from changes in the daily rhythm."),
    "animal_state": ("Animal forecast", "Each hourly indicator, up to 12 hours ahead."),
    "barn_climate": ("Barn forecast", "Temperature, humidity and CO₂, up to 2 hours ahead."),
    "intake": ("Feed intake", "Daily intake, from weight, water and weather."),
}


@page("/farms/{farm}/models")
def models(visit: Visit) -> Response:
    return visit.render("models", families=_FAMILIES, found=visit.call("Models.ListModels"))


@page("/farms/{farm}/models", "POST")
def change_model(visit: Visit) -> Response:
    if version := visit.number("version"):
        visit.call("Models.PromoteModel", family=visit.text("family"), version=version)
    else:
        visit.call("Models.RollBackModel", family=visit.text("family"))
    return redirect(visit.to("models", done="switched"))
