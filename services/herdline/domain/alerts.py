"""An alert: one episode of one animal or barn, and what people have done about it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from herdline.domain.farm import Subject


class AlertKind(StrEnum):
    HEALTH = "health"
    ESTRUS = "estrus"
    CALVING = "calving"
    HEAT = "heat"
    """Heat stress."""
    COLD = "cold"
    AIR = "air"
    MATING = "mating"
    SENSOR = "sensor"


class Severity(IntEnum):
    NOTICE = 1
    WARNING = 2
    URGENT = 3


class State(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    CLOSED = "closed"
    FALSE = "false"
    CLEARED = "cleared"


@dataclass(frozen=True)
class Sign:
    """What one rule found. Each time is the end of the last step that the rule had read."""

    rule: str
    title: str
    reason: str
    strength: float
    """1 is the rule's threshold."""
    held_us: int
    """When it was last near its threshold."""
    animals: int = 0
    """In an alert about a barn's animals, how many show it."""
    onset_us: int = 0
    """In a heat, when it began."""
    inseminate_us: tuple[int, int] | None = None
    """In a heat, the best time to inseminate: from and until."""
    seen_us: int = 0
    """When it was last at its threshold, which is what `reason` describes."""
    peak_us: int = 0
    peak: float = 0
    """Its greatest strength, at `peak_us`."""
    severity: Severity = Severity.NOTICE
    """What it deserved at its worst."""


@dataclass(frozen=True)
class Alert:
    id: int
    kind: AlertKind
    animal_id: int
    """0 in an alert about a whole barn."""
    barn_id: int
    """0 where the farm has named none."""
    severity: Severity
    signs: tuple[Sign, ...]
    """The weightiest first."""
    opened_us: int
    updated_us: int
    cleared_us: int | None = None
    handled: State = State.OPEN
    """What a person last made of it. The episode goes on regardless, so that it raises no second alert."""
    snoozed_until_us: int = 0
    note: str = ""
    withdrawn: bool = False
    """It was cleared because the record, once corrected, no longer showed it."""
    assignee_id: str = ""
    assignee: str = ""
    """Her name when it was assigned."""
    revision: int = 0
    """Rises when a person changes its state or assignee, and when it grows worse. A decision is about one revision."""

    @property
    def subject(self) -> tuple[Subject, int]:
        return (Subject.ANIMAL, self.animal_id) if self.animal_id else (Subject.BARN, self.barn_id)

    @property
    def title(self) -> str:
        title = ", ".join(list(dict.fromkeys(sign.title for sign in self.signs))[:3])
        return title[:1].upper() + title[1:]

    @property
    def reason(self) -> str:
        return " ".join(sign.reason for sign in self.signs)

    @property
    def strength(self) -> float:
        return sum(sign.strength for sign in self.signs)

    @property
    def handling(self) -> "Handling":
        return Handling(self.handled, self.snoozed_until_us, self.assignee_id, self.assignee)

    def state(self, now_us: int) -> State:
        if self.handled not in (State.CLOSED, State.FALSE) and self.cleared_us is not None:
            return State.CLEARED
        return self.decided(now_us)

    def decided(self, now_us: int) -> State:
        """What people made of it, whether or not its episode has ended."""
        woke = self.handled is State.SNOOZED and self.snoozed_until_us <= now_us
        return State.OPEN if woke else self.handled


@dataclass(frozen=True)
class Handling:
    """The fields of an alert that people decide, and that an undo puts back."""

    handled: State
    snoozed_until_us: int
    assignee_id: str
    assignee: str


@dataclass(frozen=True)
class Change:
    """`what` is opened, updated, cleared or what a person did; empty if not worth telling."""

    what: str
    alert: Alert
    worse: bool = False
    """It has grown more severe, or is open again for a new sign."""


@dataclass(frozen=True)
class Choice:
    """A farm's own values for a rule. None stands for the default."""

    enabled: bool | None = None
    threshold: float | None = None
    hours: float | None = None


@dataclass(frozen=True)
class Scope:
    """Where a choice holds: in one barn, at one stage of life, or by default on the whole farm."""

    barn_id: int = 0
    stage: str = ""


@dataclass(frozen=True)
class Action:
    """One line of an alert's timeline. `state`, `note`, `assignee` and `revision` are the alert's just after it."""

    time_us: int
    author: str
    what: str
    """acknowledged, snoozed, closed, false, reopened, assigned, noted, undone or escalated."""
    state: State
    note: str
    wrote: bool
    """Whether the note was written with this action."""
    assignee: str
    """Of an escalation, the person to whom it was passed."""
    revision: int
    before: Handling | None = None
    """None unless it changed the alert's handling."""

    @property
    def description(self) -> str:
        """What was done, as a sentence that starts with who did it."""
        said = {
            "false": "marked it false",
            "noted": "wrote a note" if self.note else "removed the note",
            "assigned": f"assigned it to {self.assignee or 'nobody'}",
            "undone": "undid the last change",
            "escalated": f"passed it on to {self.assignee}, as nobody had taken it",
        }.get(self.what, f"{self.what} it")
        return f"{self.author or 'Someone'} {said}"
