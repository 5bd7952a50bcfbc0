"""An animal's record, and optionally one of its stays in a barn."""

from collections.abc import Iterator

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kind import Check, Kind, Number
from herdline.domain.time import DAY_US, EARLIEST_US, FOREVER_US


def _checks(now_us: int) -> Iterator[Check]:
    since_us = pl.col("time_us").fill_null(EARLIEST_US)
    yield Check(~pl.col("left_us").is_between(since_us, FOREVER_US), "left must be after time")
    born, due = (pl.col(name).str.to_date("%F", strict=False) for name in ("birth_date", "due_date"))
    yield Check(born.dt.epoch("us") > now_us + DAY_US, "birth_date is in the future")
    yield Check(due <= born, "due_date must be after birth_date")


KIND = Kind(
    "animals",
    (Subject.ANIMAL,),
    (
        Number(
            "parity",
            0,
            100,
            label="Parity",
            also=("lactation", "lact", "lactation_no", "lactation_number"),
            marks=False,
            whole=True,
        ),
    ),
    texts=(
        "barn",
        "species",
        "breed",
        "sex",
        "birth_date",
        "production_system",
        "eid",
        "due_date",
        "left_reason",
    ),
    dates=("birth_date", "due_date"),
    times=("left",),
    also={
        "eid": ("rfid", "electronic_id"),
        "birth_date": ("date_of_birth", "dob", "born"),
        "due_date": ("due", "expected_calving", "expected_calving_date"),
    },
    required=("animal",),
    checks=_checks,
)
