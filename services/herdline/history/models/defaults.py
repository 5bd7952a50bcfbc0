"""The model of each family that a tenant gives to all its farms. It outlives the farm that it came from."""

from dataclasses import dataclass

from sqlalchemy import JSON, BigInteger, Connection, LargeBinary, Table, Text, select

from herdline.domain.predictions import Manifest
from herdline.history.schema import key, metadata, required

table = Table(
    "default_models",
    metadata,
    key("tenant", Text),
    key("family", Text),
    required("created_us", BigInteger),
    required("manifest", JSON),
    required("bundle", LargeBinary),
)


@dataclass(frozen=True)
class Default:
    manifest: Manifest
    created_us: int


def save(connection: Connection, tenant: str, default: Default, bundle: bytes) -> None:
    """The caller holds the tenant's lock."""
    family, manifest = default.manifest.family, default.manifest.model_dump(mode="json")
    clear(connection, tenant, family)
    row = {"created_us": default.created_us, "manifest": manifest, "bundle": bundle}
    connection.execute(table.insert(), {"tenant": tenant, "family": family, **row})


def clear(connection: Connection, tenant: str, family: str) -> bool:
    """Say whether there was one."""
    own = table.c.tenant == tenant, table.c.family == family
    return bool(connection.execute(table.delete().where(*own)).rowcount)


def every(connection: Connection, tenant: str) -> list[Default]:
    query = select(table.c.manifest, table.c.created_us).where(table.c.tenant == tenant).order_by("family")
    return [Default(Manifest(**manifest), created_us) for manifest, created_us in connection.execute(query)]


def with_bundle(connection: Connection, tenant: str, family: str) -> tuple[Manifest, bytes] | None:
    query = select(table.c.manifest, table.c.bundle).where(table.c.tenant == tenant, table.c.family == family)
    found = connection.execute(query).first()
    return (Manifest(**found.manifest), found.bundle) if found else None
