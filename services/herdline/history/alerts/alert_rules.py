"""A farm's own values for the alert rules: for the whole farm, and for a barn or a stage of life."""

from sqlalchemy import Boolean, Column, Double, Integer, Text

from herdline.domain.alerts import Choice, Scope
from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, key

rules = farm_table(
    "alert_rules",
    key("name", Text),
    Column("enabled", Boolean),
    Column("threshold", Double),
    Column("hours", Double),
)

scoped = farm_table(
    "alert_rule_scopes",
    key("name", Text),
    key("barn_id", Integer),
    key("stage", Text),
    Column("enabled", Boolean),
    Column("threshold", Double),
)


def chosen(tx: Tx) -> dict[str, dict[Scope, Choice]]:
    """By the rule's name."""
    rows = tx.run(tx.select(rules, "name", "enabled", "threshold", "hours"))
    found = {name: {Scope(): Choice(*values)} for name, *values in rows}
    for name, barn_id, stage, *values in tx.run(
        tx.select(scoped, "name", "barn_id", "stage", "enabled", "threshold")
    ):
        found.setdefault(name, {})[Scope(barn_id, stage)] = Choice(*values)
    return found


def choose(tx: Tx, name: str, scope: Scope, choice: Choice) -> None:
    table, place = (rules, {"name": name}) if scope == Scope() else (scoped, {"name": name, **vars(scope)})
    tx.run(tx.delete(table).filter_by(**place))
    if choice != Choice():
        tx.insert(
            table, **place, **{field: value for field, value in vars(choice).items() if field in table.c}
        )
