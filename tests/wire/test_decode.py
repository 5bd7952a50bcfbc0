"""The message decoder, on generated messages."""

import json

import numpy as np
import polars as pl
import pytest
from google.protobuf import json_format
from hypothesis import example, given
from hypothesis import strategies as st

from herdline.domain.kinds import KINDS, WEIGHTS
from herdline.v1.readings_pb2 import Acceleration, ReadingBatch, Weight
from herdline.wire import decode as decoder
from herdline.wire.decode import decode, to_reject
from herdline.wire.times import stamp
from tests.rig import NOW_US, iso

names = st.sampled_from(["007", "7", "Böhm's cow", "a,b", "=1+1"])
past_us = st.integers(NOW_US - 10**13, NOW_US - 10**8)
good = st.builds(Weight, animal=names, time=past_us.map(stamp), weight_kg=st.floats(1, 2000))
spoilers = st.sampled_from(
    [
        lambda w: setattr(w, "weight_kg", -1),
        lambda w: setattr(w, "weight_kg", float("nan")),
        lambda w: setattr(w, "weight_kg", float("inf")),
        lambda w: setattr(w, "animal", "9.82E+14"),
        lambda w: setattr(w, "animal", "a\0b"),
        lambda w: w.ClearField("animal"),
        lambda w: w.ClearField("time"),
        lambda w: w.time.FromSeconds(1_780_000),
        lambda w: w.time.FromMicroseconds(NOW_US + 10**12),
    ]
)
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=5)
    | past_us.map(iso),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)
FIELDS = {
    kind: list(ReadingBatch.DESCRIPTOR.fields_by_name[kind].message_type.fields_by_name) for kind in KINDS
}


def encodings(batch):
    as_json = json_format.MessageToJson(batch, preserving_proto_field_name=True).encode()
    return batch.SerializeToString(), as_json, b"\xef\xbb\xbf" + json_format.MessageToJson(batch).encode()


@given(st.lists(st.tuples(good, st.none() | spoilers), min_size=1, max_size=8))
def test_exactly_the_bad_readings_are_refused_in_every_encoding(items):
    for reading, spoil in items:
        if spoil:
            spoil(reading)
    kept = [(w.animal, w.time.ToMicroseconds(), w.weight_kg) for w, spoil in items if not spoil]
    for message in encodings(ReadingBatch(weights=[reading for reading, _ in items])):
        readings = decode([message], NOW_US)
        table = readings.tables.get(WEIGHTS)
        assert (table.select("animal", "time_us", "weight_kg").rows() if kept else []) == kept
        assert readings.accepted == len(kept)
        assert [to_reject(r, [0]).index for r in readings.rejects] == [
            i for i, (_, s) in enumerate(items) if s
        ]


@given(
    st.lists(st.tuples(st.integers(10, 100), st.integers(1, 40), past_us), min_size=1, max_size=4),
    st.booleans(),
)
def test_each_sample_keeps_its_value_and_gets_its_time(blocks, packed):
    batch, expected = ReadingBatch(), []
    for number, (rate_hz, count, start_us) in enumerate(blocks):
        samples = np.random.default_rng(count).integers(-32000, 32000, (count, 3))
        axes = dict(zip(("x_g", "y_g", "z_g"), (samples.T / 1000).tolist(), strict=True))
        values = {"samples_mg": samples.astype("<i2").tobytes()} if packed else axes
        batch.acceleration.add(animal=str(number), time=stamp(start_us), rate_hz=rate_hz, **values)
        expected += [(number, start_us + at * 1e6 / rate_hz, *row) for at, row in enumerate(samples.tolist())]
    for message in encodings(batch):
        (signal,) = decode([message], NOW_US).signals
        animal = np.array([int(name) for name, _ in signal.wearers])[signal.wearer]
        assert np.abs(np.column_stack([animal, signal.time_us, signal.milli_g]) - expected).max() <= 0.75


