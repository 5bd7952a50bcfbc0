"""From evidence to changes: one alert for each episode, which opens, is updated and clears."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from herdline.alerts.look import HOLDS, Evidence, Look
from herdline.alerts.rules import RULES
from herdline.alerts.together import FOLDS
from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign, State
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.time import HOUR_US

_CALM_US = {AlertKind.HEALTH: 8 * HOUR_US, AlertKind.HEAT: 3 * HOUR_US, AlertKind.AIR: HOUR_US}
"""How long a sign must be gone before it has ended."""
_UNKNOWN_US = 72 * HOUR_US
"""How long a sign outlasts its readings. A sensor's own fault lasts until it is heard again."""
_SIGNS_URGENT = 3

_Key = tuple[AlertKind, Subject, int]


def changes(
    look: Look, found: Sequence[Evidence], lasting: Sequence[Alert], next_id: int
) -> Iterator[Change]:
    """The same evidence again changes nothing."""
    by_rule = {(e.rule, e.subject): e for e in found if look.rules.enabled(e.rule)}
    opening: dict[_Key, list[Evidence]] = defaultdict(list)
    for evidence in by_rule.values():
        present = look.barn_of != NOBODY if evidence.subject is Subject.ANIMAL else True
        for row in np.flatnonzero(evidence.opens & present).tolist():
            opening[RULES[evidence.rule].kind, evidence.subject, row].append(evidence)
    for alert in lasting:
        strong = opening.pop((alert.kind, *alert.subject), [])
        if change := _follow(look, alert, strong, by_rule):
            yield change
    spoken_for = _spoken_for(by_rule, lasting)
    new = [
        ((kind, subject, row), strong)
        for (kind, subject, row), strong in opening.items()
        if subject is Subject.BARN or (kind, look.barn_of[row]) not in spoken_for
    ]
    for alert_id, ((kind, subject, row), strong) in enumerate(new, next_id):
        animal_id, barn_id = (row, int(look.barn_of[row])) if subject is Subject.ANIMAL else (0, row)
        signs = _ranked([_sign(evidence, row) for evidence in strong])
        severity = _severity(strong, row, [sign.rule for sign in signs])
        yield Change(
            "opened", Alert(alert_id, kind, animal_id, barn_id, severity, signs, look.now_us, look.now_us)
        )


def _spoken_for(
    by_rule: dict[tuple[str, Subject], Evidence], lasting: Sequence[Alert]
) -> set[tuple[AlertKind, int]]:
    """Each kind and barn whose alert stands for those of its animals."""
    barns = set()
    for rule in FOLDS:
        if evidence := by_rule.get((rule, Subject.BARN)):
            had = [alert.barn_id for alert in lasting if any(sign.rule == rule for sign in alert.signs)]
            holds = np.isin(np.arange(len(evidence.strength)), had) & (evidence.strength >= HOLDS)
            barns |= {(RULES[rule].kind, barn) for barn in np.flatnonzero(evidence.opens | holds).tolist()}
    return barns


def _follow(
    look: Look, alert: Alert, strong: list[Evidence], by_rule: dict[tuple[str, Subject], Evidence]
) -> Change | None:
    subject, row = alert.subject
    if row >= len(look.animals if subject is Subject.ANIMAL else look.barns):
        return None
    barn_id = int(look.barn_of[row]) if subject is Subject.ANIMAL else row
    signs = {evidence.rule: _sign(evidence, row) for evidence in strong}
    for sign in alert.signs:
        if sign.rule not in signs and (kept := _kept(look, alert, sign, by_rule.get((sign.rule, subject)))):
            signs[sign.rule] = kept
    if not signs or barn_id == NOBODY:
        return Change("cleared", replace(alert, cleared_us=look.now_us, updated_us=look.now_us))
    severity = max(alert.severity, _severity(strong, row, list(signs)))
    after = replace(alert, barn_id=barn_id, severity=severity, signs=_ranked(list(signs.values())))
    if severity > alert.severity:
        # What a person decided was about something milder.
        return Change(
            "updated", replace(after, handled=State.OPEN, snoozed_until_us=0, updated_us=look.now_us)
        )
    if signs.keys() - {sign.rule for sign in alert.signs}:
        return Change("updated", replace(after, updated_us=look.now_us))
    return Change("", replace(after, updated_us=look.now_us)) if after != alert else None


def _kept(look: Look, alert: Alert, sign: Sign, evidence: Evidence | None) -> Sign | None:
    """A sign that is not at its threshold now. It keeps the words from when it last was."""
    if not look.rules.enabled(sign.rule):
        return None
    strength = evidence.strength[alert.subject[1]] if evidence else np.nan
    if evidence is None or np.isnan(strength):
        return sign if alert.kind is AlertKind.SENSOR or look.now_us - sign.held_us < _UNKNOWN_US else None
    if strength >= HOLDS:
        return replace(sign, strength=round(float(strength), 2), held_us=evidence.time_us)
    return sign if evidence.time_us - sign.held_us < _CALM_US.get(alert.kind, -_UNKNOWN_US) else None


def _sign(evidence: Evidence, row: int) -> Sign:
    animals = 0 if evidence.animals is None else int(evidence.animals[row])
    strength = round(float(evidence.strength[row]), 2)
    return Sign(evidence.rule, *evidence.describe(row), strength, evidence.time_us, animals)


def _ranked(signs: list[Sign]) -> tuple[Sign, ...]:
    return tuple(sorted(signs, key=lambda sign: (RULES[sign.rule].mild, -sign.strength, sign.rule)))


def _severity(strong: list[Evidence], row: int, rules: list[str]) -> Severity:
    def of(evidence: Evidence) -> Severity:
        rule = RULES[evidence.rule]
        if evidence.foreseen is not None and evidence.foreseen[row]:
            return Severity.NOTICE
        if rule.urgent_at and evidence.strength[row] >= rule.urgent_at:
            return Severity.URGENT
        return Severity.NOTICE if rule.mild and evidence.subject is Subject.ANIMAL else Severity.WARNING

    grave = sum(not RULES[rule].mild for rule in rules)
    return Severity.URGENT if grave >= _SIGNS_URGENT else max(map(of, strong), default=Severity.NOTICE)
