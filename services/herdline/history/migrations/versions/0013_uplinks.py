"""Device types, what is remembered of each LoRaWAN device, and uplinks that wait for a mapping."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    _farm_table(
        "device_types",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("mapping", sa.LargeBinary(), nullable=False),
    )
    _farm_table(
        "uplink_devices",
        sa.Column("eui", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("memory", sa.Text(), nullable=False),
    )
    _farm_table(
        "waiting_uplinks",
        sa.Column("sequence", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("arrived_us", sa.BigInteger(), nullable=False),
        sa.Column("uplink", sa.LargeBinary(), nullable=False),
    )


def _farm_table(name: str, *columns: sa.Column) -> None:
    op.create_table(name, sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False), *columns)
