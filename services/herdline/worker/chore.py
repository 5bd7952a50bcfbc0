"""Work that is repeated on a schedule."""

import importlib
import pkgutil
import threading
from collections.abc import Callable
from dataclasses import dataclass

from herdline.service.core import Service
from herdline.worker import chores


@dataclass(frozen=True)
class Chore:
    run: Callable[[Service, threading.Event], object]
    """Returns soon after the event is set. It may be cut short at any point, or run in two processes at once."""
    every_s: float

    def once(self, service: Service, stop: threading.Event) -> None:
        self.run(service, stop)
        stop.wait(self.every_s)


def all_chores() -> dict[str, Chore]:
    names = [module.name for module in pkgutil.iter_modules(chores.__path__)]
    return {name: importlib.import_module(f"{chores.__name__}.{name}").CHORE for name in names}
