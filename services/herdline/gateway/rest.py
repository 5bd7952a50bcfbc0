"""Every method of the service over HTTP."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from itertools import chain, islice
from typing import Any

from anyio import from_thread, to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from herdline.domain.access import Caller
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.gateway import api_docs, icar, pages
from herdline.gateway.admission import PRIVATE, THREADS_MAX, bearer, check_size, read_body
from herdline.gateway.errors import status_of
from herdline.gateway.routes import Route, routes
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.runtime import telemetry
from herdline.service.core import Service
from herdline.wire.json_form import to_json

Endpoint = Callable[[Request], Awaitable[Response]]


def create_app(service: Service) -> FastAPI:
    threads = ThreadPoolExecutor(THREADS_MAX, "rest")

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = THREADS_MAX
        yield
        threads.shutdown(wait=False)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def unknown(request: Request) -> Response:
        await to_thread.run_sync(_caller, service, request)
        raise NotFoundError(f"there is no {request.method} {request.url.path!a}; /docs lists what there is")

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    # Paths are tried in this order, so the shortest call's comes first.
    for route in sorted(routes(), key=lambda route: route.name != "Features.GetFeatures"):
        answer = _endpoint(service, route, threads)
        app.add_route(route.path, _refusing(answer), [route.verb.upper()])
    app.add_route("/v1/{rest:path}", _refusing(unknown), ["GET", "POST", "PUT", "PATCH", "DELETE"])
    app.add_route("/healthz", health)
    for path, endpoint in api_docs.endpoints(service).items():
        app.add_route(
            path, _refusing(endpoint, 'Basic realm="Any user name, and an API key as the password"')
        )
    icar.mount(app, service)
    pages.mount(app, service)
    return app


def _key(request: Request) -> str:
    return bearer(request.headers.get("authorization", ""))


def _caller(service: Service, request: Request) -> Caller:
    return service.authenticate(_key(request))


def _refusing(answer: Endpoint, challenge: str = "Bearer") -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            return await answer(request)
        except ClientDisconnect:
            return _refusal(InvalidError("the body was cut short"))
        except Exception as error:
            return _refusal(error, challenge)

    return endpoint


def _refusal(error: Exception, challenge: str = "Bearer") -> JSONResponse:
    status = status_of(error)
    body: dict[str, Any] = {"code": status.grpc.name, "message": status.message}
    headers = {**PRIVATE, **({"WWW-Authenticate": challenge} if status.http == 401 else {})}
    if wait_s := status.retry_after_s:
        body["retry_after_s"], headers["Retry-After"] = (
            math.ceil(wait_s * 1000) / 1000,
            str(math.ceil(wait_s)),
        )
    return JSONResponse(body, status.http, headers)


def _endpoint(service: Service, route: Route, threads: Executor) -> Endpoint:
    def respond(
        request: Request, caller: Caller, body: bytes = b"", snapshot: FarmSnapshot | None = None
    ) -> Response:
        def parse(part: bytes) -> Any:
            return route.request(request.path_params, request.query_params.multi_items(), part)

        given = map(parse, _lines(request, route.bytes_max)) if route.method.client_streaming else parse(body)
        with telemetry.request(route.name, request.headers.get("traceparent")):
            answer = service.call(caller, route.name, given, snapshot)
        if route.method.server_streaming:
            return _Stream(answer, route.sends_file)
        return Response(to_json(answer), headers=PRIVATE, media_type="application/json")

    def respond_at_once(request: Request) -> Response:
        caller, snapshot = service.admit(_key(request), request.path_params.get("farm", ""))
        return respond(request, caller, snapshot=snapshot)

    async def endpoint(request: Request) -> Response:
        if not (route.body or route.method.client_streaming or route.method.server_streaming):
            # The most frequent calls. asyncio hands them to a thread at less cost than anyio does.
            return await asyncio.get_running_loop().run_in_executor(threads, respond_at_once, request)
        if not route.body or route.method.client_streaming:
            return await to_thread.run_sync(lambda: respond(request, _caller(service, request)))
        # The key comes first, so that a stranger's body is never read.
        caller = await to_thread.run_sync(_caller, service, request)
        return await to_thread.run_sync(respond, request, caller, await read_body(request, route.bytes_max))

    return endpoint


def _lines(request: Request, bytes_max: int) -> Iterator[bytes]:
    """Each line of the body as it arrives, for a worker thread. An empty body is one empty line."""
    chunks, rest, any_line = request.stream(), bytearray(), False
    while (chunk := from_thread.run(_next_chunk, chunks)) is not None:
        *ends, tail = chunk.split(b"\n")
        for end in ends:
            yield bytes(rest + end).strip()
            rest, any_line = bytearray(), True
        rest += tail
        check_size(len(rest), bytes_max)
    if rest or not any_line:
        yield bytes(rest).strip()


async def _next_chunk(chunks: AsyncIterator[bytes]) -> bytes | None:
    return await anext(chunks, None)


class _Stream(StreamingResponse):
    """A file, or server-sent events. However it ends, the tenant's open stream is given back."""

    def __init__(self, answers: Generator[Any, None, None], is_file: bool) -> None:
        # Taking the first answer here lets a refusal have its own status.
        first = list(islice(answers, 1))
        self._answers, everything = answers, chain(first, answers)
        if is_file:
            headers = {**PRIVATE, "Content-Disposition": "attachment"}
            super().__init__((part.data for part in everything), 200, headers, first[0].content_type)
        else:
            super().__init__(
                _events(everything), 200, {**PRIVATE, "X-Accel-Buffering": "no"}, "text/event-stream"
            )

    async def __call__(self, *arguments: Any) -> None:
        with closing(self._answers):
            await super().__call__(*arguments)


def _events(answers: Iterator[Any]) -> Iterator[str]:
    try:
        for answer in answers:
            yield ": waiting\n\n" if answer is None else f"data: {to_json(answer)}\n\n"
    except Exception as error:
        yield f"event: error\ndata: {bytes(_refusal(error).body).decode()}\n\n"
