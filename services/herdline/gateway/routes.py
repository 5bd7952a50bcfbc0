"""REST routes, as the protos' `google.api.http` options give them, and their requests as messages."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.api import annotations_pb2
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from herdline.domain.errors import InvalidError
from herdline.service.core import methods
from herdline.service.readings.imports import FILE_BYTES_MAX
from herdline.wire import json_input
from herdline.wire.decode import MESSAGE_BYTES_MAX


@dataclass(frozen=True)
class Route:
    name: str
    method: MethodDescriptor
    verb: str
    path: str
    body: str
    """The request field that the body fills: `*` for all of them, empty for none."""

    @cached_property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def sends_file(self) -> bool:
        return self.method.output_type.full_name == "google.api.HttpBody"

    @property
    def takes_file(self) -> bool:
        return self.body == "encoded"

    @property
    def bytes_max(self) -> int:
        return FILE_BYTES_MAX if self.takes_file else MESSAGE_BYTES_MAX

    @cached_property
    def query_fields(self) -> dict[str, FieldDescriptor]:
        taken = {*self.path_fields, self.body, "encoded"}
        return (
            {}
            if self.body == "*"
            else {f.name: f for f in self.method.input_type.fields if f.name not in taken}
        )

    def request(self, path: Mapping[str, str], query: Iterable[tuple[str, str]], body: bytes) -> Message:
        request, fields = GetMessageClass(self.method.input_type)(), self.query_fields
        given: dict[str, Any] = {}
        try:
            if "encoded" in self.method.input_type.fields_by_name:
                # Readings are parsed one by one further in, so that a bad one is not the end of its batch.
                request.encoded = body  # type: ignore[attr-defined]
            elif self.body:
                document = json.loads(body or b"{}")
                if not isinstance(document, dict):
                    raise InvalidError("the body must be a JSON object")
                given = document if self.body == "*" else {self.body: document}
            for name, text in query:
                if name in fields and name in given and not fields[name].is_repeated:
                    raise InvalidError(f"parameter {name!r} may be given only once")
                if name not in fields:
                    raise InvalidError(
                        f"there is no parameter {name!r}: choose from {', '.join(fields) or 'none'}"
                    )
                value = _query_value(fields[name], text)
                given[name] = [*given.get(name, ()), value] if fields[name].is_repeated else value
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"the body is not valid JSON: {error}") from None
        return json_input.parse({**given, **path}, request, self.name)


def _query_value(field: FieldDescriptor, text: str) -> Any:
    if field.type == FieldDescriptor.TYPE_BOOL:
        return {"true": True, "false": False}.get(text, text)
    # An offset's "+" arrives as a space unless the client escaped it.
    return text.replace(" ", "+") if field.message_type else text


def routes() -> list[Route]:
    found = []
    for name, method in methods().items():
        rule = method.GetOptions().Extensions[annotations_pb2.http]
        verb = rule.WhichOneof("pattern")
        found.append(Route(name, method, verb, getattr(rule, verb), rule.body))
    return found
