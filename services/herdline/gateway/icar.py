"""The `Icar` service with the URLs, collections, results and errors of ICAR Animal Data Exchange."""

import json
import math
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.gateway.admission import PRIVATE, bearer, read_body
from herdline.gateway.errors import status_of
from herdline.runtime import telemetry
from herdline.service.core import Call, Service
from herdline.service.icar.feeds import PAGE_SIZE, PAGE_SIZE_MAX
from herdline.service.icar.items import read_json
from herdline.service.icar.locations import farm_at
from herdline.v1 import icar_pb2 as pb
from herdline.wire import json_input
from herdline.wire.decode import MESSAGE_BYTES_MAX
from herdline.wire.icar.resource import OWN_SOURCE

Answer = Callable[[Call, Request, bytes], Response]
Json = dict[str, Any]

_COLLECTION = "/locations/{scheme}/{id:path}/{collection}"
_PARAMETERS = {
    "meta-modified-from": "modified_from",
    "meta-modified-to": "modified_to",
    "date-from": "date_from",
    "date-to": "date_to",
    **dict.fromkeys(("identifier-scheme", "animal-scheme"), "animal_scheme"),
    **dict.fromkeys(("identifier-id", "animal-id"), "animal_id"),
    "page-size": "page_size",
    "page-token": "page_token",
}
_STATUSES = {"invalid": 400, "forbidden": 403, "conflict": 409}
_TITLES = {"left-out": "Part of it was left out", "ignored": "It was ignored"}


def mount(app: FastAPI, service: Service) -> None:
    routes: list[tuple[str, str, Answer, str]] = [
        ("/locations", "GET", _locations, "ListIcarLocations"),
        (_COLLECTION, "GET", _collection, "ListIcarResources"),
        (_COLLECTION, "POST", _single, "SendIcarResources"),
        (f"/batches{_COLLECTION}", "POST", _batch, "SendIcarResources"),
        ("/{rest:path}", "GET POST PUT PATCH DELETE", _unknown, "Unknown"),
    ]
    for path, verbs, answer, method in routes:
        app.add_route(f"/icar{path}", _endpoint(service, answer, f"Icar.{method}"), verbs.split())


def _endpoint(service: Service, answer: Answer, method: str) -> Callable[[Request], Any]:
    def respond(call: Call, request: Request, body: bytes) -> Response:
        with telemetry.request(method, request.headers.get("traceparent")):
            return answer(call, request, body)

    async def endpoint(request: Request) -> Response:
        try:
            # The key comes first, so that a stranger's body is never read.
            key = bearer(request.headers.get("authorization", ""))
            call = Call(service, await to_thread.run_sync(service.authenticate, key))
            return await to_thread.run_sync(
                respond, call, request, await read_body(request, MESSAGE_BYTES_MAX)
            )
        except ClientDisconnect:
            return _refusal(InvalidError("the body was cut short"), answer is _batch)
        except Exception as error:
            return _refusal(error, answer is _batch)

    return endpoint


def _refusal(error: Exception, of_batch: bool) -> Response:
    status = status_of(error)
    headers = PRIVATE | ({"WWW-Authenticate": "Bearer"} if status.http == 401 else {})
    if status.retry_after_s:
        headers["Retry-After"] = str(math.ceil(status.retry_after_s))
    problem = _problem("Error", status.grpc.name.lower().replace("_", "-"), status.http, status.message)
    return JSONResponse(
        [{"messages": [problem]}] if of_batch else {"errors": [problem]}, status.http, headers
    )


def _problem(severity: str, type: str, status: int, detail: str) -> Json:
    title = _TITLES.get(type) or HTTPStatus(status).phrase
    return {"type": type, "severity": severity, "status": status, "title": title, "detail": detail}


def _unknown(call: Call, request: Request, body: bytes) -> Response:
    raise NotFoundError(
        f"there is no {request.method} {request.url.path!a}; use GET or POST /icar/locations/SCHEME/ID/COLLECTION"
    )


