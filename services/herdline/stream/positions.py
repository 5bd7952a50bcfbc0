"""How far history has stored each partition of a farm's topic, and checking that against Kafka's log."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from kafka import TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from herdline.broker.consumer import Consumer
from herdline.domain.time import from_us
from herdline.history.farm_history import FarmHistory, FarmState
from herdline.runtime import telemetry

log = logging.getLogger(__name__)

GAP_CAUSES = ("expired", "truncated", "replaced")
_LOG_APPEND_TIME = 1


class Position(NamedTuple):
    """The last message that history holds. An offset alone cannot name it, since a broker that loses the end
    of its log gives the same offsets to new messages. Those have a later leader, and a later time."""

    offset: int = -1
    leader_epoch: int = -1
    appended_ms: int = -1
    """The latest time that a broker stamped on any stored message. Like the epoch, -1 if it is unknown."""
    empty_before: int = 0
    """Later offsets, up to this one, hold only aborted messages and transactions' markers. They expire unmissed."""

    def after(self, records: Sequence[ConsumerRecord]) -> "Position":
        last = records[-1]
        stamps = [record.timestamp for record in records if record.timestamp_type == _LOG_APPEND_TIME]
        epoch = -1 if last.leader_epoch is None else last.leader_epoch
        return Position(last.offset, epoch, max([self.appended_ms, *stamps]))


def stored(state: FarmState, topic_id: str, partition: int) -> Position:
    if state.topic_id != topic_id:
        return Position()
    return Position(*state.partitions.get(str(partition), () if partition else (state.offset,)))


def save(state: FarmState, topic_id: str, partition: int, position: Position) -> None:
    if state.topic_id != topic_id:
        state.topic_id, state.offset, state.partitions = topic_id, -1, {}
    state.partitions[str(partition)] = list(position)
    if not partition:
        state.offset = position.offset


def pass_over(farm: FarmHistory, topic_id: str, partition: int, offset: int) -> None:
    """Note that the consumer has reached this offset without meeting another message."""
    with farm.write() as tx:
        save(
            tx.state, topic_id, partition, stored(tx.state, topic_id, partition)._replace(empty_before=offset)
        )


def resume_offset(consumer: Consumer, farm: FarmHistory, topic_id: str, part: TopicPartition) -> int:
    """The offset of the first message that Kafka has and history lacks. A gap is reported, once."""
    with farm.read() as tx:
        position = stored(tx.state, topic_id, part.partition)
    if tx.state.topic_id not in ("", topic_id):
        what = "the topic was made again, and what the old one held unread is gone; have it sent again"
        _report(part, "replaced", what, stored(tx.state, tx.state.topic_id, 0))
        with farm.write() as tx:
            save(tx.state, topic_id, part.partition, stored(tx.state, topic_id, part.partition))
    held = consumer.held_offsets(part)
    offset = max(_first_new(consumer, part, position, held), held.start)
    expected = position.offset + 1
    if expected <= offset <= max(expected, position.empty_before):
        return offset
    with farm.write() as tx:
        if stored(tx.state, topic_id, part.partition) == position:
            # Before the commit, so that a crash cannot swallow the report.
            _report(part, *_gap(expected, offset), position)
            save(tx.state, topic_id, part.partition, position._replace(offset=offset - 1, empty_before=0))
            return offset
    return resume_offset(consumer, farm, topic_id, part)


def _first_new(consumer: Consumer, part: TopicPartition, position: Position, held: range) -> int:
    """Each sign of a lost end is asked for, since a clock can go back and a restored disk repeats its epochs."""
    expected, signs = position.offset + 1, []
    if position.leader_epoch >= 0:
        signs.append(consumer.first_after_epoch(part, position.leader_epoch))
    if position.appended_ms >= 0:
        signs.append(consumer.first_after_time(part, position.appended_ms))
    if not signs and held.stop < expected:
        # Nothing tells the new messages from the old, so all are stored again.
        return held.start
    return min(expected, held.stop, *(offset for offset in signs if offset is not None))


def _gap(expected: int, offset: int) -> tuple[str, str]:
    if offset > expected:
        span = f"offsets {expected} to {offset - 1}"
        return "expired", f"{span} expired in Kafka before they were stored; have them sent again"
    return "truncated", (
        f"Kafka lost the end of its log, and gives offsets {offset} to {expected - 1} to new messages,"
        " which will be stored; have what was sent just before the broker failed sent again"
    )


def _report(part: TopicPartition, cause: str, what: str, last: Position) -> None:
    if last.appended_ms >= 0:
        what += f" (the last stored message came at {from_us(last.appended_ms * 1000):%Y-%m-%d %H:%M:%S} UTC)"
    log.error("%s partition %d: %s", part.topic, part.partition, what)
    telemetry.metrics.GAPS.record(1, cause=cause)
