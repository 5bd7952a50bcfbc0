"""Sending readings and reading them back, over both transports."""

import base64
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from herdline.service.readings import ingest
from herdline.v1.ingest_pb2 import IngestRequest
from tests.api.clients import Refused, refused, request_for
from tests.api.running import hours_ago, shaking, steps, stored
from tests.rig import NOW_US


def weight(kg, animal="bella", ago=1):
    return {"animal": animal, "time": hours_ago(ago), "weight_kg": kg}


def listed(api, kind, **fields):
    pages = list(api.pages("Readings.ListReadings", farm="north", kind=kind, **fields))
    assert all(getattr(page.batch, kind) for page in pages[:-1])
    return [reading for page in pages for reading in getattr(page.batch, kind)]


def test_the_answer_names_each_bad_reading_and_the_good_ones_are_already_on_disk(site, api):
    batch = {"weights": [weight(500), weight(-1, "daisy"), weight(510, "007")], "activity": [{"steps": 1}]}
    answer = api.call("Readings.Ingest", farm="north", batch=batch)
    assert (answer.accepted, answer.rejected) == (2, 2)
    assert [(reject.kind, reject.index) for reject in answer.rejects] == [("activity", 0), ("weights", 1)]
    assert "weight_kg" in answer.rejects[1].reason
    farm_id = site.history.tenant(api.tenant).farm("north").farm.id
    with closing(sqlite3.connect(site.rig.settings.data_dir / "history.db")) as other:
        rows = other.execute("SELECT weight_kg FROM readings_weights WHERE farm_id = ?", [farm_id]).fetchall()
    assert sorted(rows) == [(500,), (510,)]
    assert {reading.animal for reading in listed(api, "weights")} == {"bella", "007"}
    kept = [r for page in api.pages("Readings.ListRejects", farm="north", page_size=1) for r in page.rejects]
    assert [reject.reason for reject in reversed(kept)] == [reject.reason for reject in answer.rejects]


def test_a_large_batch_is_stored_whole_and_its_last_word_stands(site, monkeypatch):
    monkeypatch.setattr(ingest, "_ROWS_PER_SLICE", 2)
    api, weights = site.tenant(), [weight(500 + number, "tag", number % 4) for number in range(7)]
    animals = [{"animal": name, "eid": eid} for name, eid in (("a", ""), ("b", ""), ("bella", "tag"))]
    api.call("Readings.Ingest", farm="north", batch={"weights": [*weights, weight(-1)], "animals": animals})
    assert [(r.animal, r.weight_kg) for r in listed(api, "weights")] == [
        ("bella", kg) for kg in (503, 506, 505, 504)
    ]
    assert len(api.call("Readings.ListRejects", farm="north").rejects) == 1


def test_validate_only_answers_alike_and_stores_nothing(site, api):
    batch, before = {"weights": [weight(500), weight(-1)]}, stored(site.history, api.tenant)
    checked = api.call("Readings.Ingest", farm="north", batch=batch, validate_only=True)
    assert stored(site.history, api.tenant) == before
    assert checked == api.call("Readings.Ingest", farm="north", batch=batch)


def test_a_stream_of_batches_numbers_its_rejects_and_a_repeat_changes_nothing(api):
    batches = [[weight(500 + number, ago=9 - number), weight(-number)] for number in range(3)]
    requests = [request_for("Readings.IngestStream", farm="north", batch={"weights": b}) for b in batches]
    for _ in range(2):
        answer = api.send("Readings.IngestStream", *requests)
        assert (answer.accepted, [(r.message, r.index) for r in answer.rejects]) == (
            3,
            [(0, 1), (1, 1), (2, 1)],
        )
        assert [reading.weight_kg for reading in listed(api, "weights")] == [500, 501, 502]


def test_a_rest_stream_is_read_across_chunks_and_its_numbers_are_json_numbers(site):
    api = site.tenant("rest")
    body = (
        b"".join(json.dumps({"weights": [weight(kg)]}).encode() + b"\r\n" for kg in (500, -1)) + b"\nnonsense"
    )
    answer = api.connection.post(
        "/v1/farms/north/readings:stream",
        content=(body[at : at + 7] for at in range(0, len(body), 7)),
        headers={"Authorization": f"Bearer {api.key}"},
    ).json()
    assert answer["accepted"] == 1
    assert [(reject["message"], reject["index"]) for reject in answer["rejects"]] == [(1, 0), (3, 0)]


@pytest.mark.parametrize(
    ("body", "code", "reason"),
    [
        (b'{"weights": [', "INVALID_ARGUMENT", "not valid JSON"),
        (b'{"weight": []}', "INVALID_ARGUMENT", "known kind"),
        (b" " * 4_000_001, "RESOURCE_EXHAUSTED", "4,000,000 bytes"),
    ],
    ids=["cut short", "misspelt", "too large"],
)
def test_a_message_that_cannot_be_read_is_refused_whole(api, body, code, reason):
    with refused(code, reason):
        api.send("Readings.Ingest", IngestRequest(farm="north", encoded=body))


def test_bytes_that_are_no_request_are_an_invalid_argument(site):
    api = site.tenant()
    with pytest.raises(Exception, match="INVALID_ARGUMENT"):
        api.connection.unary_unary("/herdline.v1.Readings/Ingest")(
            b"\xff\xff", metadata=[("authorization", f"Bearer {api.key}")]
        )


def test_pages_hold_each_reading_of_the_range_once_and_in_order(site, api):
    site.feed(api, activity=[r for name in "abc" for r in steps(range(10), animal=name)])
    found = listed(api, "activity", subjects=["a", "c"], start=hours_ago(8), end=hours_ago(1), page_size=3)
    assert [(r.steps, r.animal) for r in found] == [(hour, name) for hour in range(2, 9) for name in "ac"]


def test_acceleration_comes_back_whole_with_no_empty_page_before_the_last(site, api):
    blocks = [shaking(4, 4000, animal="bella"), shaking(3, 100, animal="bella")]
    site.feed(api, acceleration=[*blocks, shaking(2, 2000, animal="daisy")])
    found = listed(api, "acceleration", subjects=["bella"], page_size=2)
    assert b"".join(b.samples_mg for b in found) == b"".join(
        base64.b64decode(b["samples_mg"]) for b in blocks
    )
    assert found[0].time.ToMicroseconds() == NOW_US - 4000_000_000
    assert np.allclose([block.rate_hz for block in found], 25)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"kind": "wieghts"}, "INVALID_ARGUMENT: .*choose from"),
        ({"subjects": ["nobody"]}, "NOT_FOUND: .*no animal 'nobody'"),
        ({"subjects": ["a\0"]}, "INVALID_ARGUMENT: .*NUL"),
        ({"subjects": [str(number) for number in range(1001)]}, "RESOURCE_EXHAUSTED: .*1,000 subjects"),
        ({"page_token": "-1"}, "INVALID_ARGUMENT: .*page_token"),
        ({"start": hours_ago(1), "end": hours_ago(2)}, "INVALID_ARGUMENT: .*before start"),
        ({"farm": "south"}, "NOT_FOUND: .*no farm 'south'"),
    ],
)
def test_a_bad_question_is_told_what_is_wrong(api, fields, expected):
    with pytest.raises(Refused, match=expected):
        api.call("Readings.ListReadings", **{"farm": "north", "kind": "weights", **fields})
