"""Tenants, and the limits that an operator has set for them."""

from collections.abc import Callable, Mapping

from sqlalchemy import JSON, Connection, Table, Text, select

from herdline.domain.errors import ConflictError, NotFoundError
from herdline.domain.farm import check_name
from herdline.history import dialect
from herdline.history.database import History
from herdline.history.schema import farms, key, metadata, required, tables_with, tenants

tenant_limits = Table("tenant_limits", metadata, key("tenant", Text), required("limits", JSON))

_WITH_LIMITS = select(tenants.c.name, tenant_limits.c.limits).outerjoin(
    tenant_limits, tenant_limits.c.tenant == tenants.c.name
)


def create(history: History, name: str) -> None:
    check_name("tenant", name)
    with history.connect(write=True) as connection:
        if not dialect.upsert(connection, tenants, {"name": [name]}, {}, keep=False):
            raise ConflictError(f"tenant {name!r} already exists")


def every(history: History) -> dict[str, dict[str, int]]:
    """Each tenant's own limits, by name."""
    with history.connect() as connection:
        return {name: limits or {} for name, limits in connection.execute(_WITH_LIMITS.order_by("name"))}


def set_limits(history: History, name: str, given: Mapping[str, int]) -> dict[str, int]:
    """Change some limits, 0 restoring a default; return all that the tenant now has of its own."""
    own = tenant_limits.c.tenant == name
    with history.connect(write=True) as connection:
        _lock(connection, name)
        before = connection.scalar(select(tenant_limits.c.limits).where(own)) or {}
        limits = {limit: value for limit, value in {**before, **given}.items() if value}
        connection.execute(tenant_limits.delete().where(own))
        connection.execute(tenant_limits.insert(), {"tenant": name, "limits": limits})
    return limits


def delete(history: History, name: str, clear: Callable[[], None]) -> None:
    """The tenant goes only if `clear`, which removes what it has outside history, succeeds."""
    with history.connect(write=True) as connection:
        _lock(connection, name)
        if left := connection.scalars(select(farms.c.name).where(farms.c.tenant == name).limit(5)).all():
            raise ConflictError(f"tenant {name!r} still has farms ({', '.join(left)}); delete them first")
        clear()
        for table in tables_with("tenant"):
            connection.execute(table.delete().where(table.c.tenant == name))
        connection.execute(tenants.delete().where(tenants.c.name == name))


def hold(connection: Connection, name: str) -> None:
    """Make the tenant if it is new, and keep others from changing it until the transaction ends."""
    check_name("tenant", name)
    dialect.upsert(connection, tenants, {"name": [name]}, {}, keep=False)
    _lock(connection, name)


def _lock(connection: Connection, name: str) -> None:
    query = select(tenants.c.name).where(tenants.c.name == name).with_for_update()
    if not (name.isprintable() and connection.scalar(query)):
        raise NotFoundError(f"there is no tenant {name!r}")
