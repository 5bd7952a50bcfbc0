"""Every metric. None has a farm or an animal as a label, so that their number stays small."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

_SECONDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300)

Recorded = tuple[str, float, dict[str, str]]
"""A metric's name, a value and its labels."""


@dataclass
class Metric:
    name: str
    kind: Literal["counter", "gauge", "histogram"]
    unit: str
    description: str
    buckets: tuple[float, ...] = _SECONDS
    _record: Callable[[float, dict[str, str]], None] | None = None

    @property
    def on(self) -> bool:
        """Whether a value is worth working out."""
        return self._record is not None

    def record(self, value: float, **labels: str) -> None:
        if self._record:
            self._record(value, labels)

    def divert(self, recorded: list[Recorded]) -> None:
        self._record = lambda value, labels: recorded.append((self.name, value, labels))

    def attach(self, meter: Any) -> None:
        given = (self.name, self.unit, self.description)
        if self.kind == "counter":
            self._record = meter.create_counter(*given).add
        elif self.kind == "histogram":
            made = meter.create_histogram(*given, explicit_bucket_boundaries_advisory=self.buckets)
            self._record = made.record
        else:
            from opentelemetry.metrics import Observation

            # The SDK's own gauge forgets a value once it has been collected.
            latest: dict[tuple[tuple[str, str], ...], float] = {}
            self._record = lambda value, labels: latest.__setitem__(tuple(labels.items()), value)
            meter.create_observable_gauge(
                self.name,
                [lambda _: [Observation(value, dict(labels)) for labels, value in list(latest.items())]],
                *given[1:],
            )


READINGS = Metric("herdline.readings", "counter", "{reading}", "Readings stored, by tenant")
REJECTS = Metric("herdline.rejects", "counter", "{reading}", "Readings rejected, by tenant")
EXPIRED = Metric("herdline.expired", "counter", "{row}", "Rows that retention removed, by kind")
STAGE = Metric("herdline.stage.duration", "histogram", "s", "Time in each stage, by outcome")
REQUEST = Metric(
    "herdline.request.duration", "histogram", "s", "Time to answer a call, by method and outcome"
)
BATCH = Metric(
    "herdline.batch.size",
    "histogram",
    "{item}",
    "Messages that one farm stores at once, and rows in one run of the models",
    (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000),
)
FRESHNESS = Metric(
    "herdline.freshness", "histogram", "s", "From a batch's arrival until all that it made due is stored"
)
BACKLOG = Metric("herdline.backlog.age", "gauge", "s", "Age of the oldest work that is due, by loop")
LAG = Metric(
    "herdline.kafka.lag", "gauge", "{message}", "Messages in this replica's topics not yet stored and scored"
)
GAPS = Metric("herdline.kafka.gaps", "counter", "{gap}", "Times that Kafka lacked messages, by cause")
SUCCESS = Metric(
    "herdline.loop.last_success", "gauge", "s", "When each loop last finished a step, or started"
)

ALL = (READINGS, REJECTS, EXPIRED, STAGE, REQUEST, BATCH, FRESHNESS, BACKLOG, LAG, GAPS, SUCCESS)
