"""Alerts held against the episodes that were planted."""

from collections.abc import Sequence
from dataclasses import dataclass

from herdline.domain.alerts import Alert, AlertKind
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import HOUR_US
from herdline.simulator.episodes import episodes
from herdline.simulator.plan import Episode, Plan, Trouble

_KINDS = {
    Trouble.ILLNESS: (AlertKind.HEALTH,),
    Trouble.STRESS: (AlertKind.HEALTH,),
    Trouble.SILENT_TAG: (AlertKind.SENSOR,),
    Trouble.STUCK_TAG: (AlertKind.SENSOR,),
    Trouble.VENTILATION: (AlertKind.AIR, AlertKind.HEAT),
}


@dataclass(frozen=True)
class Score:
    delays_h: dict[Episode, float | None]
    """For each episode that lies wholly in the period: how long until it had an alert; None if not before its end."""
    false: list[Alert]
    """Those that opened in no episode of their subject and kind. Heat from the weather is among them."""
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
    delays_h, true, repeated = {}, set(), []
    for episode in episodes(plan, start_us, end_us):
        own = [
            alert
            for alert in alerts
            if alert.opened_us <= episode.end_us
            and (alert.cleared_us or end_us) > episode.start_us
            and concerns(alert, episode)
        ]
        raised = [alert for alert in own if alert.opened_us > episode.start_us]
        true |= {alert.id for alert in raised}
        repeated += [a for i, a in enumerate(raised) if a.kind in [earlier.kind for earlier in raised[:i]]]
        if start_us <= episode.start_us and episode.end_us <= end_us:
            delays_h[episode] = max(own[0].opened_us - episode.start_us, 0) / HOUR_US if own else None
    return Score(delays_h, [alert for alert in alerts if alert.id not in true], repeated)
