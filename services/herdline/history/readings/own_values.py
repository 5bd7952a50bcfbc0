"""Values of a farm's own variables: holding them to their declarations, and finding those of one variable."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from sqlalchemy import func

from herdline.domain.kinds import OWN_KINDS, Kind
from herdline.domain.own_values import own_variables
from herdline.domain.readings import Readings, rejects_of
from herdline.domain.time import Ints
from herdline.history import schema
from herdline.history.farm_history import FarmHistory, Tx


def reject_undeclared(farm: FarmHistory, readings: Readings) -> Readings:
    """Move to the rejects the values of no declared variable, and those outside their variable's range."""
    for kind in OWN_KINDS.values():
        if (table := readings.tables.pop(kind, None)) is not None:
            with farm.read() as tx:
                reason = _reason(kind, tx.state.settings)
            bad = table.filter(reason.is_not_null())
            readings.rejects += rejects_of(kind, bad, reason)
            readings.accepted -= len(bad)
            readings.add_table(kind, table.filter(reason.is_null()))
    return readings


def _reason(kind: Kind, settings: Mapping[str, Any]) -> pl.Expr:
    (subject,), name, value = kind.subjects, pl.col("variable"), pl.col("value")
    declared = own_variables(settings, subject).values()
    low, high = (
        name.replace_strict(
            {v.name: getattr(v, end) for v in declared}, default=None, return_dtype=pl.Float64
        )
        for end in ("low", "high")
    )
    unknown = f'"{{}}" is not a declared variable of this farm\'s {subject}s: see `herdline variable list`'
    return (
        pl.when(~name.is_in([variable.name for variable in declared]))
        .then(pl.format(unknown, name))
        .when(~value.is_between(low, high))
        .then(pl.format("{} {} is outside {} to {}", name, value, low, high))
    )


def still_declared(tx: Tx, table: pl.DataFrame) -> pl.DataFrame:
    """Without the values of a variable that was deleted after they were checked."""
    return table.filter(pl.col("variable").is_in(list(own_variables(tx.state.settings))))


def extents(tx: Tx, kind: Kind, variable: str, sources: Ints, start_us: int, end_us: int) -> list[tuple]:
    """For each source with values of the variable in the range: it, its first time, its last, and how many."""
    c = (stored := schema.readings[kind]).c
    query = tx.select(stored, "source_id", func.min(c.time_us), func.max(c.time_us), func.count())
    return tx.tuples(
        query.where(*_chosen(tx, kind, variable, sources, start_us, end_us)).group_by(c.source_id)
    )


def delete(tx: Tx, kind: Kind, variable: str, sources: Ints, start_us: int, end_us: int) -> None:
    tx.run(tx.delete(schema.readings[kind]).where(*_chosen(tx, kind, variable, sources, start_us, end_us)))


def _chosen(tx: Tx, kind: Kind, variable: str, sources: Ints, start_us: int, end_us: int) -> tuple[Any, ...]:
    c = schema.readings[kind].c
    return tx.among(c.source_id, sources), c.time_us >= start_us, c.time_us < end_us, c.variable == variable
