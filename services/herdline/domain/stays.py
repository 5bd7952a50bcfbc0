"""From stays as they were sent to where each animal was, and whether she has left."""

import polars as pl

from herdline.domain.time import FOREVER_US


def stay_periods(stay_rows: pl.DataFrame) -> pl.DataFrame:
    """See `Herd.stays`."""
    rows = stay_rows.sort("animal_id", "start_us")
    leavings = rows.select("animal_id", "left_us").drop_nulls().sort("left_us")
    moved_us = pl.col("start_us").shift(-1).over("animal_id")
    return (
        rows.with_columns(
            pl.col("barn_id", "production_system").forward_fill().over("animal_id"),
            end_us=pl.min_horizontal(moved_us, "left_us", pl.lit(FOREVER_US)),
        )
        .drop("left_us")
        .sort("start_us")
        .join_asof(
            leavings,
            left_on="start_us",
            right_on="left_us",
            by="animal_id",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .select(
            "animal_id",
            "start_us",
            pl.min_horizontal("end_us", "left_us"),
            pl.col("barn_id").fill_null(0),
            "production_system",
        )
    )


def departures(stay_rows: pl.DataFrame) -> pl.DataFrame:
    """See `Herd.departures`."""
    start_us, left_us = pl.col("start_us"), pl.col("left_us")
    rows = stay_rows.filter(pl.col("animal_id").is_in(pl.col("animal_id").filter(left_us > 0).implode()))
    last_us = start_us.max().over("animal_id")
    # A stay that ends just as the next one starts is a move.
    ended = rows.filter((left_us > last_us) | (start_us == last_us))
    return ended.group_by("animal_id").agg(left_us.min()).drop_nulls()
