"""What runs in a channel's own process; see `channels`. Importing it loads all of Apprise's services."""

import mimetypes
import re
import sys
from pathlib import Path
from typing import Any

import apprise
import requests
from apprise.plugins import N_MGR, url_to_dict

from herdline.alerts.addresses import Networks, check_host
from herdline.alerts.notify.confinement import confine
from herdline.alerts.notify.messages import Message
from herdline.domain.errors import InvalidError, UnavailableError

N_MGR.load_modules()
mimetypes.init()


def call(url: str, message: Message | None, allowed: Networks) -> str:
    """Send the message, if there is one, and give the name of the URL's service."""
    refusals = confine(allowed, [Path(library.__file__ or "").parents[1] for library in (apprise, requests)])
    asset = apprise.AppriseAsset(allow_path="", reject_url="*", allow_templates=False, async_mode=False)
    service = _service(url, asset, allowed)
    if message:
        result = apprise.Apprise(service, asset=asset).notify(
            _without_mentions(message.text),
            _without_mentions(message.title),
            apprise.NotifyType.FAILURE if message.urgent else apprise.NotifyType.INFO,
            apprise.NotifyFormat.TEXT,
        )
        if not result:
            raise UnavailableError(refusals[0] if refusals else _reason(service, result))
    return str(service.service_name)


def _service(url: str, asset: apprise.AppriseAsset, allowed: Networks) -> Any:
    if not (fields := url_to_dict(url)):
        raise InvalidError(
            "this is not the URL of a service that Apprise knows, such as ntfys://ntfy.sh/TOPIC"
        )
    plugin = N_MGR[fields["schema"]]
    if not _is_on_the_web(plugin):
        raise InvalidError(f"{plugin.service_name} cannot be a channel: only services on the web can")
    check_host(str(fields.get("host") or "").strip("[]"), allowed)
    # Many services refuse a message that is too long.
    if not (service := apprise.Apprise.instantiate({"overflow": "truncate", **fields}, asset)):
        raise InvalidError(
            f"this {plugin.service_name} URL lacks something, or names a file; see {plugin.setup_url}"
        )
    return service


def _is_on_the_web(plugin: type) -> bool:
    """The others reach the desktop, a printer or the system's log, some through C code that no audit hook sees."""
    own = plugin.__mro__[: plugin.__mro__.index(apprise.NotifyBase)]
    return any(getattr(sys.modules[base.__module__], "requests", None) is requests for base in own)


def _without_mentions(text: str) -> str:
    """A space of no width keeps an animal or a note with "@everyone" in it from calling a whole chat."""
    return re.sub("@|<(?=[!#])", "\\g<0>\u200b", text)


def _reason(service: Any, result: Any) -> str:
    """Only the status is taken from Apprise's log, whose lines may quote the URL's secret."""
    status = re.search(r"error[=: ]+([45]\d\d)\b", " ".join(str(entry.message) for entry in result.logs()))
    return f"{service.service_name} " + (f"answered {status[1]}" if status else "did not take the message")
