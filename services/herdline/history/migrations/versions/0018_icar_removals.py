"""When what an ICAR resource gave was removed in Herdline."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    column = sa.Column("removed_us", sa.BigInteger(), nullable=False, server_default="0")
    op.add_column("icar_records", column)
