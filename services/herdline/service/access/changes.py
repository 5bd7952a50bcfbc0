"""Reading the change log: all of it for owners, and a farm's corrections for everyone on the farm."""

from typing import Any

from herdline.domain.errors import InvalidError
from herdline.history.access import change_log
from herdline.history.access.change_log import Change, table
from herdline.service import paging
from herdline.service.change_recording import TOPICS
from herdline.service.core import Call, handles, methods
from herdline.v1 import changes_pb2 as pb
from herdline.v1 import corrections_pb2
from herdline.wire.times import stamp


@handles("Changes.ListChanges")
def list_changes(call: Call, request: pb.ListChangesRequest) -> pb.ListChangesResponse:
    if request.topic and request.topic not in TOPICS:
        raise InvalidError(f"{request.topic!r} is not a topic: choose from {', '.join(TOPICS)}")
    if request.farm:
        call.farm(request.farm)
    chosen = [table.c[n] == value for n in ("farm", "topic", "author_id") if (value := getattr(request, n))]
    if call.caller.farms:
        chosen.append(table.c.farm.in_(call.caller.farms))
    found, next_page_token = _page(call, request, 10_000, *chosen)
    return pb.ListChangesResponse(changes=map(_describe, found), next_page_token=next_page_token)


@handles("Corrections.ListCorrections")
def list_corrections(
    call: Call, request: corrections_pb2.ListCorrectionsRequest
) -> corrections_pb2.ListCorrectionsResponse:
    correcting = [name for name, method in methods().items() if method.output_type.name == "CorrectionResult"]
    own = table.c.farm == call.farm(request.farm).farm.name
    # Corrections from before the change log name no method.
    found, token = _page(call, request, 1000, own, table.c.finished, table.c.method.in_(["", *correcting]))
    listed = (corrections_pb2.Correction(time=stamp(c.made_us), author=c.author, what=c.what) for c in found)
    return corrections_pb2.ListCorrectionsResponse(corrections=listed, next_page_token=token)


def _page(call: Call, request: Any, most: int, *conditions: Any) -> tuple[list[Change], str]:
    size, before = paging.page_size(request, 100, most), paging.token(request)
    with call.service.pipeline.history.connect() as connection:
        found = change_log.newest(connection, call.caller.tenant, size + 1, before, *conditions)
    return list(found.values())[:size], str(list(found)[size - 1]) if len(found) > size else ""


def _describe(change: Change) -> pb.Change:
    fields = vars(change).copy()
    return pb.Change(time=stamp(fields.pop("made_us")), **fields)
