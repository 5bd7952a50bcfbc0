"""Readings that come through the API."""

import time
from collections.abc import Iterable, Sequence

from herdline.domain.access import Role
from herdline.domain.errors import ForbiddenError, InvalidError, LimitError
from herdline.domain.farm import Farm
from herdline.domain.kinds import ANIMALS, EVENTS
from herdline.domain.readings import Readings
from herdline.history.farm_history import FarmHistory
from herdline.history.operations.retention import reject_expired
from herdline.history.readings.own_values import reject_undeclared
from herdline.history.readings.reading_rows import save_rejects
from herdline.pipeline.pipeline import Pipeline
from herdline.service.core import Call, handles
from herdline.v1 import ingest_pb2 as pb
from herdline.v1 import readings_pb2
from herdline.wire.decode import MESSAGE_BYTES_MAX, decode, from_reject, to_reject

_REJECTS_LISTED_MAX = 10_000
_ROWS_PER_SLICE = 5000
_ROOM_S = 0.01


@handles("Readings.Ingest")
def ingest(call: Call, request: pb.IngestRequest) -> pb.IngestResponse:
    response = ingest_stream(call, [request])
    if not response.accepted and len(response.rejects) == 1 and not response.rejects[0].kind:
        raise InvalidError(response.rejects[0].reason)
    return response


@handles("Readings.IngestStream")
def ingest_stream(call: Call, requests: Iterable[pb.IngestRequest]) -> pb.IngestResponse:
    response = pb.IngestResponse()
    for number, request in enumerate(requests):
        farm = call.farm(request.farm)
        message = request.encoded or request.batch.SerializeToString()
        if len(message) > MESSAGE_BYTES_MAX:
            raise LimitError(f"a batch may have {MESSAGE_BYTES_MAX:,} bytes at most; send smaller ones")
        with call.sending(farm, len(message)):
            readings = reject_expired(farm, reject_undeclared(farm, decode([message], farm.clock())))
            if not call.caller.acts_as(Role.STAFF) and (readings.signals or set(readings.tables) - {EVENTS}):
                raise ForbiddenError("a vet may send only events")
            rejects = [to_reject(reject, [number]) for reject in readings.rejects]
            if not request.validate_only and (readings.accepted or rejects):
                call.service.inlet.send(farm, message, readings, rejects)
        response.accepted += readings.accepted
        response.rejected += len(rejects)
        response.rejects.extend(rejects[: _REJECTS_LISTED_MAX - len(response.rejects)])
    return response


class DirectInlet:
    """The embedded profile's way in: straight to the pipeline."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def open(self, farm: Farm) -> None:
        """A farm needs nothing but its row."""

    def close(self, farm: Farm) -> None:
        """Nothing is ever on its way."""

    def send(
        self, farm: FarmHistory, message: bytes, readings: Readings, rejects: Sequence[readings_pb2.Reject]
    ) -> None:
        """SQLite has one writer and no queue, so a large batch goes in slices, with room between for others."""
        refused = [("API", from_reject(reject)) for reject in rejects]
        for number, part in enumerate(_slices(readings)):
            if number:
                time.sleep(_ROOM_S)
            with farm.write() as tx:
                self._pipeline.store(tx, part)
                save_rejects(tx, [] if number else refused)


def _slices(readings: Readings) -> list[Readings]:
    large = {kind: table for kind, table in readings.tables.items() if len(table) > _ROWS_PER_SLICE}
    small = Readings(
        {kind: table for kind, table in readings.tables.items() if kind not in large}, readings.signals
    )
    if ANIMALS in large:  # The rest may name them by their tags.
        small.tables[ANIMALS] = large.pop(ANIMALS)
    return [
        small,
        *(
            Readings({kind: rows})
            for kind, table in large.items()
            for rows in table.iter_slices(_ROWS_PER_SLICE)
        ),
    ]
