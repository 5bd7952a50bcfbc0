"""Timed stages, each recorded as a span in every sampled trace that waits on it.

One step serves many messages at once, so there is no single current span: there is a short list of them.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import islice
from typing import Any

from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.runtime.telemetry import metrics

Traces = tuple[Any, ...]
"""OpenTelemetry spans, one in each trace."""
FOLLOWED_MAX = 8
"""A sender that marks every message as sampled costs no more than this."""

_followed: ContextVar[Traces] = ContextVar("followed", default=())
_tracer: Any = None
_NOTHING = nullcontext()


def attach(tracer: Any) -> None:
    global _tracer
    _tracer = tracer


def followed() -> Traces:
    return _followed.get()


@contextmanager
def following(traces: Iterable[Any]) -> Iterator[None]:
    """Stages in this block belong to these traces."""
    token = _followed.set(tuple(islice(traces, FOLLOWED_MAX)))
    try:
        yield
    finally:
        _followed.reset(token)


def traceparents() -> list[str]:
    """The W3C header of each followed trace, to send on with the work."""
    contexts = (span.get_span_context() for span in followed())
    return [f"00-{context.trace_id:032x}-{context.span_id:016x}-01" for context in contexts]


def sampled(headers: Iterable[str]) -> Traces:
    """The traces to follow for work that was stored with these `traceparent` headers."""
    return _parents(headers, begins=False)


def stage(name: str, **labels: str) -> AbstractContextManager[None]:
    """Time a block. `labels` must have few possible values."""
    if not metrics.STAGE.on:
        return _NOTHING
    return _timed(name, followed(), metrics.STAGE, {"stage": name, **labels}, labels)


def receiving(
    name: str, headers: Iterable[str], begins: bool = True, **attributes: str
) -> AbstractContextManager[None]:
    """A stage for work from another process. With no `traceparent` at all, it may begin a trace."""
    if not metrics.STAGE.on:
        return _NOTHING
    return _timed(name, _parents(headers, begins), metrics.STAGE, {"stage": name}, attributes)


def request(method: str, header: str | None) -> AbstractContextManager[None]:
    """Time a call to the API, in its caller's trace if it has one."""
    if not metrics.REQUEST.on:
        return _NOTHING
    return _timed(method, _parents([header] if header else [], True), metrics.REQUEST, {"method": method}, {})


def _parents(headers: Iterable[str], begins: bool) -> Traces:
    """None in place of a parent lets the sampler decide on a new trace."""
    if _tracer is None:
        return ()
    from opentelemetry.trace import get_current_span
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    given, parse = dict.fromkeys(headers), TraceContextTextMapPropagator().extract
    if not given:
        return (None,) if begins else ()
    spans = (get_current_span(parse({"traceparent": header})) for header in given)
    return tuple(
        islice((span for span in spans if span.get_span_context().trace_flags.sampled), FOLLOWED_MAX)
    )


@contextmanager
def _timed(
    name: str, parents: Traces, metric: metrics.Metric, labels: dict[str, str], attributes: dict[str, str]
) -> Iterator[None]:
    spans = [span for parent in parents if (span := _child(name, parent, attributes)).is_recording()]
    started, outcome = time.perf_counter(), "ok"
    try:
        with following(spans):
            yield
    except Exception as error:
        refused = isinstance(error, HerdlineError) and not isinstance(error, UnavailableError)
        outcome = "refused" if refused else "error"
        for span in spans:
            from opentelemetry.trace import StatusCode

            # The message may quote a tenant's data, so only the log has it.
            span.set_status(StatusCode.ERROR, type(error).__name__)
        raise
    finally:
        metric.record(time.perf_counter() - started, **labels, outcome=outcome)
        for span in spans:
            span.end()


def _child(name: str, parent: Any, attributes: dict[str, str]) -> Any:
    from opentelemetry.context import Context
    from opentelemetry.trace import set_span_in_context

    context = Context() if parent is None else set_span_in_context(parent, Context())
    return _tracer.start_span(name, context, attributes=attributes)
