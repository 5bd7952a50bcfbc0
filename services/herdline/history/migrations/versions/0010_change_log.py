"""One change log for each tenant, which takes over the farms' records of corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    texts = ("farm", "author", "author_id", "topic", "method", "what")
    op.create_table(
        "changes",
        sa.Column("tenant", sa.Text(), primary_key=True),
        sa.Column("sequence", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("made_us", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.Column("finished", sa.Boolean(), nullable=False),
    )
    op.create_index("changes_farm", "changes", ["tenant", "farm", "sequence"])
    op.execute(
        "INSERT INTO changes SELECT f.tenant,"
        " ROW_NUMBER() OVER (PARTITION BY f.tenant ORDER BY c.made_us, c.sequence, f.id),"
        " c.made_us, f.name, c.author, '', 'records', '', c.what, true"
        " FROM corrections c JOIN farms f ON f.id = c.farm_id"
    )
    op.drop_table("corrections")
