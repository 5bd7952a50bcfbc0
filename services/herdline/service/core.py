"""The one object behind every interface. It checks the caller's rights, runs the method's handler, and logs changes."""

import importlib
import pkgutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol, TypeVar

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from herdline import service
from herdline.domain.access import Caller, Limits
from herdline.domain.errors import ForbiddenError, NotFoundError, UnavailableError
from herdline.domain.farm import Farm
from herdline.domain.readings import Readings
from herdline.history.access import keys
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.database import TenantHistory
from herdline.history.farm_history import FarmHistory
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime.settings import Settings
from herdline.service import change_recording, rights
from herdline.service.throttle import Throttle
from herdline.v1 import readings_pb2
from herdline.wire.text import check_text

RECHECK_S = 1.0
"""How long a stream goes on before its key is checked again."""

Handler = TypeVar("Handler", bound=Callable[..., Any])
_handlers: dict[str, Callable[..., Any]] = {}


class Inlet(Protocol):
    """The way in for readings: Kafka, or the pipeline itself."""

    def open(self, farm: Farm) -> None:
        """Get ready for a new farm's readings."""

    def close(self, farm: Farm) -> None:
        """Discard a farm's readings that are still on their way, and take no more."""

    def send(
        self, farm: FarmHistory, message: bytes, readings: Readings, rejects: Sequence[readings_pb2.Reject]
    ) -> None:
        """Return once the message, which decodes to `readings` and `rejects`, is durable."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    pipeline: Pipeline
    inlet: Inlet
    throttle: Throttle = field(default_factory=Throttle)
    closing: threading.Event = field(default_factory=threading.Event)
    """Set when the gateway is stopping, which ends streams of answers."""

    def authenticate(self, key: str) -> Caller:
        return self.admit(key)[0]

    def admit(self, key: str, farm: str = "") -> tuple[Caller, FarmSnapshot | None]:
        """The key's rights and, in the same query, the farm that one `call` is about to ask for."""
        return keys.authenticate(self.pipeline.history, key, farm)

    def reauthenticate(self, key_id: str) -> Caller:
        """The present rights of a key whose secret was shown earlier."""
        return keys.rights_of(self.pipeline.history, key_id)

    def call(self, caller: Caller, method: str, request: Any, snapshot: FarmSnapshot | None = None) -> Any:
        """Run `Service.Method`. A stream is an iterator; an outgoing one yields None while it waits."""
        described = methods()[method]
        if reason := rights.refusal(caller, described):
            raise ForbiddenError(reason)
        call, handler = Call(self, caller, snapshot), _handlers[method]
        if not described.client_streaming:
            check_text(request)
        if not caller.metered:
            return call.recorded(method, request, lambda: handler(call, request))
        if described.server_streaming:
            answers = self._answers(call, handler, request)
            next(answers)
            return answers
        with self.throttle.call(caller.tenant, call.limits):
            if described.client_streaming:
                return handler(call, self._while_valid(caller, request))
            return call.recorded(method, request, lambda: handler(call, request))

    def _answers(self, call: "Call", handler: Callable[..., Any], request: Any) -> Iterator[Any]:
        """Its first step admits the call, so that a refusal comes before any answer has begun."""
        with self.throttle.stream(call.caller.tenant, call.limits):
            answers = handler(call, request)
            yield None
            for answer in self._while_valid(call.caller, answers):
                if self.closing.is_set():
                    raise UnavailableError("the gateway is stopping; call again")
                yield answer

    def _while_valid(self, caller: Caller, messages: Iterable[Any]) -> Iterator[Any]:
        checked = time.monotonic()
        for message in messages:
            if caller.key_id and time.monotonic() - checked > RECHECK_S:
                if not self.reauthenticate(caller.key_id).covers(caller):
                    raise ForbiddenError("this key's farms have changed; call again")
                checked = time.monotonic()
            yield message


@dataclass(frozen=True)
class Call:
    service: Service
    caller: Caller
    _admitted_to: FarmSnapshot | None = None

    @property
    def limits(self) -> Limits:
        return self.service.settings.limits(self.caller.own_limits)

    @property
    def tenant(self) -> TenantHistory:
        return self.service.pipeline.history.tenant(self.caller.tenant)

    def farm(self, name: str) -> FarmHistory:
        return self.snapshot(name).history

    def snapshot(self, name: str) -> FarmSnapshot:
        """A farm that the key does not reach looks like one that does not exist."""
        if not self.caller.reaches(name):
            raise NotFoundError(f"there is no farm {name!r}")
        if self._admitted_to and self._admitted_to.history.farm.name == name:
            return self._admitted_to
        return self.tenant.snapshot(name)

    def recorded(self, method: str, request: Any, run: Callable[[], Any]) -> Any:
        """Run a method's work, with its entry in the change log. For commands that do not go through `ask`."""
        history = self.service.pipeline.history
        return change_recording.recorded(history, self.caller, methods()[method], request, run)

    def ask(self, method: str, /, **fields: Any) -> Any:
        """`Service.call`, with the request made from its fields."""
        return self.service.call(self.caller, method, GetMessageClass(methods()[method].input_type)(**fields))

    def ask_all(self, method: str, /, **fields: Any) -> list[Any]:
        """The items of every page."""
        return [item for items in self.ask_pages(method, **fields) for item in items]

    def ask_pages(self, method: str, /, **fields: Any) -> Iterator[Sequence[Any]]:
        """Each page's items, which are an answer's first field."""
        token = ""
        while True:
            page = self.ask(method, page_token=token, **fields)
            yield getattr(page, page.DESCRIPTOR.fields[0].name)
            if not (token := page.next_page_token):
                return

    def sending(self, farm: FarmHistory, size: int) -> AbstractContextManager[None]:
        """Count so many bytes of readings against the tenant's rate, and wait for the farm's turn."""
        if self.caller.metered:
            self.service.throttle.ingest(self.caller.tenant, self.limits, size)
        return self.service.throttle.turn(farm.farm.id)


def handles(method: str) -> Callable[[Handler], Handler]:
    """Register a function of a `Call` and a request as the handler of `Service.Method`."""

    def register(handler: Handler) -> Handler:
        _handlers[method] = handler
        return handler

    return register


@cache
def methods() -> dict[str, MethodDescriptor]:
    """Every method that a module of this package handles."""
    for module in pkgutil.walk_packages(service.__path__, f"{service.__name__}."):
        importlib.import_module(module.name)
    return {name: descriptor_pool.Default().FindMethodByName(f"herdline.v1.{name}") for name in _handlers}
