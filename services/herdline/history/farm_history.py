"""The handle through which one farm's rows, and no other's, are reached."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sqlalchemy import Connection, Delete, Engine, Integer, Select, Table, Update, bindparam, exc, select
from sqlalchemy.sql import ColumnElement

from herdline.domain.errors import HerdlineError, NotFoundError, UnavailableError
from herdline.domain.farm import Farm
from herdline.domain.herd import Herd
from herdline.domain.time import FOREVER_US
from herdline.history import dialect, schema
from herdline.runtime.clock import Clock

log = logging.getLogger(__name__)

_FARM = bindparam("farm", type_=Integer)
_STATE = select(schema.farms.c.state).where(schema.farms.c.id == _FARM)
_SAVE_STATE = schema.farms.update().where(schema.farms.c.id == _FARM)
_insert = cache(Table.insert)
_POLARS_TYPES = {int: pl.Int64, float: pl.Float64, str: pl.String, bytes: pl.Binary, bool: pl.Boolean}


@dataclass
class FarmState:
    """What changes about a farm, kept in the row that its writers lock."""

    revision: int = 0
    """Rises whenever an input of a feature changes. Memory from another revision is stale."""
    changes: int = 0
    """How many rows `reading_changes` has been given."""
    herd_revision: int = 0
    columns: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    live: dict[str, int] = field(default_factory=dict)
    """The trained version that answers for each family."""
    topic_id: str = ""
    offset: int = -1
    """The last Kafka message that history holds."""
    partitions: dict[str, list[int]] = field(default_factory=dict)
    """For each partition of that topic, its `stream.positions.Position`."""
    sequence: int = 0
    """The last number given to a row of the track log or a reject."""
    signal_sequence: int = 0
    scored_sequence: int = 0
    """Acceleration up to here in the log has its behavior. The rest, up to `signal_sequence`, is due."""
    scored_until_us: int = 0
    unscored_since_us: int = 0
    """When the oldest acceleration that is due arrived."""
    settled_until_us: dict[str, int] = field(default_factory=dict)
    """For each track, the newest record that has left the log for a segment."""
    segments_version: dict[str, int] = field(default_factory=dict)
    """For each track, a number that rises when records leave its log or its segments."""
    counted_from_us: int = 0
    """`behavior_counts` has every segment from here on. 0 until the first is counted."""
    judging: dict[str, int] = field(default_factory=dict)
    """For each job of the alerts that has been begun and not finished, the earliest change that it must take in."""
    last_forgotten_alert: int = 0
    """The highest id of any alert that was deleted, so that it is not given out again."""
    reopened: dict[str, list[int]] = field(default_factory=dict)
    """For each job, a number for its last reopening, and the earliest start of any since work was last saved."""
    published_until_us: dict[str, int] = field(default_factory=dict)
    """For a job, a time that none of its marks' `published_us` is after."""
    held_back: dict[str, int] = field(default_factory=dict)
    """For a job whose answers stopped at the farm's newest reading, the time from which a reading carries them on."""
    imported: dict[str, list[int]] = field(default_factory=dict)
    """For each table and track, the first and last time that an import which can be undone wrote to."""
    packed_until_us: int = 0
    """No row of `packed_days` ends after this."""
    removed_until_us: int = 0
    """No reading from this time on has been removed."""
    timezone: str = ""
    """Empty unless the farm's zone has been changed. This is how other processes hear of it."""
    event_changes: list[list[int]] = field(default_factory=list)
    """The last few changes to its events: a rising number, and the earliest time that each one touched."""


def own(table: Table) -> ColumnElement[bool]:
    """For a statement that is built once, since building costs more than running: the rows of the farm that runs it."""
    return table.c.farm_id == _FARM


@contextmanager
def connect(engine: Engine, write: bool = False, begin: bool = True) -> Iterator[Connection]:
    """A connection; with `write`, one transaction that is durable once the block ends. The caller may `begin` it."""
    try:
        with dialect.turn(engine, write), engine.connect() as connection:
            if write and begin:
                dialect.begin(connection)
            try:
                yield connection
                if write:
                    connection.exec_driver_sql("COMMIT")
            except BaseException:
                if write and not connection.invalidated:
                    try:
                        connection.connection.rollback()
                    except engine.dialect.loaded_dbapi.Error:
                        connection.invalidate()
                raise
    # PostgreSQL's "internal" errors include a transaction that it ended, and a write to a standby.
    except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        cause = cause.replace("disk I/O error", "the disk is full or failing")
        raise UnavailableError(f"history is unavailable: {cause}") from error


