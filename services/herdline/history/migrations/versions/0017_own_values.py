"""Values of the variables that a farm declares for its animals and barns."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for subject, period in (("animal", {"period_s": sa.Integer()}), ("barn", {})):
        key = {"farm_id": sa.Integer(), "source_id": sa.Integer(), "time_us": sa.BigInteger(), **period}
        op.create_table(
            f"readings_{subject}_values",
            *(sa.Column(name, type_, autoincrement=False, nullable=False) for name, type_ in key.items()),
            sa.Column("variable", sa.Text(), nullable=False),
            sa.Column("value", sa.Double()),
            sa.Column("arrived_us", sa.BigInteger(), nullable=False),
            sa.PrimaryKeyConstraint(*key, "variable"),
            sqlite_with_rowid=False,
        )
