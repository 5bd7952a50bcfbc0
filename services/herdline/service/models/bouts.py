"""Bouts of behavior, a page of time at a time."""

import numpy as np
import polars as pl

from herdline.domain import bouts
from herdline.domain.errors import LimitError
from herdline.domain.farm import Subject
from herdline.domain.time import MINUTE_US, SECOND_US, Ints
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.models import predictions
from herdline.history.readings.tracks import BEHAVIOR
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import bouts_pb2 as pb
from herdline.wire.times import stamp

_SECONDS_MAX = 500_000
_LABELS_MAX = 100
_JOINS_US = bouts.BREAK_US_MAX + SECOND_US


@handles("Bouts.ListBouts")
def list_bouts(call: Call, request: pb.ListBoutsRequest) -> pb.ListBoutsResponse:
    if len(request.behaviors) > _LABELS_MAX:
        raise LimitError(f"a request may name {_LABELS_MAX} behaviors at most")
    labels, size = (
        list(request.behaviors or bouts.RARE),
        paging.page_size(request, _SECONDS_MAX, _SECONDS_MAX),
    )
    with call.farm(request.farm).read() as tx:
        herd = herds.load(tx)
        names = herd.names[Subject.ANIMAL]
        ids, (start_us, end_us) = paging.named_subjects(request, names), paging.time_range(request)
        sources = herd.sources_of(Subject.ANIMAL, ids)
        _, stop_us = next(paging.track_pages(tx, BEHAVIOR, sources, start_us, end_us, size))
        found = starting_within(tx, ids, labels, start_us, stop_us)
    listed = (
        pb.Bout(
            animal=names.texts[animal],
            behavior=label,
            start=stamp(first_us),
            end=stamp(last_us),
            confidence=confidence,
            open=is_open,
        )
        for animal, label, first_us, last_us, confidence, is_open in found.drop("seconds").iter_rows()
    )
    return pb.ListBoutsResponse(bouts=listed, next_page_token=paging.time_token(stop_us, end_us))


def starting_within(tx: Tx, ids: Ints | None, labels: list[str], start_us: int, end_us: int) -> pl.DataFrame:
    """`bouts.bouts` that start in a range, each followed to its end, and whether it is still `open`."""

    def read(of: Ints | None, first_us: int, stop_us: int) -> pl.DataFrame:
        return bouts.seconds_of(predictions.behavior(tx, of, first_us, stop_us), labels)

    # The seconds just before tell a bout that starts here from one that goes on.
    seconds = read(ids, max(start_us - _JOINS_US, 0), end_us)
    read_us, step_us, room_us = end_us, MINUTE_US, 4 * _SECONDS_MAX * SECOND_US
    while True:
        found = bouts.bouts(seconds, 1).filter(pl.col("start_us").is_between(start_us, end_us, "left"))
        going = np.unique(found.filter(pl.col("end_us") + bouts.BREAK_US_MAX >= read_us)["animal_id"])
        room_us -= len(going) * step_us
        if not len(going) or room_us < 0:
            break
        seconds = pl.concat([seconds, read(going, read_us, read_us + step_us)])
        read_us, step_us = read_us + step_us, 2 * step_us
    known_us = min(read_us, tx.now_us - SECOND_US)
    return found.filter(pl.col("seconds") >= bouts.SECONDS_MIN).with_columns(
        open=pl.col("end_us") + bouts.BREAK_US_MAX >= known_us
    )
