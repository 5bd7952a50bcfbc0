"""Readings come twice, out of order or a day late, and among messages that are no readings at all."""

import random
from contextlib import closing, contextmanager
from functools import partial

import grpc
import pytest
from kafka import KafkaProducer
from kafka.errors import MessageSizeTooLargeError

from herdline.broker.topics import RECORD_BYTES_MAX
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.wire.decode import MESSAGE_BYTES_MAX
from tests.cluster.faults import sensors
from tests.cluster.faults.outcome import differences, tracks

pytestmark = pytest.mark.cluster


@contextmanager
def through(trial, network):
    plain, trial.traffic.network = trial.traffic.network, network
    try:
        yield
    finally:
        trial.traffic.network = plain


def test_every_message_comes_again_at_once_and_later(trial):
    sent = []

    def echo(messages):
        sent.extend(messages)
        return messages * 2

    with trial.under_load():
        with through(trial, echo):
            trial.fall_ill()
            trial.behavior_goes_on()
        trial.traffic.deliver(sent)


def test_messages_come_in_any_order(trial):
    held = []
    with trial.under_load():
        with through(trial, lambda messages: held.extend(messages) or []):
            trial.fall_ill()
            trial.clock.jump(20 * MINUTE_US)
            trial.traffic.wait(20)
        random.Random(0).shuffle(held)
        for part in range(6):
            trial.traffic.deliver(held[part::6])
            trial.traffic.wait(1)


def test_a_collar_uploads_a_day_late(trial):
    names, start_us = ["strayed"], (trial.clock() - DAY_US) // HOUR_US * HOUR_US
    yesterday = [
        ("east", sensors.collars("east", start_us + at * MINUTE_US, 10, names)) for at in range(0, 60, 10)
    ]
    trial.traffic.record(yesterday)
    trial.feed_twins()
    with trial.under_load():
        trial.traffic.send(
            [("east", sensors.collars("east", (trial.traffic.minute - 1) * MINUTE_US, 1, names))]
        )
        trial.fall_ill()
        trial.behavior_goes_on()
        trial.traffic.deliver(yesterday)
    calls = partial(trial.call, "east"), trial.twins["east"].call
    found, expected = (dict(tracks(call, start_us, subjects=names)) for call in calls)
    assert len(found) == 2 * (3600 + 60)
    assert not differences(found, expected)[:10]
    (hour,) = trial.call("east", "Features.GetFeatures", view="animal_hourly", subjects=names).rows
    assert hour.time.ToMicroseconds() >= start_us


def test_garbage_and_oversized_messages_are_rejected_and_block_nothing(trial):
    collars = sensors.collars("west", trial.clock())
    garbage = [
        b"\xff\xfe garbage",
        b"{not json",
        b"[" * 100_000,
        b'{"activity": [{"animal": "a\\u0000", "time": "never", "steps": NaN}]}',
        collars[: len(collars) // 3],
        b" " * (MESSAGE_BYTES_MAX + 1),
    ]
    with trial.under_load():
        trial.fall_ill()
        for message in garbage:
            trial.traffic.deliver([("west", message)])
            trial.traffic.wait(1)
        # A producer of its own: after this refusal, kafka-python's can stall.
        producer = KafkaProducer(
            bootstrap_servers=trial.stack.settings.kafka_servers, max_request_size=5 << 20
        )
        with closing(producer), pytest.raises(MessageSizeTooLargeError):
            producer.send(f"herdline.in.{trial.tenant.name}.west", b" " * (RECORD_BYTES_MAX + 1)).get(60)
        with pytest.raises(grpc.RpcError) as refused:
            trial.call("west", "Readings.Ingest", encoded=garbage[-1])
        assert refused.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
    rejects = trial.call("west", "Readings.ListRejects").rejects
    assert len({reject.place for reject in rejects}) == len(rejects) == len(garbage)
