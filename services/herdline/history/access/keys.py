"""API keys. Only a hash is stored, so a key can be shown only when it is made."""

import hmac
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, select

from herdline.domain.access import Caller, Scope
from herdline.domain.errors import UnauthenticatedError
from herdline.domain.farm import Farm, check_name
from herdline.history import dialect
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.access.secret_tokens import digest, new_token
from herdline.history.access.tenants import tenant_limits
from herdline.history.database import History
from herdline.history.schema import api_keys, farms, tenants

_WORKING = api_keys.c.revoked_us.is_(None)
_WITH_LIMITS_AND_FARM = (
    select(*api_keys.c["id", "tenant", "secret_sha256", "scopes", "farms"], tenant_limits.c.limits)
    .add_columns(farms.c.id.label("farm_id"), farms.c.state)
    .select_from(api_keys)
    .outerjoin(tenant_limits, tenant_limits.c.tenant == api_keys.c.tenant)
    .outerjoin(farms, (farms.c.tenant == api_keys.c.tenant) & (farms.c.name == bindparam("farm")))
    .where(api_keys.c.id == bindparam("id"), _WORKING)
)
_NOT_VALID = "this API key is not valid"


@dataclass(frozen=True)
class Key:
    rights: Caller
    name: str
    created_us: int
    revoked_us: int | None
    maker_id: str
    """The person who made it, or who made the key that made it. Empty if it came from the command line."""


def create(history: History, rights: Caller, name: str, maker_id: str = "") -> str:
    check_name("tenant", rights.tenant)
    key_id, secret = secrets.token_hex(6), new_token()
    row = {
        "id": key_id,
        "tenant": rights.tenant,
        "name": name,
        "secret_sha256": digest(secret),
        "scopes": sorted(rights.scopes),
        "farms": sorted(rights.farms),
        "created_us": history.clock(),
        "maker_id": maker_id,
    }
    with history.connect(write=True) as connection:
        dialect.upsert(connection, tenants, {"name": [rights.tenant]}, {}, keep=False)
        connection.execute(api_keys.insert(), row)
    return f"hl_{key_id}_{secret}"


def authenticate(history: History, key: str, farm: str = "") -> tuple[Caller, FarmSnapshot | None]:
    """Asked of the database each time, so that a revocation holds at once in every process.

    The same query finds the tenant's farm of this name, if it has one.
    """
    if not key:
        raise UnauthenticatedError("send an API key, as in `Authorization: Bearer KEY`")
    if parts := re.fullmatch(r"hl_([0-9a-f]{12})_([\w-]+)", key, re.ASCII):
        row = _working(history, parts[1], farm if farm.isprintable() else "")
        if hmac.compare_digest(row.secret_sha256, digest(parts[2])):
            return _rights(row, row.limits), FarmSnapshot(
                history.farm(row.farm_id), row.state
            ) if row.farm_id else None
    raise UnauthenticatedError(_NOT_VALID)


def rights_of(history: History, key_id: str) -> Caller:
    row = _working(history, key_id)
    return _rights(row, row.limits)


def of_tenant(history: History, tenant: str) -> list[Key]:
    query = select(api_keys).where(api_keys.c.tenant == tenant).order_by("created_us", "id")
    with history.connect() as connection:
        return [
            Key(_rights(row), row.name, row.created_us, row.revoked_us, row.maker_id)
            for row in connection.execute(query)
        ]


def revoke(history: History, rights: Caller) -> None:
    own = (api_keys.c.tenant == rights.tenant) & (api_keys.c.id == rights.key_id)
    with history.connect(write=True) as connection:
        connection.execute(api_keys.update().where(own, _WORKING).values(revoked_us=history.clock()))


def revoke_made_by(connection: Connection, person_id: str, kept: Collection[str], now_us: int) -> None:
    """Those that can only send readings stay: they show her nothing, and the farm's sensors depend on them."""
    query = select(api_keys).where(api_keys.c.maker_id == person_id, _WORKING).with_for_update()
    for row in connection.execute(query.order_by("id")).all():
        if row.scopes != [Scope.INGEST] and row.id not in kept:
            connection.execute(api_keys.update().where(api_keys.c.id == row.id).values(revoked_us=now_us))


def withdraw_farm(connection: Connection, farm: Farm, now_us: int) -> None:
    """Keys name their farms, so without this they would reach a later farm of the same name."""
    query = select(api_keys).where(api_keys.c.tenant == farm.tenant, _WORKING).with_for_update()
    for row in connection.execute(query.order_by("id")).all():
        if farm.name in row.farms:
            left = [name for name in row.farms if name != farm.name]
            # An empty list would mean every farm.
            change = {"farms": left} if left else {"revoked_us": now_us}
            connection.execute(api_keys.update().where(api_keys.c.id == row.id).values(change))


def _working(history: History, key_id: str, farm: str = "") -> Any:
    with history.connect() as connection:
        row = connection.execute(_WITH_LIMITS_AND_FARM, {"id": key_id, "farm": farm}).first()
    if row is None:
        raise UnauthenticatedError(_NOT_VALID)
    return row


def _rights(row: Any, limits: dict[str, int] | None = None) -> Caller:
    return Caller(row.tenant, frozenset(map(Scope, row.scopes)), frozenset(row.farms), row.id, limits or {})