class FarmHistory:
    def __init__(self, engine: Engine, farm: Farm, clock: Clock) -> None:
        self.farm = farm
        self.clock = clock
        self.herd: Herd | None = None
        """The newest that was read; `history.herds.load` checks it against the farm's state."""
        self._engine = engine

    def follow_timezone(self, timezone: str) -> None:
        if timezone and timezone != self.farm.timezone:
            self.farm = replace(self.farm, timezone=timezone)

    def log_failure(self, error: Exception) -> None:
        """For work on this farm that will be repeated."""
        farm, unexpected = self.farm, None if isinstance(error, HerdlineError) else error
        log.error("%s/%s will be tried again: %s", farm.tenant, farm.name, error, exc_info=unexpected)

    @contextmanager
    def read(self) -> Iterator["Tx"]:
        with connect(self._engine) as connection:
            yield Tx(self, connection)

    @contextmanager
    def write(self) -> Iterator["Tx"]:
        """A transaction that holds the farm's lock. Changes to its `state` are saved with it."""
        with connect(self._engine, write=True, begin=False) as connection:
            stored = dialect.begin(
                connection, f"SELECT CAST(state AS text) FROM farms WHERE id = {self.farm.id:d}"
            )
            tx = Tx(self, connection)
            tx.state = tx.state_from(stored and json.loads(stored))
            yield tx
            if tx.state != FarmState(**json.loads(stored)):
                due = tx.state.signal_sequence > tx.state.scored_sequence
                connection.execute(
                    _SAVE_STATE, {"farm": self.farm.id, "state": vars(tx.state), "signal_due": due}
                )
        for callback in tx.on_commit:
            callback()


class Tx:
    """Statements made here reach only this farm's rows."""

    import_number = 0
    """The import that is writing, if one is."""

    def __init__(self, history: FarmHistory, connection: Connection) -> None:
        self.history, self.farm, self.connection = history, history.farm, connection
        self.now_us = self.arrived_us = history.clock()
        self.on_commit: list[Callable[[], None]] = []

    @cached_property
    def state(self) -> FarmState:
        return self.present_state()

    def present_state(self) -> FarmState:
        """Asked again: a read holds no snapshot."""
        return self.state_from(self.connection.scalar(_STATE, {"farm": self.farm.id}))

    def state_from(self, stored: dict[str, Any] | None) -> FarmState:
        if stored is None:
            raise NotFoundError(f"farm {self.farm.name!r} no longer exists")
        state = FarmState(**stored)
        self.history.follow_timezone(state.timezone)
        self.farm = self.history.farm
        return state

    def revise(self, first_us: int = 0, last_us: int = FOREVER_US) -> None:
        """An input of the features has changed: readings from one time to another, or else anything."""
        self.state.revision = max(self.state.revision + 1, self.now_us)
        if first_us < self.state.packed_until_us:
            days, until_us = schema.packed_days, last_us + schema.PACKED_REACH_US
            self.run(self.delete(days).where(days.c.end_us > first_us, days.c.start_us <= until_us))

    def next_sequence(self, count: int = 1) -> int:
        """The first of `count` new numbers."""
        self.state.sequence += count
        return self.state.sequence - count + 1

    def select(self, table: Table, *columns: str | ColumnElement[Any]) -> Select[Any]:
        chosen = (table.c[column] if isinstance(column, str) else column for column in columns)
        return select(*chosen).where(table.c.farm_id == self.farm.id)

    def update(self, table: Table) -> Update:
        return table.update().where(table.c.farm_id == self.farm.id)

    def delete(self, table: Table) -> Delete:
        return table.delete().where(table.c.farm_id == self.farm.id)

    def insert(self, table: Table, **row: Any) -> None:
        self.connection.execute(_insert(table), {**row, "farm_id": self.farm.id})

    def upsert(
        self, table: Table, rows: pl.DataFrame | Mapping[str, Any], keep: bool = False, **shared: Any
    ) -> int:
        """See `dialect.upsert`. Columns may be lists or arrays."""
        columns = rows.to_dict(as_series=False) if isinstance(rows, pl.DataFrame) else rows
        lists = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in columns.items()}
        return dialect.upsert(self.connection, table, lists, {"farm_id": self.farm.id, **shared}, keep)

    def delete_rows(self, table: Table, keys: pl.DataFrame) -> None:
        """Delete the rows that match a row of `keys` in all its columns."""
        if len(keys):
            dialect.delete_rows(self.connection, table, keys.to_dict(as_series=False), self.farm.id)

    def among(self, column: ColumnElement[Any], values: ArrayLike) -> ColumnElement[bool]:
        return dialect.among(column, np.asarray(values).tolist())

    def run(self, statement: Any, **given: Any) -> Any:
        return self.connection.execute(statement, {**given, "farm": self.farm.id} if given else None)

    def tuples(self, query: Select[Any], **given: Any) -> list[tuple[Any, ...]]:
        """Rows straight from the driver, which is several times quicker. Not for JSON or booleans."""
        with self.connection.execute(query, {**given, "farm": self.farm.id}) as result:
            return result.cursor.fetchall()  # type: ignore[return-value]

    def frame(self, query: Select[Any]) -> pl.DataFrame:
        types = {column.name: _POLARS_TYPES[column.type.python_type] for column in query.selected_columns}
        return pl.DataFrame(self.tuples(query), types, orient="row")
