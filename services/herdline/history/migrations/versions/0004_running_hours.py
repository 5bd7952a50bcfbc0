"""What retention needs: the hours in which Herdline ran, and which recordings a person brought."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_HOUR_US = 3_600_000_000
_DAY_US = 24 * _HOUR_US


def upgrade() -> None:
    op.create_table("running_hours", sa.Column("hour", sa.Integer(), primary_key=True, autoincrement=False))
    op.create_table(
        "restored_recordings",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("last_us", sa.BigInteger(), nullable=False),
        sqlite_with_rowid=False,
    )
    # It ran whenever collars' data arrived. Starting from no hours would double what a busy disk holds.
    op.execute(
        f"INSERT INTO running_hours SELECT arrived_us / {_HOUR_US} FROM acceleration_segments"
        f" UNION SELECT arrived_us / {_HOUR_US} FROM readings_budgets"
    )
    # Earlier imports left no record. What arrived over a day late is taken for one, under the number 0.
    op.execute(
        "INSERT INTO imported_spans (farm_id, import_number, source_id, start_us, end_us)"
        " SELECT farm_id, 0, source_id, min(time_us), max(last_us) + 1 FROM acceleration_segments"
        f" WHERE arrived_us - last_us > {_DAY_US} GROUP BY farm_id, source_id, time_us / {_DAY_US}"
    )
