"""Settings: the farm's units, its alert rules, and its webhooks with what could not be delivered."""

from fastapi import Response

from herdline.alerts.rule import all_rules
from herdline.domain.errors import InvalidError
from herdline.domain.variables import Variable
from herdline.features.life import STAGES
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.alerts.worklist import ID_MAX


@page("/farms/{farm}/settings")
def settings(visit: Visit) -> Response:
    return _settings_page(visit, "")


def _settings_page(visit: Visit, problem: str) -> Response:
    webhooks = visit.call("Alerts.ListWebhooks").webhooks if visit.may("Alerts.ListWebhooks") else None
    return visit.render(
        "settings",
        400 if problem else 200,
        problem=problem,
        barns=visit.call("Herds.ListBarns").barns,
        stages=STAGES,
        threshold_of=lambda rule: _threshold(visit, rule.name),
        rules=visit.call("Alerts.ListAlertRules").rules,
        webhooks=webhooks,
        failures={
            hook.id: visit.call("Alerts.ListWebhookFailures", id=hook.id).failures for hook in webhooks or ()
        },
    )


@page("/farms/{farm}/settings/rule", "POST")
def set_rule(visit: Visit) -> Response:
    """An empty field keeps to the default, which differs between the species of one farm."""
    of, _, name = visit.text("where").partition(":")
    where = {of: name} if of in ("barn", "stage") else {}
    shown, known = _threshold(visit, visit.text("rule")), all_rules().get(visit.text("rule"))
    try:
        if (threshold := _decimal(visit, "threshold")) is not None:
            threshold = round(shown.to_stored(threshold), 9)
            if (knob := known and known.threshold) and not (
                knob.low <= threshold <= knob.high or visit.text("reset")
            ):
                low, high = (f"{shown.convert(end):g}" for end in (knob.low, knob.high))
                raise InvalidError(f"threshold must be between {low} and {high} {shown.unit}")
        own = {
            "enabled": False if visit.text("enabled") == "off" else True if where else None,
            "threshold": threshold,
            "hours": _decimal(visit, "hours"),
        }
        rule = visit.call(
            "Alerts.SetAlertRule", name=visit.text("rule"), **where, **({} if visit.text("reset") else own)
        )
    except InvalidError as error:
        return _settings_page(visit, str(error))
    return redirect(f"{visit.to('settings', done='saved')}#rule-{rule.name}")


def _threshold(visit: Visit, name: str) -> Variable:
    """A rule's threshold in the farm's units. Half a degree above the usual is 0.9 °F above it, not 32.9."""
    if not ((rule := all_rules().get(name)) and rule.threshold):
        return Variable("Threshold")
    return visit.units.convert(
        Variable("Threshold", rule.threshold.unit), "`threshold` above" in rule.description
    )


@page("/farms/{farm}/settings/units", "POST")
def set_units(visit: Visit) -> Response:
    visit.call("Farms.UpdateFarm", settings={"units": visit.text("units")})
    return redirect(visit.to("settings", done="units"))


def _decimal(visit: Visit, name: str) -> float | None:
    try:
        return float(visit.text(name)) if visit.text(name) else None
    except ValueError:
        raise InvalidError(f"{name} must be a number") from None


@page("/farms/{farm}/settings/retry", "POST")
def retry_webhook(visit: Visit) -> Response:
    visit.call("Alerts.RetryWebhook", id=visit.number("id", most=ID_MAX))
    return redirect(f"{visit.to('settings', done='retried')}#webhooks")
