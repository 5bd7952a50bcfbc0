"""The protos' comments. Generated Python drops them, so `make protos` also keeps protoc's own record."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from herdline import v1


def comment_on(element: Any) -> str:
    """The comment before a service, method, message or field, given its descriptor."""
    return _comments().get(element.full_name, "")


@cache
def _comments() -> dict[str, str]:
    found = {}
    for file in FileDescriptorSet.FromString((files(v1) / "comments.binpb").read_bytes()).file:
        names = dict(_named(file, (), file.package))
        for location in file.source_code_info.location:
            if location.leading_comments and (name := names.get(tuple(location.path))):
                found[name] = " ".join(location.leading_comments.split())
    return found


def _named(parent: Any, path: tuple[int, ...], name: str) -> Iterator[tuple[tuple[int, ...], str]]:
    """The path by which protoc knows each element within this one, and its full name."""
    for field, children in parent.ListFields():
        if field.name in ("service", "method", "message_type", "nested_type", "field"):
            for index, child in enumerate(children):
                own = (*path, field.number, index), f"{name}.{child.name}"
                yield own
                yield from _named(child, *own)
