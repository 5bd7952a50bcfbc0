"""People's accounts. An account belongs to one tenant; a vet who serves two has one in each."""

import secrets
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Connection, Index, Table, Text, UniqueConstraint, select

from herdline.domain.access import Person, Role
from herdline.domain.errors import ConflictError
from herdline.domain.farm import Farm
from herdline.history.schema import key, metadata, required

table = Table(
    "people",
    metadata,
    key("id", Text),
    *(required(name, Text) for name in ("tenant", "email", "name", "role", "password_hash", "oidc_subject")),
    required("farms", JSON),
    required("created_us", BigInteger),
    Column("removed_us", BigInteger),
    UniqueConstraint("tenant", "email", name="people_tenant_email"),
    Index("people_email", "email"),
)
"""A removed person keeps her row, so that what she did keeps her name."""

PRESENT = table.c.removed_us.is_(None)


def add(
    connection: Connection, tenant: str, name: str, email: str, role: Role, farms: frozenset[str], now_us: int
) -> Person:
    """Someone who was removed gets her old id back, and none of her old ways to log in."""
    values = {"name": name, "role": role, "farms": sorted(farms), "password_hash": "", "oidc_subject": ""}
    old = connection.execute(select(table).where(table.c.tenant == tenant, table.c.email == email)).first()
    if old and old.removed_us is None:
        raise ConflictError(f"{email} has an account already")
    person_id = old.id if old else secrets.token_hex(6)
    if old:
        change(connection, person_id, **values, removed_us=None)
    else:
        new = {"id": person_id, "tenant": tenant, "email": email, "created_us": now_us}
        connection.execute(table.insert(), new | values)
    return Person(person_id, tenant, name, email, role, farms, joined=False)


def change(connection: Connection, person_id: str, **values: object) -> None:
    connection.execute(table.update().where(table.c.id == person_id).values(values))


def of_tenant(connection: Connection, tenant: str) -> list[Person]:
    """By name, with those who are only invited, and without those who were removed."""
    rows = connection.execute(select(table).where(table.c.tenant == tenant, PRESENT))
    return sorted(map(as_person, rows), key=lambda person: (person.name.casefold(), person.email))


def of_farm(connection: Connection, farm: Farm) -> list[Person]:
    """Those of `of_tenant` who reach the farm."""
    return [p for p in of_tenant(connection, farm.tenant) if p.as_caller().reaches(farm.name)]


def names(connection: Connection, tenant: str) -> dict[str, str]:
    """By id, of removed people too."""
    query = select(table.c.id, table.c.name).where(table.c.tenant == tenant)
    return {row.id: row.name for row in connection.execute(query)}


def withdraw_farm(connection: Connection, farm: Farm, now_us: int) -> None:
    """People name their farms, so without this they would reach a later farm of the same name."""
    query = select(table).where(table.c.tenant == farm.tenant, PRESENT).with_for_update()
    for row in connection.execute(query.order_by("id")).all():
        if farm.name in row.farms:
            left = [name for name in row.farms if name != farm.name]
            # An empty list would mean every farm.
            change(connection, row.id, **{"farms": left} if left else {"removed_us": now_us})


def as_person(row: Any) -> Person:
    joined = bool(row.password_hash or row.oidc_subject)
    return Person(row.id, row.tenant, row.name, row.email, Role(row.role), frozenset(row.farms), joined)
