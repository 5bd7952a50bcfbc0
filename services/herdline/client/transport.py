"""What the Python API needs of a data folder or a server: to run one of the service's methods."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from functools import cache
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from herdline import v1
from herdline.domain.errors import InvalidError


class Transport(ABC):
    def call(self, method: str, /, **fields: Any) -> Any:
        """The answer's message, or the bytes of a file."""
        if method not in _methods():
            raise InvalidError(f"there is no method {method!r} with one request and one answer or file")
        try:
            request = GetMessageClass(_methods()[method].input_type)(**fields)
        except (TypeError, ValueError) as error:
            raise InvalidError(f"{method} cannot take {', '.join(fields)} as given: {error}") from None
        return self.send(method, _methods()[method], request)

    @abstractmethod
    def send(self, name: str, method: MethodDescriptor, request: Any) -> Any: ...

    @abstractmethod
    def let_work(self, farm: str) -> None:
        """Give a queued training or evaluation the chance to get on."""

    @abstractmethod
    def close(self) -> None: ...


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
