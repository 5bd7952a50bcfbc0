"""The OpenAPI document, derived from the protos."""

from importlib.metadata import version
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from herdline.gateway.routes import Route, routes
from herdline.service.core import scope_of

Json = dict[str, Any]

_SCALARS: dict[int, Json] = {
    FieldDescriptor.CPPTYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.CPPTYPE_STRING: {"type": "string"},
    FieldDescriptor.CPPTYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.CPPTYPE_FLOAT: {"type": "number"},
    FieldDescriptor.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.CPPTYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    FieldDescriptor.CPPTYPE_INT64: {"type": "string", "format": "int64"},
    FieldDescriptor.CPPTYPE_UINT64: {"type": "string", "format": "uint64"},
}
_ERROR = {"type": "object", "properties": {"code": {"type": "string"}, "message": {"type": "string"}}}


def document() -> Json:
    schemas: Json = {"Error": _ERROR}
    paths: Json = {}
    for route in routes():
        paths.setdefault(route.path, {})[route.verb] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Herdline", "version": version("herdline")},
        "paths": paths,
        "security": [{"key": []}],
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: Json) -> Json:
    method, fields = route.method, route.method.input_type.fields_by_name
    places = [
        *((name, "path") for name in route.path_fields),
        *((name, "query") for name in route.query_fields),
    ]
    answer = "text/event-stream" if method.server_streaming else "application/json"
    operation = {
        "operationId": method.name,
        "tags": [method.containing_service.name],
        "description": f"Needs the {scope_of(method)} scope.",
        "parameters": [
            {"name": name, "in": place, "required": place == "path", "schema": _field(fields[name], schemas)}
            for name, place in places
        ],
        "responses": {
            "200": {
                "description": "Done",
                "content": {answer: {"schema": _message(method.output_type, schemas)}},
            },
            "default": {
                "description": "Refused",
                "content": {"application/json": {"schema": _reference("Error")}},
            },
        },
    }
    if route.body:
        body = (
            _message(method.input_type, schemas) if route.body == "*" else _field(fields[route.body], schemas)
        )
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": body}}}
    return operation


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _message(message: Descriptor, schemas: Json) -> Json:
    if message.full_name == "google.protobuf.Timestamp":
        return {"type": "string", "format": "date-time"}
    if message.name not in schemas:
        schemas[message.name] = {"type": "object", "additionalProperties": False}
        schemas[message.name]["properties"] = {field.name: _field(field, schemas) for field in message.fields}
    return _reference(message.name)


def _field(field: FieldDescriptor, schemas: Json) -> Json:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {
            "type": "object",
            "additionalProperties": _field(field.message_type.fields_by_name["value"], schemas),
        }
    if field.message_type:
        one = _message(field.message_type, schemas)
    elif field.enum_type:
        one = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    elif field.type == FieldDescriptor.TYPE_BYTES:
        one = {"type": "string", "contentEncoding": "base64"}
    else:
        one = _SCALARS[field.cpp_type]
    return {"type": "array", "items": one} if field.is_repeated else one
