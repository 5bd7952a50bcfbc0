"""People's accounts. An account belongs to one tenant; a vet who serves two has one in each."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    Index,
    Table,
    Text,
    UniqueConstraint,
    func,
    select,
)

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


@dataclass(frozen=True)
class Account:
    """A person, with her ways to log in. Either may be empty."""

    person: Person
    password_hash: str = field(repr=False)
    oidc_subject: str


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


def find(connection: Connection, tenant: str, id_or_email: str) -> Person | None:
    named = (table.c.id == id_or_email) | (table.c.email == id_or_email)
    row = connection.execute(select(table).where(table.c.tenant == tenant, named, PRESENT)).first()
    return as_person(row) if row else None


def count(connection: Connection, tenant: str) -> int:
    return connection.execute(select(func.count()).where(table.c.tenant == tenant, PRESENT)).scalar_one()


def has_owner(connection: Connection, tenant: str) -> bool:
    """One who has joined."""
    query = select(table).where(table.c.tenant == tenant, table.c.role == Role.OWNER, PRESENT)
    return any(as_person(row).joined for row in connection.execute(query).all())


def has_password(connection: Connection, person_id: str) -> bool:
    return bool(connection.scalar(select(table.c.password_hash).where(table.c.id == person_id)))


def with_email(connection: Connection, email: str) -> list[Account]:
    """In every tenant."""
    return _accounts(connection, table.c.email == email)


def with_subject(connection: Connection, oidc_subject: str) -> list[Account]:
    """In every tenant."""
    return _accounts(connection, table.c.oidc_subject == oidc_subject)


def _accounts(connection: Connection, condition: Any) -> list[Account]:
    rows = connection.execute(select(table).where(condition, PRESENT))
    return [Account(as_person(row), row.password_hash, row.oidc_subject) for row in rows]


def free_email(connection: Connection, tenant: str, email: str) -> None:
    """Before someone else takes it. A removed person gives it up."""
    if find(connection, tenant, email):
        raise ConflictError(f"{email} has an account already")
    connection.execute(
        table.update().where(table.c.tenant == tenant, table.c.email == email).values(email=table.c.id)
    )


def as_person(row: Any) -> Person:
    joined = bool(row.password_hash or row.oidc_subject)
    return Person(row.id, row.tenant, row.name, row.email, Role(row.role), frozenset(row.farms), joined)
