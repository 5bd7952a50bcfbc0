import json
import logging
import sys
import threading
import time

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio

from herdline.cli.processes import in_background
from herdline.domain.errors import UnavailableError
from herdline.domain.time import MINUTE_US, SECOND_US
from herdline.runtime import telemetry
from herdline.runtime.settings import Settings
from herdline.runtime.telemetry import metrics, probes, traces
from herdline.runtime.telemetry.logs import Formatter
from tests.rig import NOW_US, iso
from tests.upkeep.collars import collar


def header(number, sampled=True):
    return f"00-{number:032x}-{1:016x}-0{int(sampled)}"


@pytest.fixture
def seen(monkeypatch):
    """Each metric's values by its name, and `spans()`: the names of each trace's spans."""
    exporter, provider = InMemorySpanExporter(), TracerProvider(ParentBasedTraceIdRatio(0))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(traces, "_tracer", provider.get_tracer("test"))

    def spans():
        found = {}
        for span in exporter.get_finished_spans():
            found.setdefault(span.context.trace_id, []).append(span.name)
        return found

    values = {"spans": spans}
    for metric in metrics.ALL:
        own = values[metric.name] = []
        monkeypatch.setattr(metric, "_record", lambda value, labels, own=own: own.append(value))
    return values


def test_one_pass_is_in_each_trace_that_waited_on_it_and_in_no_other(rig, farm, seen):
    other = rig.farm("south")
    for to, headers in (
        (farm, [header(1), header(2), header(3, sampled=False), "nonsense"]),
        (other, [header(4)]),
    ):
        with telemetry.receiving("consume", headers):
            to.ingest(collar(NOW_US - MINUTE_US, 3), drain=False)
    rig.pipeline.work()
    whole = ["store", "consume", "features", "models", "answer", "commit"]
    assert seen["spans"]() == {1: whole, 2: whole, 4: whole}
    farm.ingest(collar(NOW_US - 10 * SECOND_US, 3), drain=False)
    rig.pipeline.work()
    assert seen["spans"]() == {1: whole, 2: whole, 4: whole}


def test_a_sender_that_samples_everything_gets_a_few_traces(seen):
    with telemetry.receiving("consume", map(header, range(1, 1000))):
        pass
    assert len(seen["spans"]()) == traces.FOLLOWED_MAX


def test_freshness_runs_through_an_outage_until_the_answer_is_stored(rig, farm, seen, monkeypatch):
    farm.ingest(collar(NOW_US - MINUTE_US, 3), drain=False)
    with monkeypatch.context() as outage:
        outage.setattr(rig.pipeline.runner, "run", lambda jobs: [UnavailableError("down")] * len(jobs))
        rig.clock.now_us += 40 * SECOND_US
        rig.pipeline.work()
    assert (seen["herdline.freshness"], seen["herdline.backlog.age"]) == ([], [40, 0])
    rig.clock.now_us += 2 * SECOND_US
    rig.pipeline.work()
    rig.pipeline.work()
    assert (seen["herdline.freshness"], seen["herdline.backlog.age"][::2]) == ([42], [40, 42, 0])


def test_a_report_keeps_its_trace_through_the_change_log(rig, farm, seen):
    for minutes, headers in ((200, []), (140, [header(5)])):
        with telemetry.receiving("consume", headers, begins=False):
            farm.send(activity=[{"animal": "a", "time": iso(NOW_US - minutes * MINUTE_US), "steps": 5}])
    assert {"store", "features", "commit"} <= set(seen["spans"]()[5])


def test_a_log_line_is_json_with_its_trace_and_no_secret(seen):
    settings = Settings(log_format="json", database_url="postgresql://u:p%40ss-word@db/x")
    secrets = [
        "p@ss-word",
        "p%40ss-word",
        "redis://:other-one@cache",
        "hl_0123456789ab_" + "k" * 43,
        "Bearer abc",
    ]
    try:
        raise ValueError(" ".join(secrets))
    except ValueError:
        record = logging.LogRecord("herdline", logging.ERROR, "", 0, "saw\n%s", (secrets,), sys.exc_info())
    with telemetry.receiving("consume", [header(7)]):
        text = Formatter(settings, "stream").format(record)
    line = json.loads(text)
    assert (line["trace_id"], line["level"], "\n" in text) == (f"{7:032x}", "error", False)
    assert line["exception"].endswith("ValueError: *** *** redis://***@cache *** Bearer ***")
    assert not any(part in text for part in ("ss-word", "other-one", "kkk", "abc"))


def test_a_failing_loop_is_live_but_not_ready_and_a_hung_one_is_neither(monkeypatch):
    monkeypatch.setattr(probes, "_succeeded_s", {})
    monkeypatch.setattr(probes, "_came_round_s", {})
    stop, failed = threading.Event(), threading.Event()

    def step():
        failed.set()
        raise UnavailableError("down")

    with in_background("test", step, stop):
        failed.wait()
    assert (probes.live(60), probes.ready(60)) == (True, False)
    telemetry.beat("test", ok=True)
    assert probes.ready(60)
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert (probes.live(60), probes.ready(60)) == (False, False)


def test_a_vital_loop_that_hangs_is_not_hidden_by_the_others(monkeypatch):
    monkeypatch.setattr(probes, "_succeeded_s", {})
    monkeypatch.setattr(probes, "_came_round_s", {})
    telemetry.beat("stream", ok=True, vital=True)
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    telemetry.beat("steps", ok=True, vital=True)
    assert (probes.live(60), probes.ready(60)) == (False, False)
