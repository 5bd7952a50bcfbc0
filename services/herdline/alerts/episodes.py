"""From evidence to changes: one alert for each episode, which opens, is updated and clears."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from herdline.alerts import signs
from herdline.alerts.context import Context
from herdline.alerts.evidence import HOLDS, Evidence
from herdline.alerts.review import Review
from herdline.alerts.rule import all_rules
from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign, State
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY

_SIGNS_URGENT = 3

_Key = tuple[AlertKind, Subject, int]


def changes(
    context: Context,
    jobs: Collection[str],
    lasting: Sequence[Alert],
    next_id: int,
    review: Review | None = None,
) -> Iterator[Change]:
    """What these jobs' rules make of the alerts whose episodes have not ended. The same record changes nothing."""
    rules = [rule for rule in all_rules().values() if rule.job in jobs]
    opening: dict[_Key, dict[str, Evidence]] = defaultdict(dict)
    for rule in rules:
        for subject, evidence in context.evidence(rule.name).items():
            for row in np.flatnonzero(evidence.opens).tolist():
                opening[rule.kind, subject, row][rule.name] = evidence
    # An alert that was marked false keeps only the signs that it had. Any other sign is news.
    for alert in sorted(lasting, key=lambda alert: alert.handled is not State.FALSE):
        strong = opening.get((alert.kind, *alert.subject), {})
        taken = [sign.rule for sign in alert.signs] if alert.handled is State.FALSE else list(strong)
        own = {rule: strong.pop(rule) for rule in taken if rule in strong}
        if change := _follow(context, jobs, alert, own, review):
            yield change
    spoken_for = _spoken_for(context, jobs, lasting)
    for (kind, subject, row), strong in opening.items():
        animal_id, barn_id = (row, int(context.barn_of[row])) if subject is Subject.ANIMAL else (0, row)
        if strong and not (animal_id and (kind, barn_id) in spoken_for and "down" not in strong):
            found = _ranked([signs.seen(context, evidence, row) for evidence in strong.values()])
            now_us = context.now_us
            yield Change(
                "opened", Alert(next_id, kind, animal_id, barn_id, _severity(found), found, now_us, now_us)
            )
            next_id += 1


def _spoken_for(
    context: Context, jobs: Collection[str], lasting: Sequence[Alert]
) -> set[tuple[AlertKind, int]]:
    """Each kind and barn whose alert stands for those of its animals."""
    barns = set()
    for rule in all_rules().values():
        if rule.folds and rule.job in jobs and (evidence := context.evidence(rule.name).get(Subject.BARN)):
            had = [alert.barn_id for alert in lasting if any(sign.rule == rule.name for sign in alert.signs)]
            holds = np.isin(context.barns, had) & (evidence.strength >= HOLDS)
            barns |= {(rule.kind, barn) for barn in np.flatnonzero(evidence.opens | holds).tolist()}
    return barns


def _follow(
    context: Context, jobs: Collection[str], alert: Alert, strong: dict[str, Evidence], review: Review | None
) -> Change | None:
    (subject, row), now_us = alert.subject, context.now_us
    if row >= len(context.animals if subject is Subject.ANIMAL else context.barns):
        return None
    judged = {sign.rule: sign for sign in alert.signs if all_rules()[sign.rule].job in jobs}
    if not judged and not strong:
        return None
    standing = {
        rule: again for rule, sign in judged.items() if (again := review(alert, sign) if review else sign)
    }
    found = [sign for sign in alert.signs if sign.rule not in judged]
    found += [signs.seen(context, evidence, row, standing.get(rule)) for rule, evidence in strong.items()]
    fading = (signs.faded(context, alert, sign) for rule, sign in standing.items() if rule not in strong)
    found += filter(None, fading)
    opened_us = min(alert.opened_us, now_us)
    if not found:
        ended = replace(
            alert, opened_us=opened_us, cleared_us=now_us, updated_us=now_us, withdrawn=not standing
        )
        return Change("cleared", ended)

    barn_id = int(context.barn_of[row]) if subject is Subject.ANIMAL else row
    milder = any(
        rule not in standing or standing[rule].severity < sign.severity for rule, sign in judged.items()
    )
    after = replace(
        alert,
        barn_id=alert.barn_id if barn_id == NOBODY else barn_id,
        severity=_severity(found) if milder else max(alert.severity, _severity(found)),
        signs=_ranked(found),
        opened_us=opened_us,
    )
    if after == alert:
        return None
    after = replace(after, updated_us=now_us)
    new = strong.keys() - judged.keys()
    put_away = alert.handled in (State.CLOSED, State.SNOOZED)
    if after.severity > alert.severity or (put_away and any(not all_rules()[rule].mild for rule in new)):
        # What a person decided was about something milder, or about something else.
        reopened = replace(after, handled=State.OPEN, snoozed_until_us=0, revision=alert.revision + 1)
        return Change("updated", reopened, worse=True)
    reworded = any(
        rule not in strong and sign.reason != judged[rule].reason for rule, sign in standing.items()
    )
    lost = judged.keys() - standing.keys() - strong.keys()
    return Change("updated" if new or lost or reworded or after.severity < alert.severity else "", after)


def _ranked(found: list[Sign]) -> tuple[Sign, ...]:
    return tuple(sorted(found, key=lambda sign: (all_rules()[sign.rule].mild, -sign.strength, sign.rule)))


def _severity(found: Sequence[Sign]) -> Severity:
    """Two rules that see the same thing, such as a fever, give it the same title and count as one sign."""
    grave = {sign.title for sign in found if not all_rules()[sign.rule].mild}
    return Severity.URGENT if len(grave) >= _SIGNS_URGENT else max(sign.severity for sign in found)
