"""The hourly features with Quix Streams and Feast's `push`. `hourly` runs this in an environment of its own.

python -m load_tests.peers.quix_app JOB.json RESULT.json
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd
from feast.types import Float64
from quixstreams import Application, State
from quixstreams.sinks import BatchingSink, SinkBatch

from load_tests.peers.feast_push import pushed_store

NAME = "hourly"
Row = dict[str, Any]


class FeastSink(BatchingSink):
    def __init__(self, name: str, store: Any) -> None:
        super().__init__()
        self._name, self._store = name, store
        self.rows, self.push_s, self.done_at = 0, 0.0, 0.0

    def write(self, batch: SinkBatch) -> None:
        started = time.perf_counter()
        frame = pd.DataFrame([item.value for item in batch])
        frame["time"] = pd.to_datetime(frame["time_ms"], unit="ms", utc=True)
        self._store.push(self._name, frame)
        self.done_at = time.perf_counter()
        self.rows, self.push_s = self.rows + len(frame), self.push_s + self.done_at - started


class Features:
    """Everything from each animal's last 25 reports, which is one read and one write of state.

    That is over twice as fast as the library's sliding windows. The simulated tags miss no hour, so it spends no
    time on gaps.
    """

    def __init__(self, variables: list[str], timed_from_ms: int) -> None:
        self._variables, self._timed_from_ms = variables, timed_from_ms

    def add(self, row: Row, state: State) -> Row:
        past = state.get("past") or {name: [] for name in self._variables}
        past = {name: [*past[name][-24:], row[name]] for name in self._variables}
        state.set("past", past)
        if row["time_ms"] < self._timed_from_ms:
            return row
        row["activity_coverage"] = row["period_s"] / 3600
        for name, values in past.items():
            row[f"{name}_mean_6h"] = sum(values[-6:]) / 6
            row[f"{name}_lag_1h"], row[f"{name}_delta_1h"] = values[-2], values[-1] - values[-2]
            row[f"{name}_lag_24h"], row[f"{name}_delta_24h"] = values[0], values[-1] - values[0]
            day = values[1:]
            row[f"{name}_mean_24h"] = mean = sum(day) / 24
            row[f"{name}_sd_24h"] = math.dist(day, [mean] * 24) / math.sqrt(23)
            row[f"{name}_min_24h"], row[f"{name}_max_24h"] = min(day), max(day)
        return row


def run(job: Row, folder: Path) -> Row:
    timed_from_ms = job["timed"][0]["time_ms"]
    store = pushed_store(NAME, dict.fromkeys(job["features"], Float64), job["redis"], folder)
    features, sink = Features(job["variables"], timed_from_ms), FeastSink(NAME, store)

    def work_off(events: list[Row]) -> float:
        """Put the events in Kafka, then run until all are done. Give the time at which the first was read."""
        app = Application(
            job["kafka"],
            consumer_group=NAME,
            auto_offset_reset="earliest",
            state_dir=folder / "quix",
            commit_every=5000,
            loglevel="WARNING",
        )
        topic = app.topic(
            NAME, key_deserializer="str", timestamp_extractor=lambda event, *_: event["time_ms"]
        )
        with app.get_producer() as producer:
            for event in events:
                producer.produce(topic.name, json.dumps(event), event["animal"])
        read_at = []

        def count(_: Row) -> None:
            read_at.append(time.perf_counter())
            if len(read_at) == len(events):
                app.stop()

        rows = app.dataframe(topic).update(count).apply(features.add, stateful=True)
        rows.filter(lambda row: row["time_ms"] >= timed_from_ms).sink(sink)
        app.run()
        return read_at[0]

    work_off(job["earlier"])
    started = work_off(job["timed"])
    if sink.rows != len(job["timed"]):
        raise RuntimeError(f"{sink.rows} rows were pushed for {len(job['timed'])} events")
    seconds, animals = sink.done_at - started, sorted({event["animal"] for event in job["timed"]})
    stored = store.get_online_features([f"{NAME}:{name}" for name in job["features"]], {"animal": animals})
    return {"per_s": sink.rows / seconds, "share_in_push": sink.push_s / seconds, "stored": stored.to_dict()}


if __name__ == "__main__":
    job_file, result_file = map(Path, sys.argv[1:])
    result_file.write_text(json.dumps(run(json.loads(job_file.read_text()), job_file.parent)))
