"""Readings that were refused."""

from herdline.history.schema import rejects
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import ingest_pb2 as pb
from herdline.wire.times import stamp


@handles("Readings.ListRejects")
def list_rejects(call: Call, request: pb.ListRejectsRequest) -> pb.ListRejectsResponse:
    size = paging.page_size(request, 100, 10_000)
    with call.farm(request.farm).read() as tx:
        query = tx.select(rejects, "sequence", "arrived_us", "place", "kind", "row", "reason")
        if newest := paging.token(request):
            query = query.where(rejects.c.sequence <= newest)
        rows = tx.tuples(query.order_by(rejects.c.sequence.desc()).limit(size + 1))
    found = (
        pb.StoredReject(time=stamp(arrived_us), place=place, kind=kind, row=row, reason=reason)
        for _, arrived_us, place, kind, row, reason in rows[:size]
    )
    return pb.ListRejectsResponse(rejects=found, next_page_token=str(rows[size][0]) if rows[size:] else "")