@given(good, st.binary(max_size=40), st.integers(0, 60))
@example(Weight(animal="a", time=stamp(NOW_US), weight_kg=1), b"[" * 100_000, 0)
@example(
    Weight(animal="a", time=stamp(NOW_US), weight_kg=1), b'{"\\ud800": [], "weights": [{"\\ud800": 1}]}', 0
)
def test_a_damaged_message_never_raises_or_harms_its_neighbors(reading, noise, cut):
    sound = ReadingBatch(weights=[reading]).SerializeToString()
    for damaged in (noise, sound[:cut] + noise + sound[cut + 1 :]):
        readings = decode([sound, damaged, sound], NOW_US)
        assert {to_reject(reject, [0, 1, 2]).message for reject in readings.rejects} <= {1}
        assert len(readings.tables[WEIGHTS].filter(pl.col("row").is_in([0, 2 << 32]))) == 2


@given(st.data())
def test_any_json_value_in_any_field_is_accepted_or_refused_once(data):
    kind = data.draw(st.sampled_from(list(KINDS)))
    base = {
        name: value
        for name, value in {"animal": "a", "barn": "b", "time": iso(NOW_US)}.items()
        if name in FIELDS[kind]
    }
    changes = data.draw(
        st.lists(st.dictionaries(st.sampled_from(FIELDS[kind]), anything, max_size=3), max_size=5)
    )
    readings = decode([json.dumps({kind: [base | change for change in changes]}).encode()], NOW_US)
    assert readings.accepted + len([to_reject(reject, [0]) for reject in readings.rejects]) == len(changes)


@pytest.mark.parametrize("behavior", ["x" * 500, "a\0", " "], ids=["long", "control", "blank"])
def test_a_block_with_a_bad_label_is_counted_once(behavior):
    block = Acceleration(
        animal="a", time=stamp(NOW_US - 10**7), rate_hz=10, samples_mg=bytes(60), behavior=behavior
    )
    readings = decode([ReadingBatch(acceleration=[block])], NOW_US)
    assert readings.accepted + len(readings.rejects) == 1
    assert bool(readings.signals) == bool(readings.accepted)
    assert all(reject.kind == "acceleration" for reject in readings.rejects)


def test_protobuf_that_begins_like_json_is_still_protobuf():
    block = Acceleration(animal="a", time=stamp(NOW_US - 10**7), rate_hz=10, samples_mg=bytes(60))
    block.animal += "a" * (123 - block.ByteSize())
    message = ReadingBatch(acceleration=[block]).SerializeToString()
    assert message.startswith(b"\n{")
    assert decode([message], NOW_US).accepted == 1


def test_a_message_of_too_many_readings_is_refused_whole(monkeypatch):
    monkeypatch.setattr(decoder, "READINGS_MAX", 2)
    for message in encodings(ReadingBatch(weights=[Weight()] * 3)):
        (reject,) = decode([message], NOW_US).rejects
        assert "over 2 readings" in reject.reason


@pytest.mark.parametrize("field", ["animal", "time", "period_s", "steps", "periodS", "unknown"])
@pytest.mark.parametrize(
    "value", [7, -7, 7.0, 7.5, 2**32, 1e30, "7", "", "\ud800", True, None, "2026-06-01T10:00:00.25+02:00"]
)
def test_a_json_reading_means_what_protobufs_own_parser_makes_of_it(field, value):
    item = {"animal": "a", "time": "2026-06-01T08:00:00Z", "steps": 1, field: value}
    ours = decode([json.dumps({"activity": [item]}).encode()], NOW_US)
    if value is True:  # Protobuf's parser takes it for the number 1.
        assert (ours.accepted, len(ours.rejects)) == (0, 1)
        return
    try:
        theirs = decode([json_format.ParseDict({"activity": [item]}, ReadingBatch())], NOW_US)
    except (json_format.ParseError, OverflowError, SystemError):
        assert (ours.accepted, len(ours.rejects)) == (0, 1)
    else:
        assert [table.rows() for table in ours.tables.values()] == [t.rows() for t in theirs.tables.values()]
        assert ours.rejects == theirs.rejects
