"""What the Python API needs of a data folder or a server: to run one of the service's methods."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from numbers import Real
from typing import Any

from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from herdline import v1
from herdline.domain.errors import InvalidError


class Transport(ABC):
    def call(self, method: str, /, **fields: Any) -> Any:
        """The answer's message, or the bytes of a file."""
        if method not in _methods():
            raise InvalidError(f"there is no method {method!r} with one request and one answer or file")
        takes = _methods()[method].input_type
        request = GetMessageClass(takes)()
        for name, value in fields.items():
            if name not in takes.fields_by_name:
                raise InvalidError(
                    f"{method} has no option {name!r}: choose from {', '.join(takes.fields_by_name)}"
                )
            try:
                request.MergeFrom(type(request)(**{name: _fitted(takes.fields_by_name[name], value)}))
            except (TypeError, ValueError) as error:
                raise InvalidError(f"{method} cannot take {name}={value!r:.80}: {error}") from None
        return self.send(method, _methods()[method], request)

    @abstractmethod
    def send(self, name: str, method: MethodDescriptor, request: Any) -> Any: ...

    @abstractmethod
    def let_work(self, farm: str) -> None:
        """Give a queued training or evaluation the chance to get on."""

    @abstractmethod
    def close(self) -> None: ...


def _fitted(field: FieldDescriptor, value: Any) -> Any:
    """An id may come as a number, and one name stands for a list of it, where protobuf would take its letters."""
    if field.type != field.TYPE_STRING or value is None:
        return value
    if not field.is_repeated:
        return _as_text(value)
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(map(_as_text, value if several else [value]))


def _as_text(value: Any) -> Any:
    """A pandas column of whole numbers holds floats once it has a gap."""
    if isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0:
        return str(int(value))  # type: ignore[call-overload]
    return value


@cache
def _methods() -> dict[str, MethodDescriptor]:
    """From the protos alone, so that talking to a server does not load the service."""
    names = (module.name for module in pkgutil.iter_modules(v1.__path__) if module.name.endswith("_pb2"))
    files = (importlib.import_module(f"{v1.__name__}.{name}").DESCRIPTOR for name in names)
    return {
        f"{service.name}.{method.name}": method
        for file in files
        for service in file.services_by_name.values()
        for method in service.methods
        if not method.client_streaming
        and (not method.server_streaming or method.output_type.full_name == "google.api.HttpBody")
    }
