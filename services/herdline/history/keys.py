"""API keys. Only a hash is stored, so a key can be shown only when it is made."""

import hashlib
import hmac
import re
import secrets

from sqlalchemy import select

from herdline.domain.access import Caller, Scope
from herdline.domain.errors import UnauthenticatedError
from herdline.domain.farm import check_name
from herdline.history import dialect
from herdline.history.database import History
from herdline.history.schema import api_keys, tenants


def create(history: History, rights: Caller, name: str) -> str:
    check_name("tenant", rights.tenant)
    key_id, secret = secrets.token_hex(6), secrets.token_urlsafe(32)
    row = {
        "id": key_id,
        "tenant": rights.tenant,
        "name": name,
        "secret_sha256": _hash(secret),
        "scopes": sorted(rights.scopes),
        "farms": sorted(rights.farms),
        "created_us": history.clock(),
    }
    with history.connect(write=True) as connection:
        dialect.upsert(connection, tenants, {"name": [rights.tenant]}, {}, keep=False)
        connection.execute(api_keys.insert(), row)
    return f"hl_{key_id}_{secret}"


def authenticate(history: History, key: str) -> Caller:
    if not key:
        raise UnauthenticatedError("send an API key, as in `Authorization: Bearer KEY`")
    if parts := re.fullmatch(r"hl_([0-9a-f]{12})_([\w-]+)", key, re.ASCII):
        with history.connect() as connection:
            row = connection.execute(select(api_keys).where(api_keys.c.id == parts[1])).first()
        if row and row.revoked_us is None and hmac.compare_digest(row.secret_sha256, _hash(parts[2])):
            return Caller(row.tenant, frozenset(map(Scope, row.scopes)), frozenset(row.farms))
    raise UnauthenticatedError("this API key is not valid")


def _hash(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
