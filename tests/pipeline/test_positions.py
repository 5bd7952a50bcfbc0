"""A farm's Kafka position is stored with its readings."""

import json

from kafka.consumer.fetcher import ConsumerRecord

from herdline.stream import messages, positions


def weighing(offset, weight_kg):
    value = json.dumps({"weights": [{"animal": "a", "time": "2026-06-14T08:00:00Z", "weight_kg": weight_kg}]})
    blank = ConsumerRecord(*[None] * len(ConsumerRecord._fields))
    return blank._replace(topic="herdline.in.default.north", offset=offset, timestamp=0, value=value.encode())


def position(farm, topic_id):
    with farm.history.read() as tx:
        return positions.stored(tx.state, topic_id, 0).offset + 1


def weight_kg(farm):
    return farm.call("Readings.ListReadings", kind="weights").batch.weights[0].weight_kg


def test_a_stalled_consumer_cannot_undo_a_later_correction(rig, farm):
    messages.take(rig.pipeline, farm.history, "one", [weighing(0, 500), weighing(1, 510)])
    messages.take(rig.pipeline, farm.history, "one", [weighing(0, 500)])
    assert (weight_kg(farm), position(farm, "one")) == (510, 2)
    messages.take(rig.pipeline, farm.history, "one", [weighing(1, 510), weighing(2, 520)])
    assert (weight_kg(farm), position(farm, "one")) == (520, 3)


def test_a_topic_made_again_is_read_from_its_start(rig, farm):
    messages.take(rig.pipeline, farm.history, "one", [weighing(7, 500)])
    assert position(farm, "two") == 0
    messages.take(rig.pipeline, farm.history, "two", [weighing(0, 530)])
    assert weight_kg(farm) == 530
