"""Requests for every method, made from the descriptors alone, so that a new method is walked unasked."""

import base64
import io
import itertools
import zipfile
from collections import defaultdict

import polars as pl
from google.protobuf import json_format
from google.protobuf.message import Message

from herdline.domain.kinds import KINDS
from herdline.features.views import VIEWS
from herdline.models.family import all_families
from tests.api.clients import ROUTES, Refused, request_for
from tests.api.running import hours_ago

_FILE = base64.b64encode(b"animal,time,weight_kg\nbella,2026-06-01 08:00,500\n").decode()
CHOICES = {
    "farm": ["north"],
    "family": list(all_families()),
    "view": list(VIEWS),
    "kind": list(KINDS),
    "animal": ["bella"],
    "barn": ["east"],
    "collection": ["weights", "attention-events"],
}
"""Each value is tried where a path has the field."""
WRITTEN = {
    "assignment": {"device": "collar-1", "animal": "daisy", "start": hours_ago(2)},
    "batch": {"weights": [{"animal": "bella", "time": hours_ago(30), "weight_kg": 99}]},
    "settings": {"ration_nem_mcal_kg": 1.5},
    "limits": {"farms_max": 7},
    "encoded": _FILE,
    "name": "bella",
    "breed": "changed",
    "confirm": "north",
    "device": "collar-1",
    "version": 1,
    "enabled": False,
    "note": "seen",
    "email": "bella@example.com",
    "role": "owner",
    "resources": base64.b64encode(b'[{"meta": {"sourceId": "weighing", "isDeleted": true}}]').decode(),
    "device_type": {"name": "bella"},
    "variable": "steps",
    "transform": "sum",
    "window": "2d",
}
"""What a method that changes something is given, where its request has the field."""


def requests(method, found=None, most=12, **given):
    """`found` are values that answers have shown, by service and field; they fill ids and names in paths."""
    route = ROUTES[method]
    fields = route.method.input_type.fields_by_name
    given = {name: value for name, value in given.items() if name in fields}
    written = {} if route.verb == "get" else {name: v for name, v in WRITTEN.items() if name in fields}
    if "batch" in written:
        del written["encoded"]
    if route.takes_file:
        written = {n: v for n, v in {"encoded": _FILE, "name": "weights.csv"}.items() if n in fields}

    def choices(name):
        text = fields[name].type == fields[name].TYPE_STRING
        seen = (found or {}).get((method.partition(".")[0], name), ())
        fitting = [value for value in seen if isinstance(value, str) == text and "/" not in str(value)]
        return [given[name]] if name in given else CHOICES.get(name) or fitting or ["bella" if text else 1]

    paths = itertools.product(*map(choices, route.path_fields))
    for values in itertools.islice(paths, most):
        yield request_for(method, **written | given | dict(zip(route.path_fields, values, strict=True)))


def outcome(client, method, request):
    """The answer as plain data, or the refusal. An endless stream is opened and closed."""
    try:
        answer = client.send(method, request)
        if ROUTES[method].sends_file:
            return _unzipped(b"".join(part.data for part in answer))
        if not isinstance(answer, Message):
            answer.close()
            return {}
        return json_format.MessageToDict(answer, preserving_proto_field_name=True)
    except Refused as refusal:
        return refusal


def refusal_of(client, method, request):
    """The code that a call is refused with. Over gRPC, a stream's comes with its first answer."""
    try:
        answer = client.send(method, request)
        if not isinstance(answer, Message):
            next(iter(answer))
    except Refused as refusal:
        return refusal.code
    return "not refused"


def read_everything(client):
    """What each method that changes nothing answers."""
    return {
        (method, repr(request)): str(answer) if isinstance(answer, Refused) else answer
        for method, route in ROUTES.items()
        if route.verb == "get"
        for request in requests(method)
        for answer in [outcome(client, method, request)]
    }


def values_in(answers):
    """The ids and names in what `read_everything` gave."""
    found = defaultdict(dict)

    def search(service, node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                search(service, value)
            elif key in ("id", "name"):
                found[service, key][value] = True

    for (method, _), answer in answers.items():
        if isinstance(answer, dict):
            search(method.partition(".")[0], answer)
    return found


def _unzipped(data):
    if data.startswith(b"PAR1"):
        return {"table": str(pl.read_parquet(data).rows())}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return {n: str(pl.read_parquet(d).rows() if n.endswith(".parquet") else d) for n, d in files.items()}
