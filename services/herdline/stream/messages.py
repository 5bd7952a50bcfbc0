"""One farm's Kafka messages into history, each exactly once."""

import logging
from collections.abc import Sequence

from kafka.consumer.fetcher import ConsumerRecord

from herdline.broker.decompression import Oversized
from herdline.broker.topics import RECORD_BYTES_MAX
from herdline.domain.errors import HerdlineError, InvalidError, NotFoundError, UnavailableError
from herdline.domain.readings import Readings, Reject
from herdline.history.corrections import removed
from herdline.history.farm_history import FarmHistory
from herdline.history.operations.retention import reject_expired
from herdline.history.readings.own_values import reject_undeclared
from herdline.history.readings.reading_rows import save_rejects
from herdline.pipeline.pipeline import Pipeline
from herdline.stream import positions
from herdline.v1 import readings_pb2
from herdline.wire.decode import decode, from_reject, to_reject

log = logging.getLogger(__name__)
SENT_HEADER = "herdline-sent-us"
"""When a message was first sent. Without it a message may be a replay, and cannot fill a time that was removed."""
_REJECTS_PER_MESSAGE = 2000
_OVERSIZED = (
    f"the compressed batch that ends with this message unpacks to more than {RECORD_BYTES_MAX:,} bytes,"
    " and none of it was stored; send smaller batches"
)


def take(pipeline: Pipeline, farm: FarmHistory, topic_id: str, records: Sequence[ConsumerRecord]) -> None:
    """Store one partition's messages. One that cannot be stored is rejected whole, and never blocks its farm."""
    try:
        if any(isinstance(record.value, Oversized) for record in records):
            raise InvalidError(_OVERSIZED)
        readings = decode([record.value or b"" for record in records], farm.clock())
        _store(pipeline, farm, topic_id, records, reject_expired(farm, reject_undeclared(farm, readings)))
    except (UnavailableError, NotFoundError):
        raise
    except Exception as error:
        if len(records) > 1:
            _take_halves(pipeline, farm, topic_id, records)
            return
        log.exception("%s offset %d was rejected", records[0].topic, records[0].offset)
        reason = (
            str(error)
            if isinstance(error, HerdlineError)
            else "it could not be stored; the log has the cause"
        )
        _store(pipeline, farm, topic_id, records, Readings(rejects=[Reject("", 0, reason)]))


def _take_halves(
    pipeline: Pipeline, farm: FarmHistory, topic_id: str, records: Sequence[ConsumerRecord]
) -> None:
    for half in (records[: len(records) // 2], records[len(records) // 2 :]):
        take(pipeline, farm, topic_id, half)


def _sent_us(record: ConsumerRecord) -> int:
    text = dict(record.headers).get(SENT_HEADER) or b""
    return int(text) if text.isdigit() and len(text) <= 18 else 0


def _store(
    pipeline: Pipeline,
    farm: FarmHistory,
    topic_id: str,
    records: Sequence[ConsumerRecord],
    readings: Readings,
) -> None:
    offsets, partition = [record.offset for record in records], records[0].partition or 0
    rejects = [to_reject(reject, offsets) for reject in readings.rejects]
    if rejects and (outputs := pipeline.around.outputs):
        for first in range(0, len(rejects), _REJECTS_PER_MESSAGE):
            batch = readings_pb2.RejectBatch(
                farm=farm.farm.name, rejects=rejects[first : first + _REJECTS_PER_MESSAGE]
            )
            outputs.send(farm.farm.tenant, "rejects", batch.SerializeToString())
        outputs.flush()
    with farm.write() as tx:
        last = positions.stored(tx.state, topic_id, partition)
        sent_us = set(map(_sent_us, records)) if tx.state.removed_until_us else {0}
        left = removed.without_replays(tx, readings, min(sent_us))
        if last.offset < offsets[0] and left is None:
            pipeline.store(tx, readings, records[0].timestamp * 1000)
            place = f"partition {partition} offset" if partition else "offset"
            save_rejects(tx, [(f"{place} {r.message}", from_reject(r)) for r in rejects])
            positions.save(tx.state, topic_id, partition, last.after(records))
            return
    if left is None or last.offset >= offsets[0]:
        # Another replica has stored some of these, and an old message must not undo a later correction.
        if rest := [record for record in records if record.offset > last.offset]:
            take(pipeline, farm, topic_id, rest)
    elif len(sent_us) > 1:
        # Some may have been sent before the removal, and some after it.
        _take_halves(pipeline, farm, topic_id, records)
    else:
        _store(pipeline, farm, topic_id, records, left)
