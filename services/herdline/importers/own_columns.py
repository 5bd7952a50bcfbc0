"""Files of a farm's own variables: a column for each, or the columns `variable` and `value`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kinds import OWN_KINDS, Kind
from herdline.domain.own_values import OwnVariable, Type

LONG_FORM = frozenset(("variable", "value"))


def fitting_kinds(names: Collection[str], variables: Mapping[str, OwnVariable]) -> list[Kind]:
    """Those of which a file with these columns has a declared variable."""
    subjects = {variable.subject for variable in variables.values() if variable.name in names}
    return [kind for subject, kind in OWN_KINDS.items() if subject in subjects]


def long_form_kind(names: Collection[str]) -> Kind:
    return OWN_KINDS[Subject.BARN if "barn" in names and "animal" not in names else Subject.ANIMAL]


def as_laid_out(kind: Kind, names: Collection[str], variables: Mapping[str, OwnVariable]) -> Kind:
    """For a file with a column for each variable, a kind that has those columns. Its rows need `one_value_each`."""
    numbers = tuple(variable.number for variable in variables.values() if variable.subject in kind.subjects)
    if kind not in OWN_KINDS.values() or LONG_FORM.issubset(names) or not numbers:
        return kind
    return replace(kind, numbers=numbers, texts=(), required=())


def one_value_each(kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each value, and one for each row's trouble, so that a bad cell costs no other."""
    names = [name for name in kind.number_names if name in rows]
    fine, shared = pl.lit(None, pl.String), rows.drop(names).columns
    values = rows.filter(pl.col("reason").is_null()).with_columns(unread=fine)
    values = values.unpivot(names, index=shared).drop_nulls("value")
    troubled = rows.filter(pl.any_horizontal(pl.col("reason", "unread").is_not_null())).select(shared)
    return pl.concat([values, troubled], how="diagonal").sort("row", maintain_order=True)


def levels_as_moments(rows: pl.DataFrame, variables: Mapping[str, OwnVariable]) -> pl.DataFrame:
    """Regular rows suggest that an amount covers the time between them. A level was only measured that often."""
    is_level = pl.col("variable").is_in([v.name for v in variables.values() if v.type is Type.LEVEL])
    return rows.with_columns(period_s=pl.when(is_level).then(0).otherwise("period_s"))
