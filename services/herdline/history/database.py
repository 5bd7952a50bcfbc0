"""Opening history, and the few questions that span tenants. Only processes ask those, never callers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Connection, bindparam, exc, select

from herdline.domain.errors import ConflictError, NotFoundError
from herdline.domain.farm import Farm, check_name, check_timezone
from herdline.history import dialect, migrate
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.farm_history import FarmHistory, FarmState, connect
from herdline.history.schema import farms, tenants
from herdline.runtime.clock import Clock, wall_clock

_FARMS = select(farms.c.id, farms.c.tenant, farms.c.name, farms.c.timezone, farms.c.simulated)
_NAMED = select(farms.c.id, farms.c.state).where(
    farms.c.tenant == bindparam("tenant"), farms.c.name == bindparam("name")
)


class History:
    def __init__(self, url: str, clock: Clock = wall_clock) -> None:
        self.clock = clock
        self._engine = dialect.open_engine(url)
        self._handles: dict[int, FarmHistory] = {}

    def connect(self, write: bool = False) -> AbstractContextManager[Connection]:
        return connect(self._engine, write)

    def migrate(self) -> None:
        """Bring the tables up to this release. Safe to run from several processes at once."""
        with self.connect() as connection:
            if migrate.is_current(connection):
                return
        with self.connect(write=True) as connection:
            migrate.upgrade(connection)

    def close(self) -> None:
        self._engine.dispose()

    def tenant(self, name: str) -> "TenantHistory":
        return TenantHistory(self, name)

    def farm(self, farm_id: int) -> FarmHistory:
        found = self._handles.get(farm_id) or next(iter(self.farms(farms.c.id == farm_id)), None)
        if found is None:
            raise NotFoundError(f"there is no farm number {farm_id}")
        return found

    def farms(self, *conditions: Any) -> list[FarmHistory]:
        with self.connect() as connection:
            return [
                self._handle(row) for row in connection.execute(_FARMS.where(*conditions).order_by("name"))
            ]

    def forget_deleted(self) -> set[int]:
        """Drop the handles of farms that no longer exist; return the ids of those that do."""
        held = set(self._handles)
        with self.connect() as connection:
            existing = set(connection.scalars(select(farms.c.id)))
        for farm_id in held - existing:
            self._handles.pop(farm_id, None)
        return existing

    def _handle(self, row: Any) -> FarmHistory:
        if row.id not in self._handles:
            self._handles[row.id] = FarmHistory(self._engine, Farm(*row), self.clock)
        self._handles[row.id].follow_timezone(row.timezone)
        return self._handles[row.id]


class TenantHistory:
    """The handle through which one tenant's farms, and no other's, are reached."""

    def __init__(self, history: History, name: str) -> None:
        self._history = history
        self.name = name

    def create_farm(
        self, name: str, timezone: str, simulated: bool = False, prepare: Callable[[Farm], None] | None = None
    ) -> FarmHistory:
        """The farm exists only if `prepare`, which makes its topic, succeeds."""
        check_name("tenant", self.name)
        check_name("farm", name)
        check_timezone(timezone)
        row = {"tenant": self.name, "name": name, "timezone": timezone, "simulated": simulated}
        try:
            with self._history.connect(write=True) as connection:
                dialect.upsert(connection, tenants, {"name": [self.name]}, {}, keep=False)
                insert = farms.insert().values(**row, state=vars(FarmState()), signal_due=False)
                farm_id = connection.execute(insert.returning(farms.c.id)).scalar_one()
                if prepare:
                    prepare(Farm(farm_id, self.name, name, timezone, simulated))
        except exc.IntegrityError:
            raise ConflictError(f"farm {name!r} already exists") from None
        return self.farm(name)

    def farm(self, name: str) -> FarmHistory:
        return self.snapshot(name).history

    def snapshot(self, name: str) -> FarmSnapshot:
        """Asked of the database each time: another process may have given the name to a new farm."""
        with self._history.connect() as connection:
            row = (
                name.isprintable() and connection.execute(_NAMED, {"tenant": self.name, "name": name}).first()
            )
        if not row:
            raise NotFoundError(f"there is no farm {name!r}")
        return FarmSnapshot(self._history.farm(row.id), row.state)

    def farms(self) -> list[FarmHistory]:
        return self._history.farms(farms.c.tenant == self.name)
