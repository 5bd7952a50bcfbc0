import itertools
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from herdline.domain.records import Records, Spans, merge
from herdline.domain.time import HOUR_US, SECOND_US
from herdline.history.readings import behavior_counts, compaction, track_erasure
from herdline.history.readings.compaction import compact_track
from herdline.history.readings.track_codec import decode
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR, SEGMENT_US
from tests.rig import NOW_US

STEP_US = SEGMENT_US // 10
FARMS = itertools.count()
BLOCKS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 30), st.integers(1, 12), st.booleans()),
    min_size=1,
    max_size=8,
)


def as_dict(records):
    keys = zip(records.source.tolist(), records.time_us.tolist(), strict=True)
    return dict(zip(keys, records.values[:, 0].tolist(), strict=True))


@given(blocks=BLOCKS)
def test_a_track_holds_the_last_value_for_each_source_and_instant_whenever_it_is_compacted(rig, blocks):
    farm, expected = rig.farm(f"f{next(FARMS)}"), {}
    farm.send(
        weights=[{"animal": name, "time": "2026-01-01T00:00:00Z", "weight_kg": 1} for name in "abc"],
        drain=False,
    )
    for number, (source, first, count, compact) in enumerate(blocks):
        time_us = NOW_US + (first + np.arange(count)) * STEP_US
        block = Records(np.full(count, source, np.int32), time_us, np.full((count, 3), number - 4, np.int16))
        with farm.history.write() as tx:
            sequence = ACCELERATION.append(tx, block)
        expected |= as_dict(block)
        if compact:
            compact_track(farm.history, ACCELERATION, sequence)
    with farm.history.read() as tx:
        start_us, end_us = NOW_US + 7 * STEP_US, NOW_US + 25 * STEP_US
        found = ACCELERATION.read(tx, Spans.between(np.arange(2), start_us, end_us))
        assert as_dict(found) == {
            (s, t): v for (s, t), v in expected.items() if s < 2 and start_us <= t < end_us
        }
        newest = {max(key for key in expected if key[0] == source) for source, _ in expected}
        assert as_dict(ACCELERATION.latest(tx, np.arange(3))) == {key: expected[key] for key in newest}


@given(blocks=BLOCKS, erased=st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(0, 30)))
def test_the_running_counts_equal_a_count_of_the_seconds(rig, monkeypatch, blocks, erased):
    monkeypatch.setattr(compaction, "_SOURCES_PER_WRITE", 1)
    farm, expected = rig.farm(f"f{next(FARMS)}").history, {}
    for number, (source, first, count, compact) in enumerate([(0, 0, 1, True), *blocks]):
        time_us = NOW_US + (first + np.arange(count)) * STEP_US
        block = Records(np.full(count, source, np.int32), time_us, np.full((count, 5), number % 3, np.int16))
        with farm.write() as tx:
            sequence, expected = BEHAVIOR.append(tx, block), expected | as_dict(block)
            if number == erased[0]:
                gone_us = NOW_US + erased[2] * STEP_US
                track_erasure.erase_spans(
                    tx, BEHAVIOR, Spans.between(np.array(erased[1:2]), gone_us, gone_us + SEGMENT_US)
                )
                expected = {
                    k: v
                    for k, v in expected.items()
                    if k[0] != erased[1] or not 0 <= k[1] - gone_us < SEGMENT_US
                }
        if compact:
            compact_track(farm, BEHAVIOR, sequence)
    with farm.read() as tx:
        if behavior_counts.counted_from_us(tx) <= NOW_US:
            counts = behavior_counts.read(tx, Spans.between(np.arange(3), NOW_US, NOW_US + HOUR_US))
        else:
            counts = behavior_counts.count(
                BEHAVIOR.read(tx, Spans.between(np.arange(3), 0, NOW_US + HOUR_US))
            )
    naive = Counter(
        (source, time_us - time_us % (HOUR_US // 4), label) for (source, time_us), label in expected.items()
    )
    assert {row[:3]: row[3] for row in counts.select("source", "time_us", "label", "seconds").rows()} == naive


def test_a_minute_of_a_large_farm_becomes_one_segment_a_collar(farm, monkeypatch):
    monkeypatch.setattr(compaction, "RECORDS_PER_PASS", 100)
    for second in range(60):
        with farm.history.write() as tx:
            time_us = np.full(50, NOW_US + second * SECOND_US)
            sequence = ACCELERATION.append(
                tx, Records(np.arange(50, dtype=np.int32), time_us, np.ones((50, 3), np.int16))
            )
    assert not compact_track(farm.history, ACCELERATION, sequence)
    with farm.history.read() as tx:
        assert [len(decode(data)) for (data,) in tx.tuples(tx.select(ACCELERATION.segments, "data"))] == [
            60
        ] * 50


def test_a_compaction_that_another_has_overtaken_does_not_undo_a_correction(farm, monkeypatch):
    def append(value):
        block = Records(np.zeros(1, np.int32), np.array([NOW_US]), np.full((1, 3), value, np.int16))
        with farm.history.write() as tx:
            return ACCELERATION.append(tx, block)

    def overtaken():
        monkeypatch.undo()
        compact_track(farm.history, ACCELERATION, append(2))
        return farm.history.write()

    first = append(1)
    monkeypatch.setattr(farm.history, "write", overtaken)
    compact_track(farm.history, ACCELERATION, first)
    with farm.history.read() as tx:
        assert as_dict(ACCELERATION.read(tx, Spans.between(np.arange(1), 0, NOW_US + 1))) == {(0, NOW_US): 2}


def test_a_resent_sample_whose_time_was_rounded_counts_once():
    def block(start_us, value):
        return Records(np.zeros(3, np.int32), start_us + np.arange(3) * 33_333, np.full((3, 1), value))

    assert merge([block(NOW_US, 1), block(NOW_US + 33_000, 2)]).values.ravel().tolist() == [1, 2, 2, 2]


def test_samples_stored_in_format_1_still_open():
    records = decode(
        bytes.fromhex(
            "01032100000028b52ffd2018c100000080c6a47e8d0300a0860100000000"
            "00040000000400000028b52ffd200c61000001000083fe00ff00e82c0301",
        )
    )
    assert (records.source.tolist(), records.time_us.tolist()) == ([4, 4], [10**15, 10**15 + 100_000])
    assert records.values.tolist() == [[1, -2, 1000], [-32000, 0, 300]]
