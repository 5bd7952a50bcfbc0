"""An alert's assignee and timeline, people's choices of notifications, and what waits to be sent to them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _assignees_and_timelines()
    _farm_table(
        "notification_choices",
        {"person_id": sa.Text},
        {
            "email": sa.Boolean,
            "kinds_left_out": sa.Text,
            "urgent_when_quiet": sa.Boolean,
            "morning_us": sa.BigInteger,
        },
        dict.fromkeys(("severity", "quiet_from_min", "quiet_until_min", "morning_min"), sa.Integer),
    )
    channel = {"person_id": sa.Text, "channel_id": sa.Integer}
    _farm_table(
        "notification_channels", channel, {"service": sa.Text, "url": sa.Text, "created_us": sa.BigInteger}
    )
    _farm_table(
        "notification_queues",
        channel,
        {
            **dict.fromkeys(("busy_until_us", "delivered_us", "tested_us"), sa.BigInteger),
            **{"failures": sa.Integer, "last_error": sa.Text},
        },
        {"next_us": sa.BigInteger},
    )
    op.create_index("notification_queues_next", "notification_queues", ["next_us"])
    _farm_table(
        "notifications", channel | {"alert_id": sa.Integer}, {"why": sa.Text, "sequence": sa.BigInteger}
    )
    _farm_table("escalation_orders", {}, {"people": sa.Text, "after_min": sa.Integer})
    _farm_table(
        "alert_news", {"alert_id": sa.Integer, "topic": sa.Text}, {"due_us": sa.BigInteger, "told": sa.Text}
    )
    op.create_index("alert_news_due", "alert_news", ["due_us"])


def _assignees_and_timelines() -> None:
    for table, texts in (("alerts", ("assignee_id", "assignee")), ("alert_actions", ("what", "assignee"))):
        for name in texts:
            op.add_column(table, sa.Column(name, sa.Text(), nullable=False, server_default=""))
        op.add_column(table, sa.Column("revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column(
        "alert_actions", sa.Column("wrote", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("alert_actions", sa.Column("handling_before", sa.Text()))
    earlier = (
        "COALESCE((SELECT e.{} FROM alert_actions e WHERE e.farm_id = alert_actions.farm_id"
        " AND e.alert_id = alert_actions.alert_id AND e.sequence < alert_actions.sequence"
        " ORDER BY e.sequence DESC LIMIT 1), '{}')"
    ).format
    op.execute(f"UPDATE alert_actions SET wrote = (note <> {earlier('note', '')})")
    op.execute(
        f"UPDATE alert_actions SET what = CASE WHEN wrote AND state = {earlier('state', 'open')} THEN 'noted'"
        " WHEN state = 'open' THEN 'reopened' ELSE state END"
    )


def _farm_table(
    name: str, keys: dict[str, Any], required: dict[str, Any], optional: dict[str, Any] | None = None
) -> None:
    keys = {"farm_id": sa.Integer, **keys}
    op.create_table(
        name,
        *(
            sa.Column(column, type_(), primary_key=True, autoincrement=False)
            for column, type_ in keys.items()
        ),
        *(sa.Column(column, type_(), nullable=False) for column, type_ in required.items()),
        *(sa.Column(column, type_()) for column, type_ in (optional or {}).items()),
        sqlite_with_rowid=False,
    )
