"""This process as the plain install would have it."""

import sys
from contextlib import contextmanager
from importlib.machinery import PathFinder

import pytest

EXTRA = ("torch", "onnxscript")


@contextmanager
def without_torch():
    """torch cannot be found, and each of our modules that has already imported it has to do so again."""
    find_spec, torch = PathFinder.find_spec, sys.modules.get("torch", object())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            PathFinder, "find_spec", lambda name, *at: None if name in EXTRA else find_spec(name, *at)
        )
        for name, module in sorted(sys.modules.items(), reverse=True):
            if name.partition(".")[0] in EXTRA:
                patch.delitem(sys.modules, name)
            elif name.startswith("herdline.") and vars(module).get("torch") is torch:
                package, _, own = name.rpartition(".")
                patch.delitem(sys.modules, name)
                patch.delattr(sys.modules[package], own)
        yield
