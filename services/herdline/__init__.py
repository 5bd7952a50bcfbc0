"""Herdline: an open platform for precision livestock farming. `herdline.connect` opens a data folder or a server."""

from importlib import import_module
from typing import Any

_PUBLIC = {"connect": "herdline.client.connection", "HerdlineError": "herdline.domain.errors"}


def __getattr__(name: str) -> Any:
    """Every process imports this package, so nothing is loaded until it is asked for."""
    if name not in _PUBLIC:
        raise AttributeError(f"module 'herdline' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
