"""Whose a refused reading was, and a time for each group of the herd summary's figures."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("animal", "barn", "device"):
        op.add_column("rejects", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    op.add_column("rejects", sa.Column("time_us", sa.BigInteger()))
    for table, groups in (
        ("figures_animal_hourly", ("activity",)),
        ("figures_animal_daily", ("activity", "water", "feed", "weights")),
    ):
        for group in groups:
            op.add_column(table, sa.Column(f"{group}_us", sa.BigInteger()))
        # The old figures stand for now. No mark has the stamp -1, so the worker makes them again.
        op.execute(f"UPDATE {table} SET stamp = -1, {', '.join(f'{group}_us = step_us' for group in groups)}")
