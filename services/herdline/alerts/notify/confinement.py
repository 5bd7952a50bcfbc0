"""Keeping a process that talks to a tenant's URL away from private addresses, local files and programs.

Apprise has hundreds of services, each of which makes its own requests and follows its own redirects. So the check is
not on URLs: an audit hook sees each address just as a socket connects to it, whatever name or redirect led there.
An audit hook cannot be removed, which is one reason why every call gets a process of its own.
"""

import os
import resource
import socket
import sys
import sysconfig
import zoneinfo
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from herdline.alerts.addresses import Networks, check_address
from herdline.domain.errors import InvalidError

_MEMORY_BYTES_MAX = 2**30
_NEVER = ("subprocess.", "os.exec", "os.fork", "os.posix_spawn", "os.system", "syslog.", "socket.sendto")
_KEPT_VARIABLES = ("REQUESTS_CA_BUNDLE",)


def confine(allowed: Networks, libraries: Sequence[Path]) -> list[str]:
    """From here on the process may read only code. The list that it returns grows with the reason for each refusal."""
    pythons = map(Path, (sysconfig.get_path("stdlib"), *zoneinfo.TZPATH))
    folders = [folder.resolve() for folder in (*pythons, *libraries)]
    refusals: list[str] = []

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        try:
            if event == "socket.connect":
                _check_connection(arguments[0], arguments[1], allowed)
            elif event.startswith(_NEVER) or (event == "open" and not _is_within(arguments[0], folders)):
                raise InvalidError("a channel may use no file or program of this machine")
        except InvalidError as error:
            refusals.append(str(error))
            raise PermissionError(str(error)) from None

    # Without these, `requests` would use the operator's proxy, and the passwords in ~/.netrc.
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, NETRC="")
    with suppress(ValueError, OSError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES_MAX, _MEMORY_BYTES_MAX))
    sys.addaudithook(check)
    return refusals


def _check_connection(sock: socket.socket, address: Any, allowed: Networks) -> None:
    """A name here would be looked up after the check, so only an address passes."""
    try:
        host = ip_address(address[0] if sock.family in (socket.AF_INET, socket.AF_INET6) else "")
    except ValueError:
        raise InvalidError("a channel may connect only to an internet address") from None
    check_address(host, allowed)


def _is_within(file: Any, folders: Sequence[Path]) -> bool:
    """A number is a file that is open already."""
    return isinstance(file, int) or any(map(Path(os.fsdecode(file)).resolve().is_relative_to, folders))
