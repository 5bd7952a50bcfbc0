"""The words of a notification: plain text, on the farm's clock and in its units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from herdline.domain.alerts import Alert, Severity, State
from herdline.domain.farm import Farm, Subject
from herdline.domain.herd import Herd
from herdline.domain.notifications import Why
from herdline.domain.time import from_us
from herdline.domain.units import Units

_LEADS = {Why.ASSIGNED: "Assigned to you. ", Why.ESCALATED: "Nobody has taken this. "}


@dataclass(frozen=True)
class Message:
    title: str
    text: str
    urgent: bool = False


@dataclass(frozen=True)
class Wording:
    farm: Farm
    herd: Herd
    units: Units
    public_url: str
    by_email: bool

    def news(self, alerts: Sequence[Alert], reasons: Mapping[int, Why]) -> Message:
        """However many alerts there are, they make one message."""
        leads = {alert_id: _LEADS.get(why, "") for alert_id, why in reasons.items()}
        if len(alerts) > 1:
            return self._message(_count(alerts), self._list(alerts, leads), alerts)
        (alert,) = alerts
        return self._message(leads[alert.id] + self._heading(alert), [self._details(alert)], alerts)

    def morning(self, alerts: Sequence[Alert], not_watched: str) -> Message:
        """`not_watched` is set when no sensor reports, so that an empty list says nothing about the animals."""
        summary = (
            _count(alerts) if alerts else "sensors are silent" if not_watched else "nothing needs attention"
        )
        paragraphs = [*filter(None, [not_watched]), *self._list(alerts, {})]
        return self._message(f"Morning list: {summary}", paragraphs or ["No alert is open."], ())

    def test(self) -> Message:
        return self._message("A test from Herdline", ["This farm's alerts can reach you here."], ())

    def _message(self, title: str, paragraphs: list[str], alerts: Sequence[Alert]) -> Message:
        if self.public_url:
            pages = f"{self.public_url}/farms/{self.farm.name}"
            paragraphs.append(f"{pages}/today" + (f"#alert-{alerts[0].id}" if len(alerts) == 1 else ""))
            if self.by_email:
                paragraphs.append(f"Choose what you are sent: {pages}/notifications")
        urgent = any(alert.severity is Severity.URGENT for alert in alerts)
        return Message(f"[{self.farm.name}] {title}", "\n\n".join(paragraphs), urgent)

    def _list(self, alerts: Sequence[Alert], leads: Mapping[int, str]) -> list[str]:
        """A phone gets headings only, and fewer."""
        shown = alerts[: 50 if self.by_email else 10]
        lines = [leads.get(alert.id, "") + self._heading(alert) for alert in shown]
        if self.by_email:
            lines = [f"{line}\n{self._details(alert)}" for line, alert in zip(lines, shown, strict=True)]
        if len(alerts) > len(shown):
            lines.append(f"And {len(alerts) - len(shown):,} more, on the Today page.")
        return lines if self.by_email or not lines else ["\n".join(lines)]

    def _heading(self, alert: Alert) -> str:
        animal = self.herd.names[Subject.ANIMAL].texts[alert.animal_id]
        barn = self.herd.names[Subject.BARN].texts[alert.barn_id]
        who = f"{animal} ({barn})" if animal and barn else animal or barn or "the whole farm"
        return f"{alert.severity.name.capitalize()}: {who}: {alert.title}"

    def _details(self, alert: Alert) -> str:
        opened = from_us(alert.opened_us).astimezone(ZoneInfo(self.farm.timezone))
        sentences = [self.units.text(alert.reason), f"Since {opened:%a} {opened.day} {opened:%b, %H:%M}."]
        if alert.handled is State.ACKNOWLEDGED:
            sentences.append("Acknowledged.")
        if alert.assignee:
            sentences.append(f"For {alert.assignee}.")
        return " ".join(sentences) + (f"\nNote: {alert.note}" if alert.note else "")


def _count(alerts: Sequence[Alert]) -> str:
    urgent = sum(alert.severity is Severity.URGENT for alert in alerts)
    return f"{len(alerts):,} alert{'s' * (len(alerts) > 1)}" + (f", {urgent:,} urgent" if urgent else "")
