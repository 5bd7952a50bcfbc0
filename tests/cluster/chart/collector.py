"""An OTLP/HTTP endpoint on loopback, which keeps what it is sent."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/v1/traces":
            for sent in ExportTraceServiceRequest.FromString(body).resource_spans:
                (service,) = (
                    a.value.string_value for a in sent.resource.attributes if a.key == "service.name"
                )
                self.server.spans += [(service, span) for scope in sent.scope_spans for span in scope.spans]
        else:
            for sent in ExportMetricsServiceRequest.FromString(body).resource_metrics:
                self.server.metrics |= {
                    metric.name for scope in sent.scope_metrics for metric in scope.metrics
                }
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.spans, self.metrics, self.url = [], set(), f"http://127.0.0.1:{self.server_port}"

    def paths(self, trace_id):
        """Each span of a trace, as the services and names from its root down to it."""
        own = {
            s.span_id: (f"{service}:{s.name}", s) for service, s in self.spans if s.trace_id.hex() == trace_id
        }

        def path(span_id):
            name, span = own[span_id]
            return (*path(span.parent_span_id), name) if span.parent_span_id in own else (name,)

        return set(map(path, own))


@contextmanager
def collecting():
    with Collector() as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        yield collector
        collector.shutdown()
