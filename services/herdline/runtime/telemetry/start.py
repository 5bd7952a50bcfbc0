"""Switching telemetry on for a process: its log format, its exporters, and the port for probes."""

import socket
import threading
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.runtime.settings import Settings
from herdline.runtime.telemetry import logs, metrics, probes, traces

_providers: list[Any] = []


def start(settings: Settings, role: str, recorded: list[metrics.Recorded] | None = None) -> None:
    """Once a process. What is still unsent at its exit is sent then.

    A child process gives a list for its metrics, and hands them to its parent, so that a pod has one set.
    """
    logs.configure(settings, role)
    if settings.metrics_port is None and not settings.otlp_endpoint:
        return
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.resources import Resource

    resource = Resource.create({"service.name": f"herdline-{role}", "service.version": version("herdline")})
    if settings.otlp_endpoint:
        _push_traces(settings, resource)
    if recorded is not None:
        for metric in metrics.ALL:
            metric.divert(recorded)
        return
    readers = []
    if settings.metrics_port is not None:
        readers.append(_serve(settings))
    if settings.otlp_endpoint:
        readers.append(_push_metrics(settings))
    _providers.append(provider := MeterProvider(readers, resource))
    meter = provider.get_meter("herdline")
    for metric in metrics.ALL:
        metric.attach(meter)


def flush() -> None:
    """Send the spans and metrics that are still held, for a process that is about to be killed."""
    for provider in _providers:
        provider.force_flush()


def _push_traces(settings: Settings, resource: Any) -> None:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio

    base = settings.otlp_endpoint.rstrip("/")
    provider = TracerProvider(ParentBasedTraceIdRatio(settings.trace_ratio), resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{base}/v1/traces", timeout=3)))
    _providers.append(provider)
    traces.attach(provider.get_tracer("herdline"))


def _push_metrics(settings: Settings) -> Any:
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    base = settings.otlp_endpoint.rstrip("/")
    return PeriodicExportingMetricReader(OTLPMetricExporter(f"{base}/v1/metrics", timeout=3))


def _serve(settings: Settings) -> Any:
    from wsgiref.simple_server import WSGIRequestHandler, make_server

    from opentelemetry.exporter.prometheus import PrometheusMetricReader
    from prometheus_client.exposition import ThreadingWSGIServer, make_wsgi_app

    scrape, checks = make_wsgi_app(), {"/livez": probes.live, "/readyz": probes.ready}

    def app(environ: dict[str, Any], respond: Any) -> Iterable[bytes]:
        if not (check := checks.get(environ["PATH_INFO"])):
            return scrape(environ, respond)
        passed = check(settings.stall_s)
        respond("200 OK" if passed else "503 Service Unavailable", [("Content-Type", "text/plain")])
        return [b"ok\n" if passed else b"no step has finished lately; see the log\n"]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET

    class Quiet(WSGIRequestHandler):
        def log_message(self, *_: Any) -> None:
            """A line for each probe would drown the log."""

    try:
        server = make_server(settings.host, settings.metrics_port or 0, app, Server, Quiet)
    except OSError as error:
        raise InvalidError(
            f"cannot serve metrics on {settings.host}:{settings.metrics_port} ({error.strerror}); choose another port"
        ) from None
    threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()
    return PrometheusMetricReader()
