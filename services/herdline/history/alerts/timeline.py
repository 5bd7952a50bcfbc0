"""What people did with each alert, and wrote about it. Rows are only added."""

import json
from collections.abc import Sequence

from sqlalchemy import BigInteger, Boolean, Column, Integer, Text, false

from herdline.domain.alerts import Action, Handling, State
from herdline.history import dialect
from herdline.history.farm_history import Tx, own
from herdline.history.schema import farm_table, key, required

table = farm_table(
    "alert_actions",
    key("alert_id", Integer),
    key("sequence", BigInteger),
    required("time_us", BigInteger),
    *(required(name, Text) for name in ("author", "state", "note")),
    *(Column(name, Text, nullable=False, server_default="") for name in ("what", "assignee")),
    Column("wrote", Boolean, nullable=False, server_default=false()),
    Column("revision", Integer, nullable=False, server_default="0"),
    Column("handling_before", Text),
)

_OF_ALERTS = (
    table.select().where(own(table), dialect.among(table.c.alert_id, "ids")).order_by(table.c.sequence)
)


def add(tx: Tx, alert_id: int, action: Action) -> None:
    row = vars(action) | {"state": action.state.value}
    before = row.pop("before")
    row["handling_before"] = before and json.dumps(vars(before))
    tx.insert(table, alert_id=alert_id, sequence=tx.next_sequence(), **row)


def of(tx: Tx, alert_ids: Sequence[int]) -> dict[int, list[Action]]:
    """The timeline of each of these alerts that has one, the oldest first."""
    found: dict[int, list[Action]] = {}
    for row in tx.run(_OF_ALERTS, ids=list(alert_ids)) if alert_ids else ():
        before = row.handling_before and json.loads(row.handling_before)
        action = Action(
            *(row.time_us, row.author, row.what, State(row.state), row.note, row.wrote, row.assignee),
            revision=row.revision,
            before=before and Handling(**before | {"handled": State(before["handled"])}),
        )
        found.setdefault(row.alert_id, []).append(action)
    return found
