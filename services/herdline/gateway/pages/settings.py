"""Settings: the farm's alert rules, and its webhooks with what could not be delivered."""

from fastapi import Response

from herdline.domain.errors import InvalidError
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
    try:
        own = {
            "enabled": False if visit.text("enabled") == "off" else True if where else None,
            **{name: _decimal(visit, name) for name in ("threshold", "hours")},
        }
        rule = visit.call(
            "Alerts.SetAlertRule", name=visit.text("rule"), **where, **({} if visit.text("reset") else own)
        )
    except InvalidError as error:
        return _settings_page(visit, str(error))
    return redirect(f"{visit.to('settings', done='saved')}#rule-{rule.name}")


def _decimal(visit: Visit, name: str) -> float | None:
    try:
        return float(visit.text(name)) if visit.text(name) else None
    except ValueError:
        raise InvalidError(f"{name} must be a number") from None


@page("/farms/{farm}/settings/retry", "POST")
def retry_webhook(visit: Visit) -> Response:
    visit.call("Alerts.RetryWebhook", id=visit.number("id", most=ID_MAX))
    return redirect(f"{visit.to('settings', done='retried')}#webhooks")
