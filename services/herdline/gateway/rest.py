"""Every method of the service over HTTP."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, StreamingResponse

from herdline.domain.access import Caller
from herdline.domain.errors import LimitError
from herdline.gateway import openapi, pages
from herdline.gateway.errors import status_of
from herdline.gateway.routes import Route, routes, to_json
from herdline.service.core import Service
from herdline.wire.decode import MESSAGE_BYTES_MAX

_STREAM_BYTES_MAX = 16 * MESSAGE_BYTES_MAX

Endpoint = Callable[[Request], Awaitable[Response]]


def create_app(service: Service) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for route in routes():
        app.add_route(route.path, _keyed(service, _endpoint(service, route)), [route.verb.upper()])

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def describe(request: Request, caller: Caller) -> Response:
        return JSONResponse(openapi.document())

    app.add_route("/healthz", health)
    app.add_route("/openapi.json", _keyed(service, describe))
    pages.mount(app, service)
    return app


def _keyed(service: Service, answer: Callable[[Request, Caller], Awaitable[Response]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            key = request.headers.get("authorization", "").rpartition(" ")[2]
            return await answer(request, await run_in_threadpool(service.authenticate, key))
        except Exception as error:
            status = status_of(error)
            headers = {"WWW-Authenticate": "Bearer"} if status.http == 401 else None
            return JSONResponse({"code": status.grpc.name, "message": status.message}, status.http, headers)

    return endpoint


def _endpoint(service: Service, route: Route) -> Callable[[Request, Caller], Awaitable[Response]]:
    def respond(request: Request, caller: Caller, body: bytes) -> Response:
        def parse(part: bytes) -> Any:
            return route.request(request.path_params, request.query_params.multi_items(), part)

        streamed = route.method.client_streaming
        given = (parse(line) for line in body.splitlines() or [b""]) if streamed else parse(body)
        answer = service.call(caller, route.name, given)
        if route.method.server_streaming:
            return StreamingResponse(_events(answer), media_type="text/event-stream")
        return Response(to_json(answer), media_type="application/json")

    async def endpoint(request: Request, caller: Caller) -> Response:
        body = await _body(request, _STREAM_BYTES_MAX if route.method.client_streaming else MESSAGE_BYTES_MAX)
        return await run_in_threadpool(respond, request, caller, body)

    return endpoint


async def _body(request: Request, bytes_max: int) -> bytes:
    too_long = LimitError(f"a body may have {bytes_max:,} bytes at most; send smaller ones")
    if int(request.headers.get("content-length", 0)) > bytes_max:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > bytes_max:
            raise too_long
    return bytes(body)


def _events(answers: Iterator[Any]) -> Iterator[str]:
    for answer in answers:
        yield ": waiting\n\n" if answer is None else f"data: {to_json(answer)}\n\n"
