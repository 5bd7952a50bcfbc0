"""Settings for telemetry and retention."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

Days = Annotated[
    Annotated[int, Field(ge=1)] | None, BeforeValidator(lambda given: None if given == "forever" else given)
]


class OperationsSettings(BaseModel):
    log_format: Literal["text", "json"] = "text"
    """With `json`, each record is one line, with its trace id."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least that Herdline logs. Libraries log warnings and errors only."""
    metrics_port: int | None = Field(None, ge=0, le=65535)
    """Where `/metrics`, `/livez` and `/readyz` are served, with no key. Left out: nowhere."""
    otlp_endpoint: str = Field("", pattern=r"^(https?://.+)?$")
    """An OpenTelemetry collector's OTLP/HTTP address, such as `http://collector:4318`, for traces and metrics."""
    trace_ratio: float = Field(0.01, ge=0, le=1)
    """The share that is traced of the calls and Kafka batches that bring no `traceparent`."""
    stall_s: float = Field(120, gt=0)
    """How long a process may go without finishing a step before its probes fail."""

    keep_acceleration_days: Days = 7
    """Live collar samples: the days that Herdline runs after they arrive, or `forever`. Labelled ones stay."""
    keep_behavior_days: Days = 90
    """Behavior by the second. Its hourly time budgets are readings."""
    keep_imported_days: Days = None
    """Acceleration and behavior that were imported or restored. They never go sooner than live ones."""
    keep_readings_days: Days = None
    """Every other kind of reading but labels, and the hourly time budgets."""
    keep_predictions_days: Days = None
    """The answers of every family but behavior."""
    keep_rejects_days: Days = 30
    """Rejected readings, of which a farm keeps 10,000 at most."""
    keep_alert_events_days: Days = 30
    """The events that webhooks and `StreamAlerts` deliver. The alerts themselves always stay."""
