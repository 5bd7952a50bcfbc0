"""Readings that were refused."""

import polars as pl

from herdline.domain.farm import Subject
from herdline.history.herd import herds
from herdline.history.schema import rejects
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import ingest_pb2 as pb
from herdline.wire.times import stamp


@handles("Readings.ListRejects")
def list_rejects(call: Call, request: pb.ListRejectsRequest) -> pb.ListRejectsResponse:
    size = paging.page_size(request, 100, 10_000)
    with call.farm(request.farm).read() as tx:
        query = tx.select(rejects, *(column for column in rejects.c if column.name != "farm_id"))
        if newest := paging.token(request):
            query = query.where(rejects.c.sequence <= newest)
        rows = tx.frame(query.order_by(rejects.c.sequence.desc()).limit(size + 1)).rows(named=True)
        herd = herds.load(tx)
    response = pb.ListRejectsResponse(next_page_token=str(rows[size]["sequence"]) if rows[size:] else "")
    devices = {row["device"] for row in rows if not (row["animal"] or row["barn"])}
    assigned = herd.assignments.filter(pl.col("device").is_in(devices)).rows_by_key("device", named=True)
    for row in rows[:size]:
        told = {name: row[name] for name in ("place", "kind", "row", "reason", "animal", "barn", "device")}
        time_us = row["time_us"] or row["arrived_us"]
        for held in assigned.get(row["device"], []) if not (row["animal"] or row["barn"]) else []:
            if held["start_us"] <= time_us < held["end_us"]:
                told[held["subject"]] = herd.names[Subject(held["subject"])].texts[held["subject_id"]]
        reading_time = None if row["time_us"] is None else stamp(row["time_us"])
        response.rejects.add(time=stamp(row["arrived_us"]), reading_time=reading_time, **told)
    return response
