"""History's tables. Every time is an integer of microseconds since 1970, in both dialects."""

import importlib
import pkgutil
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from herdline import history
from herdline.domain import kinds
from herdline.domain.event_keys import DETAIL
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US

metadata = MetaData()


def all_tables() -> dict[str, Table]:
    """Those below, and those that other modules of this package declare beside their queries."""
    for module in pkgutil.walk_packages(history.__path__, f"{history.__name__}."):
        importlib.import_module(module.name)
    return dict(metadata.tables)


def tables_with(column: str) -> list[Table]:
    return [table for table in all_tables().values() if column in table.c]


def key(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


def farm_table(name: str, *items: Any, chunk_us: int = 0, blobs: bool = False) -> Table:
    """A table whose rows belong to a farm. With `chunk_us` it is a hypertable on `time_us`."""
    return Table(
        name, metadata, key("farm_id", Integer), *items, info={"chunk_us": chunk_us}, sqlite_with_rowid=blobs
    )


tenants = Table("tenants", metadata, key("name", Text))

farms = Table(
    "farms",
    metadata,
    Column("id", Integer, primary_key=True),
    required("tenant", Text),
    required("name", Text),
    required("timezone", Text),
    required("simulated", Boolean),
    required("state", JSON),
    required("signal_due", Boolean),
    UniqueConstraint("tenant", "name", name="farms_tenant_name"),
    sqlite_autoincrement=True,
)

api_keys = Table(
    "api_keys",
    metadata,
    key("id", Text),
    required("tenant", Text),
    required("name", Text),
    required("secret_sha256", Text),
    required("scopes", JSON),
    required("farms", JSON),
    required("created_us", BigInteger),
    Column("revoked_us", BigInteger),
    Column("maker_id", Text, nullable=False, server_default=""),
)

subjects = farm_table(
    "subjects",
    key("subject", Text),
    key("id", Integer),
    required("name", Text),
    *(
        Column(name, Text)
        for name in ("species", "breed", "sex", "birth_date", "eid", "due_date", "left_reason")
    ),
    Column("parity", Integer),
    Column("parity_us", BigInteger),
)

sources = farm_table(
    "sources",
    key("id", Integer),
    required("subject", Text),
    required("device", Text),
    required("subject_id", Integer),
    Column("named", Text, nullable=False, server_default=""),
)

assignments = farm_table(
    "assignments",
    key("device", Text),
    key("start_us", BigInteger),
    required("end_us", BigInteger),
    required("subject", Text),
    required("subject_id", Integer),
    Column("named", Text, nullable=False, server_default=""),
)

stays = farm_table(
    "stays",
    key("animal_id", Integer),
    key("start_us", BigInteger),
    Column("left_us", BigInteger),
    Column("barn_id", Integer),
    Column("production_system", Text),
)


def _readings(kind: Kind) -> Table:
    return farm_table(
        f"readings_{kind.name}",
        key("source_id", Integer),
        key("time_us", BigInteger),
        *([key("period_s", Integer)] if kind.has_period else []),
        *(key(name, Text) if name in ("event", "variable") else Column(name, Text) for name in kind.texts),
        *([key(DETAIL, Text)] if kind is kinds.EVENTS else []),
        *(Column(name, Double) for name in kind.number_names),
        *(Column(f"{name}_us", BigInteger) for name in kind.times),
        required("arrived_us", BigInteger),
        chunk_us=30 * DAY_US,
    )


readings = {
    kind: _readings(kind)
    for kind in (*kinds.KINDS.values(), kinds.BUDGETS)
    if kind not in (kinds.ACCELERATION, kinds.ANIMALS)
}

track_log = farm_table(
    "track_log",
    key("track", Text),
    key("sequence", BigInteger),
    required("time_us", BigInteger),
    required("last_us", BigInteger),
    required("records", Integer),
    Column("arrived_us", BigInteger),
    required("data", LargeBinary),
    blobs=True,
)

track_segments = {
    name: farm_table(
        f"{name}_segments",
        key("source_id", Integer),
        key("time_us", BigInteger),
        required("last_us", BigInteger),
        required("arrived_us", BigInteger),
        required("data", LargeBinary),
        chunk_us=chunk_us,
        blobs=True,
    )
    for name, chunk_us in (("acceleration", DAY_US), ("behavior", 7 * DAY_US))
}

PACKED_REACH_US = 2 * DAY_US
"""A day's cells rest on its own readings, and on long ones that began up to this much earlier."""
packed_days = farm_table(
    "packed_days",
    key("name", Text),
    key("start_us", BigInteger),
    required("end_us", BigInteger),
    required("sources", Integer),
    required("digest", Text),
    required("rows", LargeBinary),
    required("data", LargeBinary),
    blobs=True,
)
packed_days.info["backed_up"] = False

rejects = farm_table(
    "rejects",
    key("sequence", BigInteger),
    required("arrived_us", BigInteger),
    required("place", Text),
    required("kind", Text),
    required("row", BigInteger),
    required("reason", Text),
    *(Column(name, Text, nullable=False, server_default="") for name in ("animal", "barn", "device")),
    Column("time_us", BigInteger),
)

marks = farm_table(
    "marks",
    key("job", Text),
    key("subject_id", Integer),
    *(required(name, BigInteger) for name in ("last_us", "covered_us", "until_us", "published_us", "stamp")),
    Column("due_us", BigInteger),
    Column("ready_us", BigInteger),
    Column("urgent", Boolean, nullable=False, server_default=false()),
    Index(
        "marks_ready",
        "ready_us",
        "farm_id",
        sqlite_where=text("ready_us IS NOT NULL"),
        postgresql_where=text("ready_us IS NOT NULL"),
    ),
)

models = farm_table(
    "models",
    key("family", Text),
    key("version", Integer),
    required("digest", Text),
    required("created_us", BigInteger),
    required("manifest", JSON),
    required("bundle", LargeBinary),
    blobs=True,
)

predictions = farm_table(
    "predictions",
    key("family", Text),
    key("subject_id", Integer),
    key("time_us", BigInteger),
    required("version", Integer),
    required("data", LargeBinary),
    required("issued_us", BigInteger),
    Column("first_version", Integer),
    Column("first_data", LargeBinary),
    chunk_us=7 * DAY_US,
    blobs=True,
)
