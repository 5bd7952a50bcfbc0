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
from quixstreams.dataframe.windows import Aggregator, Last, Max, Mean, Min
from quixstreams.sinks import BatchingSink, SinkBatch

from load_tests.peers.feast_push import pushed_store

HOUR_MS = 3_600_000
Row = dict[str, Any]


class Sd(Aggregator):
    """The sample's standard deviation, by Welford's method."""

    def initialize(self) -> tuple[int, float, float]:
        return 0, 0.0, 0.0

    def agg(self, old: tuple[int, float, float], new: Row, timestamp: int) -> tuple[int, float, float]:
        (count, mean, squares), value = old, new[self.column]
        moved = mean + (value - mean) / (count + 1)
        return count + 1, moved, squares + (value - mean) * (value - moved)

    def result(self, value: tuple[int, float, float]) -> float | None:
        return math.sqrt(value[2] / (value[0] - 1)) if value[0] > 1 else None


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
    """The simulated tags miss no hour, so neither way spends time on gaps."""

    def __init__(self, variables: list[str], timed_from_ms: int) -> None:
        self._variables, self._timed_from_ms = variables, timed_from_ms

    def by_sliding_windows(self, events: Any) -> Any:
        """The library's own window for the 24-hour statistics. It has none for lags, which come from state."""
        kinds = {"mean": Mean, "sd": Sd, "min": Min, "max": Max}
        wanted = {f"{v}_{name}_24h": kind(v) for v in self._variables for name, kind in kinds.items()}
        # A window includes both of its ends.
        windows = events.sliding_window(23 * HOUR_MS).agg(event=Last(), **wanted).current()
        rows = windows.apply(lambda window: {**window.pop("event"), **window})
        return rows.apply(lambda row, state: self._from_state(row, state, False), stateful=True)

    def by_state(self, events: Any) -> Any:
        """Everything from each animal's last 25 reports, which is one read and one write of state."""
        return events.apply(lambda row, state: self._from_state(row, state, True), stateful=True)

    def _from_state(self, row: Row, state: State, statistics: bool) -> Row:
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
            if statistics:
                day = values[1:]
                row[f"{name}_mean_24h"] = mean = sum(day) / 24
                row[f"{name}_sd_24h"] = math.dist(day, [mean] * 24) / math.sqrt(23)
                row[f"{name}_min_24h"], row[f"{name}_max_24h"] = min(day), max(day)
        return row


def run(job: Row, folder: Path) -> Row:
    way, timed_from_ms = job["way"], job["timed"][0]["time_ms"]
    store = pushed_store(way, dict.fromkeys(job["features"], Float64), job["redis"], folder)
    features, sink = Features(job["variables"], timed_from_ms), FeastSink(way, store)

    def work_off(events: list[Row]) -> float:
        """Put the events in Kafka, then run until all are done. Give the time at which the first was read."""
        app = Application(
            job["kafka"],
            consumer_group=way,
            auto_offset_reset="earliest",
            state_dir=folder / "quix",
            commit_every=5000,
            loglevel="WARNING",
        )
        topic = app.topic(way, key_deserializer="str", timestamp_extractor=lambda event, *_: event["time_ms"])
        with app.get_producer() as producer:
            for event in events:
                producer.produce(topic.name, json.dumps(event), event["animal"])
        read_at = []

        def count(_: Row) -> None:
            read_at.append(time.perf_counter())
            if len(read_at) == len(events):
                app.stop()

        rows = getattr(features, way)(app.dataframe(topic).update(count))
        rows.filter(lambda row: row["time_ms"] >= timed_from_ms).sink(sink)
        app.run()
        return read_at[0]

    work_off(job["earlier"])
    started = work_off(job["timed"])
    if sink.rows != len(job["timed"]):
        raise RuntimeError(f"{sink.rows} rows were pushed for {len(job['timed'])} events")
    seconds, animals = sink.done_at - started, sorted({event["animal"] for event in job["timed"]})
    stored = store.get_online_features([f"{way}:{name}" for name in job["features"]], {"animal": animals})
    return {"per_s": sink.rows / seconds, "share_in_push": sink.push_s / seconds, "stored": stored.to_dict()}


if __name__ == "__main__":
    job_file, result_file = map(Path, sys.argv[1:])
    result_file.write_text(json.dumps(run(json.loads(job_file.read_text()), job_file.parent)))
