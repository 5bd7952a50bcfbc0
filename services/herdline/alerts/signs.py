"""The life of one sign: it is seen, it fades, and it ends."""

from dataclasses import replace

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.evidence import HOLDS, Evidence
from herdline.alerts.rule import all_rules
from herdline.domain.alerts import Alert, AlertKind, Severity, Sign
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US

_CALM_H = {
    AlertKind.HEALTH: 8,
    AlertKind.ESTRUS: 12,
    AlertKind.CALVING: 6,
    AlertKind.HEAT: 3,
    AlertKind.COLD: 3,
    AlertKind.AIR: 1,
}
"""How long a sign must be gone before it has ended."""
UNKNOWN_US = 72 * HOUR_US
"""How long a sign outlasts its readings. A sensor's own fault lasts until it is heard again."""
_NEAR_A_LIMIT_US = 6 * HOUR_US
"""Air that stays just under a limit is no longer at it, however near."""
_AT_A_LIMIT = (AlertKind.HEAT, AlertKind.COLD, AlertKind.AIR)


def seen(context: Context, evidence: Evidence, row: int, before: Sign | None = None) -> Sign:
    """A sign that is at its threshold, in today's words."""
    finding, strength = evidence.finding(row), round(float(evidence.strength[row]), 2)
    time_us, severity = context.read_until_us(all_rules()[evidence.rule].job), _severity(evidence, row)
    stronger = before is None or strength > before.peak
    return Sign(
        evidence.rule,
        finding.title,
        finding.reason,
        strength,
        held_us=time_us,
        animals=0 if evidence.animals is None else int(evidence.animals[row]),
        onset_us=finding.onset_us,
        inseminate_us=finding.inseminate_us,
        seen_us=time_us,
        peak_us=time_us if stronger or not before else before.peak_us,
        peak=strength if stronger or not before else before.peak,
        severity=max(severity, before.severity) if before else severity,
    )


def faded(context: Context, alert: Alert, sign: Sign) -> Sign | None:
    """A sign that is not at its threshold now, with its words from when it last was; None once it has ended."""
    (subject, row), time_us = alert.subject, context.read_until_us(all_rules()[sign.rule].job)
    if context.has_ended(sign.rule, subject)[row]:
        return None
    evidence = context.evidence(sign.rule).get(subject)
    if evidence is None or np.isnan(strength := evidence.strength[row]):
        return sign if alert.kind is AlertKind.SENSOR or context.now_us - sign.held_us < UNKNOWN_US else None
    if alert.kind in _AT_A_LIMIT and time_us - sign.seen_us >= _NEAR_A_LIMIT_US:
        return None
    if strength >= HOLDS:
        return replace(sign, strength=round(float(strength), 2), held_us=time_us)
    return sign if time_us - sign.held_us < _CALM_H.get(alert.kind, 0) * HOUR_US else None


def _severity(evidence: Evidence, row: int) -> Severity:
    rule = all_rules()[evidence.rule]
    if evidence.foreseen is not None and evidence.foreseen[row]:
        return Severity.NOTICE
    if rule.urgent_at and evidence.strength[row] >= rule.urgent_at:
        return Severity.URGENT
    return Severity.NOTICE if rule.mild and evidence.subject is Subject.ANIMAL else Severity.WARNING
