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

    def state(self, now_us: int) -> State:
        if self.handled in (State.CLOSED, State.FALSE):
            return self.handled
        if self.cleared_us is not None:
            return State.CLEARED
        woke = self.handled is State.SNOOZED and self.snoozed_until_us <= now_us
        return State.OPEN if woke else self.handled


@dataclass(frozen=True)
class Change:
    """`what` is opened, updated, cleared, reopened or the state that a person chose; empty if not worth telling."""

    what: str
    alert: Alert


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
    """What a person did with an alert, or wrote about it."""

    time_us: int
    author: str
    state: State
    note: str
