"""The person who made each API key."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("maker_id", sa.Text(), nullable=False, server_default=""))
