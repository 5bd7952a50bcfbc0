"""Where the Python API starts."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from herdline.client.farm import Farm
from herdline.client.transport import Transport
from herdline.domain.errors import InvalidError


class Connection:
    """One tenant's farms. It can be used in a `with` block, which closes it."""

    def __init__(self, transport: Transport, pandas: bool) -> None:
        self._transport, self._pandas = transport, pandas

    def farms(self) -> list[str]:
        return [farm.name for farm in self.call("Farms.ListFarms").farms]

    def farm(self, name: str) -> Farm:
        return Farm(self._transport, name, self.call("Farms.GetFarm", farm=name).timezone, self._pandas)

    def create_farm(self, name: str, timezone: str) -> Farm:
        """`timezone` is a name such as Europe/Rome. Hours and days follow it."""
        self.call("Farms.CreateFarm", name=name, timezone=timezone)
        return self.farm(name)

    def call(self, method: str, /, **fields: Any) -> Any:
        """Any method of the protos, as in `call("Herds.ListAnimals", farm="north")`. A file comes as bytes."""
        return self._transport.call(method, **fields)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    where: str | os.PathLike[str],
    key: str | None = None,
    *,
    frames: Literal["polars", "pandas"] = "polars",
    tenant: str | None = None,
) -> Connection:
    """Open a data folder, which is made if it is new, or a server such as `https://herdline.example.org`.

    A server needs an API `key`, which also says the tenant. `frames` is the kind of data frame to give back.
    """
    if frames not in ("polars", "pandas"):
        raise InvalidError(f"frames is polars or pandas, not {frames!r}")
    if str(where).lower().startswith(("http://", "https://")):
        from herdline.client.server import Server

        if tenant:
            raise InvalidError("on a server the key says the tenant, so leave tenant out")
        return Connection(Server(str(where), key), frames == "pandas")
    if key is not None or "://" in str(where) or re.search(r":\d+/?$", str(where)):
        raise InvalidError(
            f"a server's address starts with http:// or https://, and a folder takes no key: {where}"
        )
    from herdline.client.folder import Folder

    return Connection(Folder(Path(where).expanduser(), tenant), frames == "pandas")
