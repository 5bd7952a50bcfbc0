from types import SimpleNamespace

from herdline.stream.gathering import APART_S, HELD_S_MAX, SMALL_BYTES, Gathering


def message(offset, size=100):
    return SimpleNamespace(offset=offset, serialized_value_size=size)


def offsets(due):
    return {topic: [record.offset for record in records] for topic, records in due.items()}


def test_a_trickle_goes_at_once_and_a_rush_gathers_in_order():
    gathering = Gathering()
    assert offsets(gathering.due({"a": [message(0)], "b": [message(0)], "c": [message(0)]}, 1)) == {"a": [0]}
    assert not gathering.due({"a": [message(1)], "b": [message(0), message(1)]}, 1)
    assert offsets(gathering.due({}, 1 + APART_S)) == {"b": [0, 1]}
    assert offsets(gathering.due({}, 1 + HELD_S_MAX)) == {"c": [0], "a": [1]}
    assert not gathering


def test_a_large_batch_waits_for_nothing_and_takes_the_small_ones_before_it():
    gathering = Gathering()
    gathering.due({"a": [message(0)], "b": [message(0)]}, 1)
    assert offsets(gathering.due({"b": [message(1, SMALL_BYTES)]}, 1)) == {"b": [0, 1]}
