"""Alerts held against the episodes that were planted."""

from collections.abc import Sequence
from dataclasses import dataclass

from herdline.domain.alerts import Alert, AlertKind
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import DAY_US, HOUR_US
from herdline.simulator.episodes import episodes
from herdline.simulator.plan import Episode, Plan, Trouble

_KINDS = {
    Trouble.ILLNESS: (AlertKind.HEALTH,),
    Trouble.STRESS: (AlertKind.HEALTH,),
    Trouble.LAMENESS: (AlertKind.HEALTH,),
    Trouble.MASTITIS: (AlertKind.HEALTH,),
    Trouble.ESTRUS: (AlertKind.ESTRUS,),
    Trouble.CALVING: (AlertKind.CALVING,),
    Trouble.SILENT_TAG: (AlertKind.SENSOR,),
    Trouble.STUCK_TAG: (AlertKind.SENSOR,),
    Trouble.VENTILATION: (AlertKind.AIR, AlertKind.HEAT),
}
_LAG_US = DAY_US
"""Milk and water are judged once their day is over, so a true alert can open this long after its episode."""


@dataclass(frozen=True)
class Score:
    delays_h: dict[Episode, float | None]
    """For each episode that lies wholly in the period: how long until it had an alert; None if not before its end."""
    true: dict[Episode, list[Alert]]
    """The alerts that each episode raised."""
    false: list[Alert]
    """Those that no episode raised. Alerts that only quote the weather or a battery's level are not among them."""
    repeated: list[Alert]
    """Those that opened in an episode which had already had one of their kind."""


def score(plan: Plan, herd: Herd, alerts: Sequence[Alert], start_us: int, end_us: int) -> Score:
    def concerns(alert: Alert, episode: Episode) -> bool:
        subject, row = alert.subject
        of_barn = episode.trouble is Trouble.VENTILATION
        return (
            alert.kind in _KINDS[episode.trouble]
            and (subject is Subject.BARN) == of_barn
            and herd.names[subject].texts[row] == (barns if of_barn else animals)[episode.subject]
        )

    barns, animals = plan.barn_names, plan.animal_names
    delays_h, true, repeated = {}, {}, []
    for episode in episodes(plan, start_us - _LAG_US, end_us):
        own = [
            alert
            for alert in alerts
            if alert.opened_us <= episode.end_us + _LAG_US
            and (alert.cleared_us or end_us) > episode.start_us
            and concerns(alert, episode)
        ]
        true[episode] = raised = [alert for alert in own if alert.opened_us > episode.start_us]
        repeated += [a for i, a in enumerate(raised) if a.kind in [earlier.kind for earlier in raised[:i]]]
        if start_us <= episode.start_us and episode.end_us <= end_us:
            opened_us = [alert.opened_us for alert in own if alert.opened_us <= episode.end_us]
            delays_h[episode] = max(min(opened_us) - episode.start_us, 0) / HOUR_US if opened_us else None
    explained = {alert.id for raised in true.values() for alert in raised}
    false = [alert for alert in alerts if alert.id not in explained and not _quotes_a_level(alert)]
    return Score(delays_h, true, false, repeated)


def _quotes_a_level(alert: Alert) -> bool:
    return alert.kind in (AlertKind.HEAT, AlertKind.COLD) or all(s.rule == "battery" for s in alert.signs)
