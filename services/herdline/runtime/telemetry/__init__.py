"""Traces, metrics and probes. Until `start.start` is called with an exporter set, they do nothing."""

from herdline.runtime.telemetry import metrics
from herdline.runtime.telemetry.probes import beat
from herdline.runtime.telemetry.traces import (
    Traces,
    followed,
    following,
    receiving,
    request,
    sampled,
    stage,
    traceparents,
)

__all__ = [
    "Traces",
    "beat",
    "followed",
    "following",
    "metrics",
    "receiving",
    "request",
    "sampled",
    "stage",
    "traceparents",
]
