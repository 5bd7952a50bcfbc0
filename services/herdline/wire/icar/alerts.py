"""Alerts as attention events and heats."""

from herdline.domain.alerts import Alert, AlertKind, Severity, State
from herdline.wire.icar.resource import OWN_SOURCE, Row
from herdline.wire.times import stamp

_CATEGORIES = {
    AlertKind.HEALTH: "Health",
    AlertKind.CALVING: "Behaviour",
    AlertKind.MATING: "Behaviour",
    **dict.fromkeys((AlertKind.HEAT, AlertKind.COLD, AlertKind.AIR), "Environment"),
}
_CAUSES = {
    "body_temp": "AnimalTemperature",
    "fever": "AnimalTemperature",
    "rumination": "LowerRumination",
    "feeding": "EatingLess",
    "down": "NoMovement",
    "lameness": "Lameness",
    "udder": "Mastitis",
    "fresh": "PostParturitionRisk",
    "stress": "Disturbance",
    "weight": "BodyCondition",
    "calving": "Parturition",
    "mating": "Activity",
}
"""By rule. Any other rule's cause is Health or Other, as its alert's category is."""
_PRIORITIES = {Severity.NOTICE: "Informational", Severity.WARNING: "Normal", Severity.URGENT: "Urgent"}


def time_text(time_us: int) -> str:
    return stamp(time_us).ToJsonString()


def resource(
    alert: Alert, id: str, changed_us: int, animal: tuple[str, str], location: tuple[str, str]
) -> Row:
    """An alert that was withdrawn, or that a person marked false, never happened: it is a deleted resource."""
    meta = {
        "source": OWN_SOURCE,
        "sourceId": id,
        "isDeleted": alert.withdrawn or alert.handled is State.FALSE,
    }
    shared = {
        "id": id,
        "meta": meta | {"created": time_text(alert.opened_us), "modified": time_text(changed_us)},
        "location": dict(zip(("scheme", "id"), location, strict=True)),
        "animal": dict(zip(("scheme", "id"), animal, strict=True)),
        "eventDateTime": time_text(alert.opened_us),
        "remark": f"{alert.title}. {alert.reason}" if alert.signs else "The animal was deleted.",
    }
    return (_heat(alert) if alert.kind is AlertKind.ESTRUS else _attention(alert)) | shared


def _attention(alert: Alert) -> Row:
    category = _CATEGORIES.get(alert.kind, "Other")
    otherwise = "Health" if category == "Health" else "Other"
    causes = dict.fromkeys(_CAUSES.get(sign.rule, otherwise) for sign in alert.signs)
    found = {
        "resourceType": "icarAttentionEventResource",
        "category": category,
        "causes": list(causes) or ["Undefined"],
        "priority": _PRIORITIES[alert.severity],
        "deviceAttentionScore": round(alert.strength, 2),
    }
    return found | _ended(alert, "alertEndDateTime")


def _heat(alert: Alert) -> Row:
    found: Row = {"resourceType": "icarReproHeatEventResource", "certainty": "Suspect"}
    for sign in alert.signs[:1]:
        if sign.onset_us:
            found["commencementDateTime"] = time_text(sign.onset_us)
        # An animal that is recorded as pregnant gets no time to inseminate.
        if sign.inseminate_us:
            window = dict(
                zip(("startDateTime", "endDateTime"), map(time_text, sign.inseminate_us), strict=True)
            )
            found |= {"certainty": "InHeat", "optimumInseminationWindow": [window]}
    return found | _ended(alert, "expirationDateTime")


def _ended(alert: Alert, name: str) -> Row:
    """An alert that a person has closed needs no more attention, though its episode may go on."""
    end_us = alert.cleared_us or (alert.updated_us if alert.handled is State.CLOSED else None)
    return {name: time_text(end_us)} if end_us else {}