def _locations(call: Call, request: Request, body: bytes) -> Response:
    member = []
    for farm in call.ask("Icar.ListIcarLocations").farms:
        first, *others = ({"scheme": one.scheme, "id": one.id} for one in farm.locations)
        found = {
            "resourceType": "icarLocationResource",
            "identifier": first,
            "alternativeIdentifiers": others,
        }
        member.append(found | {"name": farm.farm, "timeZoneId": farm.timezone})
    return JSONResponse({"view": {"totalItems": len(member)}, "member": member}, 200, PRIVATE)


def _collection(call: Call, request: Request, body: bytes) -> Response:
    path, query = request.path_params, dict(request.query_params)
    given = _place(call, request) | {"location_scheme": path["scheme"], "location_id": path["id"]}
    for name, text in query.items():
        if name not in _PARAMETERS:
            raise InvalidError(f"there is no parameter {name!r}: choose from {', '.join(_PARAMETERS)}")
        if text:
            # An offset's "+" arrives as a space unless the client escaped it.
            given[_PARAMETERS[name]] = text.replace(" ", "+") if name.startswith("meta-") else text
    asked = json_input.parse(given, pb.ListIcarResourcesRequest(), "the query")
    page = call.service.call(call.caller, "Icar.ListIcarResources", asked)
    site = call.service.settings.public_url or str(request.base_url).rstrip("/")
    url = f"{site}/icar/locations/{quote(path['scheme'])}/{quote(path['id'])}/{path['collection']}"
    query.pop("page-token", None)
    view: Json = {"pageSize": min(asked.page_size or PAGE_SIZE, PAGE_SIZE_MAX)}
    view["first"] = f"{url}?{urlencode(query)}".rstrip("?")
    if page.next_page_token:
        view["next"] = f"{url}?{urlencode(query | {'page-token': page.next_page_token})}"
    content = f'{{"view": {json.dumps(view)}, "member": [{", ".join(page.resources)}]}}'
    return Response(content, 200, PRIVATE, "application/json")


def _single(call: Call, request: Request, body: bytes) -> Response:
    if not isinstance(resource := read_json(body), dict):
        raise InvalidError("the body must be one resource; post an array under /icar/batches")
    (result,) = _send(call, request, json.dumps([resource], ensure_ascii=False).encode())
    if status := _failure(result):
        return JSONResponse({"errors": result["messages"]}, status, PRIVATE)
    # The standard gives a single resource no place for warnings, so they are a field of Herdline's own.
    warnings = {"messages": result["messages"]} if result["messages"] else {}
    return JSONResponse(resource | {"id": resource.get("id") or result["id"]} | warnings, 200, PRIVATE)


def _batch(call: Call, request: Request, body: bytes) -> Response:
    """The standard keeps 200 for a batch with no error."""
    results = _send(call, request, body)
    failures = [status for result in results if (status := _failure(result))]
    status = 200 if not failures else failures[0] if len(failures) == len(results) else 207
    return JSONResponse(results, status, PRIVATE)


def _place(call: Call, request: Request) -> dict[str, str]:
    path = request.path_params
    return {"farm": farm_at(call, (path["scheme"], path["id"])), "collection": path["collection"]}


def _send(call: Call, request: Request, resources: bytes) -> list[Json]:
    sent = call.ask("Icar.SendIcarResources", **_place(call, request), resources=resources)
    return [_result(result) for result in sent.results]


def _result(result: pb.IcarResult) -> Json:
    messages = [_problem(m.severity, m.type, _STATUSES.get(m.type, 200), m.detail) for m in result.messages]
    if not result.id:
        return {"messages": messages}
    meta = {"source": result.source or OWN_SOURCE, "sourceId": result.source_id or result.id}
    return {
        "id": result.id,
        "meta": meta | {"modified": result.modified.ToJsonString()},
        "messages": messages,
    }


def _failure(result: Json) -> int:
    return next((message["status"] for message in result["messages"] if message["severity"] == "Error"), 0)
