"""The OpenAPI document, derived from the protos."""

from functools import cache
from importlib.metadata import version
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from herdline.gateway.comments import comment_on
from herdline.gateway.routes import Route, routes
from herdline.service.rights import scope_of
from herdline.wire.text import is_map

Json = dict[str, Any]

_SCALARS: dict[int, Json] = {
    FieldDescriptor.CPPTYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.CPPTYPE_STRING: {"type": "string"},
    FieldDescriptor.CPPTYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.CPPTYPE_FLOAT: {"type": "number"},
    FieldDescriptor.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.CPPTYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    FieldDescriptor.CPPTYPE_INT64: {"type": "integer", "format": "int64"},
    FieldDescriptor.CPPTYPE_UINT64: {"type": "integer", "minimum": 0},
}
_WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    "google.protobuf.Duration": {"type": "string", "pattern": r"^-?\d+(\.\d+)?s$"},
    "google.protobuf.Struct": {"type": "object"},
    "google.protobuf.Value": {},
}
_ERROR = {
    "type": "object",
    "required": ["code", "message"],
    "properties": {
        "code": {"type": "string", "description": "The gRPC status, such as NOT_FOUND."},
        "message": {"type": "string"},
        "retry_after_s": {"type": "number", "description": "Set where the same request may work later."},
    },
}


@cache
def document() -> Json:
    schemas: Json = {"Error": _ERROR}
    paths: Json = {}
    services = {}
    for route in routes():
        paths.setdefault(route.path, {})[route.verb] = _operation(route, schemas)
        services[route.method.containing_service.name] = route.method.containing_service
    return {
        "openapi": "3.1.0",
        "info": {"title": "Herdline", "version": version("herdline")},
        "tags": [{"name": name, **_described(service)} for name, service in sorted(services.items())],
        "paths": paths,
        "security": [{"key": []}],
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: Json) -> Json:
    method, fields = route.method, route.method.input_type.fields_by_name
    places = {**dict.fromkeys(route.path_fields, "path"), **dict.fromkeys(route.query_fields, "query")}
    if route.sends_file:
        answer: Json = {"*/*": {}}
    else:
        media = "text/event-stream" if method.server_streaming else "application/json"
        answer = {media: {"schema": _message(method.output_type, schemas)}}
    operation = {
        "operationId": method.name,
        "tags": [method.containing_service.name],
        "summary": comment_on(method).partition(". ")[0].removesuffix("."),
        "description": f"{comment_on(method)} Needs the `{scope_of(method)}` scope.".strip(),
        "parameters": [
            {
                "name": name,
                "in": place,
                "required": place == "path",
                "schema": _field(fields[name], schemas),
                **_described(fields[name]),
            }
            for name, place in places.items()
        ],
        "responses": {
            "200": {"description": "Done", "content": answer},
            "default": {
                "description": "Refused",
                "content": {"application/json": {"schema": _reference("Error")}},
            },
        },
    }
    if route.takes_file:
        file = {"schema": {"type": "string", "format": "binary"}}
        operation["requestBody"] = {"required": True, "content": {"application/octet-stream": file}}
    elif route.body:
        whole = route.body == "*"
        body = _message(method.input_type, schemas) if whole else _field(fields[route.body], schemas)
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": body}}}
    return operation


def _described(element: Any) -> Json:
    return {"description": comment} if (comment := comment_on(element)) else {}


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _message(message: Descriptor, schemas: Json) -> Json:
    if message.full_name in _WELL_KNOWN:
        return _WELL_KNOWN[message.full_name]
    name = message.full_name.removeprefix(f"{message.file.package}.")
    if name not in schemas:
        schemas[name] = {"type": "object", "additionalProperties": False, **_described(message)}
        schemas[name]["properties"] = {
            f.name: {**_field(f, schemas), **_described(f)} for f in message.fields
        }
    return _reference(name)


def _field(field: Any, schemas: Json) -> Json:
    if is_map(field):
        value = field.message_type.fields_by_name["value"]
        return {"type": "object", "additionalProperties": _field(value, schemas)}
    if field.message_type:
        one = _message(field.message_type, schemas)
    elif field.enum_type:
        one = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    elif field.type == FieldDescriptor.TYPE_BYTES:
        one = {"type": "string", "contentEncoding": "base64"}
    else:
        one = _SCALARS[field.cpp_type]
    return {"type": "array", "items": one} if field.is_repeated else one
