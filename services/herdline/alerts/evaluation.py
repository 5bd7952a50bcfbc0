"""The alert rules held against what a farm itself logged, and against the alerts that its people marked false."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from herdline.alerts.cases import WINDOWS, Case, logged_cases, watched
from herdline.alerts.replay import period, replay
from herdline.alerts.rule import Rule, all_rules
from herdline.alerts.unfed import lacking
from herdline.domain.alerts import Alert, AlertKind, State
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US
from herdline.features.farm_data import FarmData
from herdline.history.alerts import alert_rows
from herdline.history.farm_history import FarmHistory
from herdline.history.readings import reader

BEFORE_US = max(window.before_us for window in WINDOWS.values()) + DAY_US
AFTER_US = max(window.after_us for window in WINDOWS.values()) + DAY_US
"""The replay runs this far past each end of the period, since the alert for a case near an end may open outside it."""
_LOGGING_US = 60 * DAY_US
"""A farm was logging a kind of case at some time if it logged one, in any animal, within this long of it."""
_STANDING_US = 21 * DAY_US
"""A health alert that is still open at the diagnosis finds the case if it opened no longer ago than this."""


@dataclass(frozen=True)
class RuleScore:
    """The fields of the proto message of the same name."""

    kind: AlertKind
    rule: str
    alerts: int
    false_alerts: int
    unconfirmed: int
    marked_false: int
    found: int | None = None
    missed: int | None = None
    unwatched: int | None = None
    lead_h: float | None = None


def evaluate(farm: FarmHistory, start_us: int, end_us: int, progress: Progress = silent) -> list[RuleScore]:
    """The cases that were first logged in a period, and the alerts that opened in it."""
    replayed = replay(farm, *period(farm, start_us - BEFORE_US, end_us + AFTER_US), progress)
    return compare(farm, replayed, start_us, end_us)


def compare(farm: FarmHistory, replayed: Sequence[Alert], start_us: int, end_us: int) -> list[RuleScore]:
    """For each kind of alert, a score for the whole kind and then one for each rule that the farm's data feeds."""
    with farm.read() as tx:
        data, marked, now_us = (
            reader.farm_data(tx),
            alert_rows.find(tx, alert_rows.in_states(tx, [State.FALSE])),
            tx.now_us,
        )
    raised_by = {sign.rule for alert in (*replayed, *marked) for sign in alert.signs}
    scores = []
    for kind in AlertKind:
        rules = [rule for rule in all_rules().values() if rule.kind is kind]
        own, own_marked = ([alert for alert in some if alert.kind is kind] for some in (replayed, marked))
        matches = _Matches(data, kind, own, own_marked, range(start_us, end_us), now_us)
        shown = [r for r in rules if r.name in raised_by or not lacking(data, r, end_us)]
        if shown or matches.cases:
            scores += [matches.score("", rules), *(matches.score(rule.name, [rule]) for rule in shown)]
    return scores


class _Matches:
    """One kind's alerts and cases, paired."""

    def __init__(
        self,
        data: FarmData,
        kind: AlertKind,
        replayed: list[Alert],
        marked: list[Alert],
        span: range,
        now_us: int,
    ) -> None:
        self._kind, self._now_us = kind, now_us
        self._counted, self._marked = (
            [a for a in some if a.opened_us in span] for some in (replayed, marked)
        )
        self._marked_of = _by_subject(marked)
        logged = logged_cases(data, kind) if kind in WINDOWS else []
        self._logged_us = np.array([case.logged_us for case in logged], np.int64)
        self._finders: dict[Case, list[Alert]] = {}
        self._explained: set[int] = set()
        of_subject = _by_subject(replayed)
        barns = data.herd.barn_of(np.array([case.animal_id for case in logged], np.int64), self._logged_us)
        for case, barn in zip(logged, barns.tolist(), strict=True):
            hers = [*of_subject[case.animal_id, 0], *filter(_stands_for_animals, of_subject[0, barn])]
            about = [alert for alert in hers if self._is_about(alert, case)]
            self._explained |= {alert.id for alert in about}
            finders = [alert for alert in about if alert.opened_us <= case.opens_until_us]
            # While its alert may yet open in time, a case is not missed.
            if case.logged_us in span and (finders or case.opens_until_us <= now_us):
                self._finders[case] = finders
        self.cases = list(self._finders)
        self._watched = cache(lambda variable: watched(data, self.cases, variable))

    def score(self, name: str, rules: Collection[Rule]) -> RuleScore:
        names = {rule.name for rule in rules}

        def own(some: Iterable[Alert]) -> list[Alert]:
            return [alert for alert in some if any(sign.rule in names for sign in alert.signs)]

        counted = own(self._counted)
        unexplained = [alert for alert in counted if alert.id not in self._explained]
        false = sum(self._was_marked_false(alert) or self._would_be_logged(alert) for alert in unexplained)
        score = RuleScore(
            self._kind, name, len(counted), false, len(unexplained) - false, len(own(self._marked))
        )
        variables = {variable for rule in rules if rule.needs for variable in rule.needs.variables}
        if self._kind not in WINDOWS or not variables:
            return score
        found = {case: finders for case in self.cases if (finders := own(self._finders[case]))}
        missed = set().union(*map(self._watched, variables)).difference(found)
        leads_h = [
            (case.logged_us - min(alert.opened_us for alert in finders)) / HOUR_US
            for case, finders in found.items()
            if case.timed
        ]
        return replace(
            score,
            found=len(found),
            missed=len(missed),
            unwatched=len(self.cases) - len(found) - len(missed),
            lead_h=statistics.median(leads_h) if leads_h else None,
        )

    def _is_about(self, alert: Alert, case: Case) -> bool:
        standing = self._kind is AlertKind.HEALTH and _end_us(alert) >= case.logged_us
        earliest_us = case.logged_us - _STANDING_US if standing else case.opens_from_us
        return earliest_us <= alert.opened_us <= case.over_us

    def _was_marked_false(self, alert: Alert) -> bool:
        stored = self._marked_of[_subject(alert)]
        return any(one.opened_us <= _end_us(alert) and alert.opened_us <= _end_us(one) for one in stored)

    def _would_be_logged(self, alert: Alert) -> bool:
        """Whether the farm's log would hold the case by now, had the alert been right."""
        return (
            bool(alert.animal_id)
            and bool((np.abs(self._logged_us - alert.opened_us) <= _LOGGING_US).any())
            and alert.opened_us + WINDOWS[self._kind].before_us <= self._now_us
        )


def _end_us(alert: Alert) -> int:
    return alert.cleared_us or FOREVER_US


def _subject(alert: Alert) -> tuple[int, int]:
    return alert.animal_id, 0 if alert.animal_id else alert.barn_id


def _by_subject(some: Iterable[Alert]) -> defaultdict[tuple[int, int], list[Alert]]:
    found = defaultdict(list)
    for alert in some:
        found[_subject(alert)].append(alert)
    return found


def _stands_for_animals(alert: Alert) -> bool:
    """An outbreak is one alert for the barn, in place of each sick animal's own."""
    return any(all_rules()[sign.rule].folds for sign in alert.signs)
