"""The standard's own schemas and URL schemes, as a check on each request and answer."""

import json
import re
import tarfile
from datetime import datetime
from urllib.parse import urljoin

from jsonschema import Draft4Validator, FormatChecker
from referencing import Registry
from referencing.jsonschema import DRAFT4

_ROOT = "file:///"
_FORMATS = FormatChecker(())
_FORMATS.checks("date-time", ValueError)(lambda text: text.endswith("Z") and datetime.fromisoformat(text))
_FORMATS.checks("uri")(lambda text: re.fullmatch(r"https?://[!-~]+", text))


class Standard:
    def __init__(self, archive_path):
        with tarfile.open(archive_path) as archive:
            self.files = {
                _ROOT + member.name.removeprefix("./"): json.load(archive.extractfile(member))
                for member in archive
                if member.name.endswith(".json")
            }
        self.registry = Registry().with_resources(
            (uri, DRAFT4.create_resource(d)) for uri, d in self.files.items()
        )
        self.operations = {
            (verb.upper(), path): (uri, operation)
            for uri, document in self.files.items()
            if "url-schemes/" in uri and "example" not in uri
            for path, verbs in document["paths"].items()
            for verb, operation in verbs.items()
        }

    def check_request(self, verb, path, body, parameters):
        uri, operation = self.operations[verb, path]
        assert set(parameters) <= {
            self._resolved(uri, one)[1]["name"] for one in operation.get("parameters", ())
        }
        if body is not None:
            self._check(uri, operation["requestBody"], body)

    def check_response(self, verb, path, status, body):
        uri, operation = self.operations[verb, path]
        self._check(uri, operation["responses"].get(str(status)) or operation["responses"]["default"], body)

    def _check(self, uri, described, body):
        uri, described = self._resolved(uri, described)
        schema = {"$ref": urljoin(uri, described["content"]["application/json"]["schema"]["$ref"])}
        Draft4Validator(schema, registry=self.registry, format_checker=_FORMATS).validate(body)
        assert not list(self._undeclared(uri, schema, body))

    def _undeclared(self, uri, schema, value):
        """The schemas allow any field, so a misspelt one would validate."""
        parts = list(self._parts(uri, schema))
        if isinstance(value, list):
            items = next((at, part["items"]) for at, part in parts if "items" in part)
            for item in value:
                yield from self._undeclared(*items, item)
        elif isinstance(value, dict):
            fields = {
                name: (at, own) for at, part in parts for name, own in part.get("properties", {}).items()
            }
            for name, item in value.items():
                yield from self._undeclared(*fields[name], item) if name in fields else [name]

    def _parts(self, uri, schema):
        yield (found := self._resolved(uri, schema))
        for part in found[1].get("allOf", ()):
            yield from self._parts(found[0], part)

    def _resolved(self, uri, node):
        while "$ref" in node:
            uri, _, pointer = urljoin(uri, node["$ref"]).partition("#")
            node = self.registry.resolver().lookup(f"{uri}#{pointer}").contents
        return uri, node
