"""Styles and scripts, all from installed packages."""

import gzip
import mimetypes
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fastapi import Response

from herdline.domain.errors import NotFoundError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import STATIC, Visit


def _inside(package: str, path: str) -> Path:
    """Found without importing the package."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / path


_OURS = {path.name: path for path in STATIC.iterdir()}
_LIBRARIES = {"plotly.min.js": _inside("plotly", "package_data/plotly.min.js")}


@page("/static/{name}", public=True)
def static(visit: Visit) -> Response:
    return _file(visit, _OURS)


@page("/libraries/{name}")
def library(visit: Visit) -> Response:
    return _file(visit, _LIBRARIES)


def _file(visit: Visit, files: Mapping[str, Path]) -> Response:
    name = visit.request.path_params["name"]
    if name not in files:
        raise NotFoundError(f"there is no file {name!r}")
    headers = {"Cache-Control": "private, max-age=604800", "Vary": "Accept-Encoding"}
    media_type = mimetypes.guess_type(name)[0]
    if "gzip" in visit.request.headers.get("accept-encoding", ""):
        return Response(_compressed(files[name]), 200, {**headers, "Content-Encoding": "gzip"}, media_type)
    return Response(files[name].read_bytes(), 200, headers, media_type)


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), 5)
