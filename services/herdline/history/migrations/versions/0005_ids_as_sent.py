"""The id by which readings and assignments named an animal, numbers that were passed on, and a log of herd changes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("sources", "assignments"):
        op.add_column(table, sa.Column("named", sa.Text(), nullable=False, server_default=""))
        # Which of its ids was sent is not known for these rows, so they count as sent under the animal's name.
        op.execute(
            f"UPDATE {table} SET named = (SELECT name FROM subjects AS s WHERE s.farm_id = {table}.farm_id"
            f" AND s.subject = 'animal' AND s.id = {table}.subject_id) WHERE subject = 'animal' AND subject_id > 0"
        )
    op.add_column("animal_ids", sa.Column("replaced_us", sa.BigInteger()))
    op.create_table(
        "former_ids",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("until_us", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("animal_id", sa.Integer(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "herd_changes",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("from_revision", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("to_revision", sa.BigInteger(), nullable=False),
        sa.Column("made_us", sa.BigInteger(), nullable=False),
        sa.Column("touched", sa.JSON(), nullable=False),
    )
    op.create_index("herd_changes_made", "herd_changes", ["farm_id", "made_us"])
