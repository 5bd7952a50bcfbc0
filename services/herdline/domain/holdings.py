"""Who held each device at each time. Assignments are stored as they were given, and this works out the rest.

Nothing is cut short in storage, so taking back an assignment or a sale gives the earlier holder her time again.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.names import NOBODY

_START, _END = pl.col("start_us"), pl.col("end_us")


def holdings(assignments: pl.DataFrame, departures: pl.DataFrame) -> pl.DataFrame:
    """The assignments as periods that do not overlap for one device.

    Where they overlap, the one that starts later wins while it lasts. An animal holds nothing once she has left.
    """
    rows = assignments.sort("device", "start_us")
    next_us = pl.when(pl.col("device").shift(-1) == pl.col("device")).then(_START.shift(-1))
    # An earlier assignment can resume only where a later one stops with no successor.
    gap_after = (next_us > _END).fill_null(True) & (_END.max() > _END)
    lent = rows.filter(gap_after & (pl.col("device").shift(1) == pl.col("device")))["device"]
    is_lent = pl.col("device").is_in(lent.implode())
    periods = pl.concat(
        [
            rows.filter(~is_lent).with_columns(end_us=pl.min_horizontal(_END, next_us)),
            _layered(rows.filter(is_lent), "device"),
        ]
    )
    if not len(departures):
        return periods
    left = departures.select(subject=pl.lit(Subject.ANIMAL.value), subject_id="animal_id", left_us="left_us")
    return (
        periods.join(left, on=["subject", "subject_id"], how="left")
        .with_columns(end_us=pl.min_horizontal(_END, "left_us"))
        .filter(_START < _END)
        .drop("left_us")
    )


def by_source(periods: pl.DataFrame, sources: pl.DataFrame, former_ids: pl.DataFrame) -> pl.DataFrame:
    """Holdings once for each source of their device, laid over the earlier bearers of the number that it names."""
    sources = sources.drop("subject_id").with_row_index("source")
    animal, own = pl.col("holder") == Subject.ANIMAL.value, pl.col("holder") == pl.col("subject")
    # A sensor that an animal wears tells nothing of a barn. A barn's trough still tells of its visitors.
    held = (
        periods.rename({"subject": "holder"})
        .join(sources, on="device")
        .filter(own | (animal & (pl.col("subject") == Subject.BARN.value)))
        .with_columns(subject_id=pl.when(own).then("subject_id").otherwise(NOBODY))
        .select(*periods.columns, "source")
    )
    if not len(former_ids):
        return held
    former = former_ids.sort("until_us").select(
        named="name",
        subject_id="animal_id",
        start_us=pl.col("until_us").shift(fill_value=0).over("name"),
        end_us="until_us",
    )
    rows = pl.concat([former.join(sources, on="named").select(held.columns), held])
    both = pl.col("source").is_in(held["source"].implode()) & pl.col("source").is_in(
        rows["source"].head(len(rows) - len(held)).implode()
    )
    return pl.concat([rows.filter(~both), _layered(rows.filter(both), "source")])


def _layered(rows: pl.DataFrame, by: str) -> pl.DataFrame:
    """What shows of dated rows when, within each group, every row is laid over those before it."""
    groups = rows.rows_by_key(by, named=True, include_key=True).values()
    return pl.DataFrame([piece for group in groups for piece in _showing(group)], rows.schema)


def _showing(rows: Sequence[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    pieces: list[dict[str, Any]] = []
    last = None
    for start_us, end_us in pairwise(sorted({row[edge] for row in rows for edge in ("start_us", "end_us")})):
        top = next((row for row in reversed(rows) if row["start_us"] <= start_us < row["end_us"]), None)
        if top and top is last:
            pieces[-1]["end_us"] = end_us
        elif top:
            pieces.append({**top, "start_us": start_us, "end_us": end_us})
        last = top
    return pieces
