"""Reading a farm whose state came with the query that found it. Most calls need nothing more from history."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from herdline.history.farm_history import FarmHistory, FarmState, Tx


@dataclass(frozen=True)
class FarmSnapshot:
    """A farm as it stood a moment ago. It serves one call, and must not be kept."""

    history: FarmHistory
    stored_state: dict[str, Any]

    def __post_init__(self) -> None:
        self.history.follow_timezone(self.stored_state.get("timezone", ""))

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """As `FarmHistory.read`, but a connection is taken only if a statement is run."""
        with ExitStack() as stack:
            yield _LazyTx(self, stack)


class _LazyTx(Tx):
    def __init__(self, snapshot: FarmSnapshot, stack: ExitStack) -> None:
        self.history, self.farm, self.now_us = (
            snapshot.history,
            snapshot.history.farm,
            snapshot.history.clock(),
        )
        self.state, self._stack = FarmState(**snapshot.stored_state), stack

    @cached_property
    def connection(self) -> Connection:  # type: ignore[override]
        return self._stack.enter_context(self.history.read()).connection
