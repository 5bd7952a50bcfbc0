"""Milk, batteries, more columns of activity, animals and events, and room for two events at one time."""

import hashlib
import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ONE_AT_A_TIME = frozenset(
    {"calving", "lambing", "kidding", "farrowing", "estrus", "insemination", "dryoff"}
    | {
        "pregnancycheck",
        "pregcheck",
        "pregnancytest",
        "pregtest",
        "pregnancydiagnosis",
        "pregnancyscan",
        "pd",
    }
    | {"regrouping", "fan", "heater", "exhaust"}
)


def upgrade() -> None:
    for name in ("activity_index", "lying_min", "lying_bouts", "rumen_ph"):
        op.add_column("readings_activity", sa.Column(name, sa.Double()))
    for kind in ("activity", "climate", "weather", "weights", "water", "feed"):
        op.add_column(f"readings_{kind}", sa.Column("battery_pct", sa.Double()))
    op.add_column("subjects", sa.Column("due_date", sa.Text()))
    op.add_column("subjects", sa.Column("parity", sa.Integer()))
    op.add_column("subjects", sa.Column("parity_us", sa.BigInteger()))
    op.add_column("subjects", sa.Column("left_reason", sa.Text()))
    milk = ("milk_kg", "conductivity_mscm", "fat_pct", "protein_pct", "lactose_pct", "somatic_cells_per_ml")
    _create_readings("milk", {"period_s": sa.Integer()}, (), (*milk, "battery_pct"))
    _create_readings("battery", {}, (), ("battery_pct",))
    _rekey_events()


def _create_readings(
    kind: str, own_key: dict[str, sa.types.TypeEngine], texts: tuple[str, ...], numbers: tuple[str, ...]
) -> None:
    key = {"farm_id": sa.Integer(), "source_id": sa.Integer(), "time_us": sa.BigInteger(), **own_key}
    op.create_table(
        f"readings_{kind}",
        *(sa.Column(name, type_, autoincrement=False, nullable=False) for name, type_ in key.items()),
        *(sa.Column(name, sa.Text()) for name in texts),
        *(sa.Column(name, sa.Double()) for name in numbers),
        sa.Column("arrived_us", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(*key),
        sqlite_with_rowid=False,
    )


def _rekey_events() -> None:
    """SQLite cannot change a table's key, so the table is made again."""
    kept = "farm_id, source_id, time_us, event, state, arrived_us"
    op.execute(f"CREATE TEMPORARY TABLE old_events AS SELECT {kept} FROM readings_events")
    op.drop_table("readings_events")
    _create_readings(
        "events",
        {"event": sa.Text(), "detail": sa.Text()},
        ("state", "note", "dose"),
        ("milk_withheld_days", "meat_withheld_days"),
    )
    connection = op.get_bind()
    op.execute(
        "CREATE TEMPORARY TABLE details (event TEXT, state TEXT, detail TEXT, PRIMARY KEY (event, state))"
    )
    stated = connection.execute(
        sa.text("SELECT DISTINCT event, state FROM old_events WHERE state IS NOT NULL")
    )
    if rows := [{"event": event, "state": state, "detail": _detail(event, state)} for event, state in stated]:
        connection.execute(sa.text("INSERT INTO details VALUES (:event, :state, :detail)"), rows)
    op.execute(
        f"INSERT INTO readings_events ({kept}, detail) SELECT {kept}, COALESCE(detail, '')"
        " FROM old_events LEFT JOIN details USING (event, state)"
    )
    op.drop_table("old_events")
    op.drop_table("details")


def _detail(event: str, state: str) -> str:
    """The key that the same event gets if it is delivered again."""
    if re.sub("[^a-z]", "", event.lower()) in _ONE_AT_A_TIME or state.lower() in ("on", "off"):
        return ""
    return hashlib.sha256(json.dumps({"state": state}).encode()).hexdigest()[:16]
