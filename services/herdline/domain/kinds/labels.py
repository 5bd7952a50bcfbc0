"""What an animal was seen to do over an interval, for training."""

from collections.abc import Iterator

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kind import Check, Kind
from herdline.domain.time import DAY_US


def _checks(now_us: int) -> Iterator[Check]:
    lasts_us = pl.col("end_us") - pl.col("time_us")
    yield Check(~lasts_us.is_between(1, DAY_US), "end must be after time, by a day at most")


KIND = Kind(
    "labels",
    (Subject.ANIMAL,),
    texts=("behavior",),
    times=("end",),
    also={"behavior": ("behaviour",), "end": ("end_time",)},
    required=("behavior", "end_us"),
    checks=_checks,
)
