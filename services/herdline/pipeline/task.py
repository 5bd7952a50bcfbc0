"""A bounded slice of one farm's due work, cut so that many farms share a call to the models."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from herdline.domain.farm import Farm
from herdline.domain.herd import Herd
from herdline.domain.predictions import Behaviors, Predictions
from herdline.feature_store.online import OnlineStore
from herdline.models.runner import Job, Outcome
from herdline.pipeline.schedule import Schedule


class Outputs(Protocol):
    """Where answers go beside history. They are sent before their mark is cleared, so at least once."""

    def behaviors(self, farm: Farm, herd: Herd, behaviors: Behaviors) -> None: ...

    def predictions(self, farm: Farm, herd: Herd, predictions: Predictions) -> None: ...

    def send(self, tenant: str, topic: str, message: bytes) -> None:
        """Any message, to the tenant's `predictions`, `alerts` or `rejects`."""

    def flush(self) -> None:
        """Return once everything given is durable, or raise UnavailableError."""


@dataclass(frozen=True)
class Surroundings:
    schedule: Schedule
    online: OnlineStore
    outputs: Outputs | None = None


@dataclass(frozen=True)
class Share:
    """The work that a loop is to do. By default it is all that is due."""

    farm_ids: Collection[int] | None = None
    behind: Collection[int] = ()
    """Alert rules skip these farms: their unread readings would look like silent sensors."""
    early_us: int = 0
    """For a caller that waits: work that only pauses for more to gather is done now, if the pause ends by then."""


class Task(Protocol):
    """Made by reading; then given its jobs' outcomes; then committed. Only `commit` clears what is due."""

    jobs: Sequence[Job] = ()

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        """A task that asks no model has nothing to do here."""
        return

    def commit(self) -> None: ...
