"""Withdrawn alerts, what people did with each alert, and rules for a barn or a stage."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("withdrawn", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "alert_actions",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("alert_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("sequence", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("time_us", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("author", "state", "note")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "alert_rule_scopes",
        sa.Column("farm_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("barn_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("stage", sa.Text(), primary_key=True),
        sa.Column("enabled", sa.Boolean()),
        sa.Column("threshold", sa.Double()),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO alert_actions SELECT farm_id, id, 0, updated_us, '', handled, note FROM alerts"
        " WHERE handled <> 'open' OR note <> ''"
    )
    _date_the_lasting_signs()


def _date_the_lasting_signs() -> None:
    """A sign is judged again as of when it was seen. One that had begun to fade was last surely seen as it opened."""
    connection = op.get_bind()
    query = "SELECT farm_id, id, opened_us, severity, signs FROM alerts WHERE cleared_us IS NULL"
    update = sa.text("UPDATE alerts SET signs = :signs WHERE farm_id = :farm_id AND id = :id")
    for farm_id, alert_id, opened_us, severity, text in connection.execute(sa.text(query)).all():
        signs = json.loads(text)
        for sign in signs:
            seen_us = sign["held_us"] if sign["strength"] >= 1 else min(sign["held_us"], opened_us)
            sign.update(seen_us=seen_us, peak_us=seen_us, peak=sign["strength"], severity=severity)
        connection.execute(update, {"signs": json.dumps(signs), "farm_id": farm_id, "id": alert_id})
