"""The tables of an evaluation that was run with several seeds, as their mean and their spread."""

from collections.abc import Sequence

import polars as pl

from herdline.models.tags import PERIOD

_NAMING_A_ROW = ("ahead", "hours_ahead", PERIOD)
"""Numbers that, like every text, say which row it is."""


def over_seeds(runs: Sequence[dict[str, pl.DataFrame]]) -> dict[str, pl.DataFrame]:
    """Each table's mean under its own title, then its sample standard deviation.

    A cell that any seed lacks is left empty, since a mean of the rest would flatter it.
    """
    found = {}
    for title in runs[0]:
        table = pl.concat([run[title] for run in runs if title in run], how="diagonal_relaxed")
        keys = [name for name, kind in table.schema.items() if kind == pl.String or name in _NAMING_A_ROW]
        figure = pl.exclude(keys).cast(pl.Float64).fill_nan(None)
        rows, whole = table.group_by(keys, maintain_order=True), pl.when(figure.count() == len(runs))
        mean = rows.agg(whole.then(figure.mean())).select(table.columns)
        counts = [n for n, kind in table.schema.items() if kind.is_integer() and (mean[n] % 1 == 0).all()]
        found[title] = mean.cast(dict.fromkeys(counts, pl.Int64))
        spread = rows.agg(whole.then(figure.std())).select(table.columns)
        found[f"{title}: standard deviation over {len(runs)} seeds"] = spread
    return found
