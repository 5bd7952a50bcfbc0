"""The one object behind every interface. It checks the caller's rights, then runs the method's handler."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor

from herdline import service
from herdline.domain.access import Caller, Scope
from herdline.domain.errors import ForbiddenError, NotFoundError
from herdline.domain.farm import Farm
from herdline.domain.readings import Readings
from herdline.history import keys
from herdline.history.database import TenantHistory
from herdline.history.farm_history import FarmHistory
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime.settings import Settings
from herdline.v1 import access_pb2, readings_pb2

Handler = TypeVar("Handler", bound=Callable[..., Any])
_handlers: dict[str, Callable[..., Any]] = {}


class Inlet(Protocol):
    """The way in for readings: Kafka, or the pipeline itself."""

    def open(self, farm: Farm) -> None:
        """Get ready for a new farm's readings."""

    def send(
        self, farm: FarmHistory, message: bytes, readings: Readings, rejects: Sequence[readings_pb2.Reject]
    ) -> None:
        """Return once the message, which decodes to `readings` and `rejects`, is durable."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    pipeline: Pipeline
    inlet: Inlet

    def authenticate(self, key: str) -> Caller:
        return keys.authenticate(self.pipeline.history, key)

    def call(self, caller: Caller, method: str, request: Any) -> Any:
        """Run `Service.Method`. A stream is an iterator; an outgoing one yields None while it waits."""
        if (needed := scope_of(methods()[method])) not in caller.scopes:
            raise ForbiddenError(f"this needs a key with the {needed} scope")
        return _handlers[method](Call(self, caller), request)


@dataclass(frozen=True)
class Call:
    service: Service
    caller: Caller

    @property
    def tenant(self) -> TenantHistory:
        return self.service.pipeline.history.tenant(self.caller.tenant)

    def farm(self, name: str) -> FarmHistory:
        """A farm that the key does not reach looks like one that does not exist."""
        if not self.caller.reaches(name):
            raise NotFoundError(f"there is no farm {name!r}")
        return self.tenant.farm(name)


def handles(method: str) -> Callable[[Handler], Handler]:
    """Register a function of a `Call` and a request as the handler of `Service.Method`."""

    def register(handler: Handler) -> Handler:
        _handlers[method] = handler
        return handler

    return register


@cache
def methods() -> dict[str, MethodDescriptor]:
    """Every method that a module of this package handles."""
    for module in pkgutil.iter_modules(service.__path__):
        importlib.import_module(f"{service.__name__}.{module.name}")
    return {name: descriptor_pool.Default().FindMethodByName(f"herdline.v1.{name}") for name in _handlers}


@cache
def scope_of(method: MethodDescriptor) -> Scope:
    number: int = method.GetOptions().Extensions[access_pb2.scope]  # type: ignore[index]
    return Scope[access_pb2.Scope.Name(number).removeprefix("SCOPE_")]
