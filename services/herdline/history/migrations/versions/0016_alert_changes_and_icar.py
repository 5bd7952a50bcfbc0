"""When each alert last changed, the alerts that were deleted, and what systems that speak ICAR have sent."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("changed_us", sa.BigInteger(), nullable=False, server_default="0"))
    op.execute("UPDATE alerts SET changed_us = updated_us")
    op.create_index("alerts_changed", "alerts", ["farm_id", "changed_us", "id"])
    op.create_table(
        "deleted_alerts",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("changed_us", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "animal", "barn")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("animal_id", "barn_id")),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("opened_us", "cleared_us")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "icar_locations",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("scheme", "id")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "icar_identifiers",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("id", "scheme")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("animal_id", "standing")),
        sqlite_with_rowid=False,
    )
    op.create_index("icar_identifiers_animal", "icar_identifiers", ["farm_id", "animal_id"])
    op.create_table(
        "icar_records",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("modified_us", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("animal_id", sa.Integer(), nullable=False),
        sa.Column("last_us", sa.BigInteger(), nullable=False),
        sa.Column("entries", sa.Text(), nullable=False),
    )
    op.create_index("icar_records_animal", "icar_records", ["farm_id", "kind", "animal_id", "last_us"])
