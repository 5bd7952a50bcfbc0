"""Log records as text or as lines of JSON, with secrets taken out."""

import json
import logging
import re
from datetime import UTC, datetime
from urllib.parse import unquote

from pydantic import SecretStr

from herdline.runtime.settings import Settings
from herdline.runtime.telemetry import traces

_URL_PASSWORD = r"(?<=://)[^\s:/@]*:(\S+)(?=@)"
_PATTERNS = (_URL_PASSWORD, r"(?<=password=)[^\s&]+", r"(?<=Bearer )\S+", r"\b(?:hl|whsec)_[\w+/=-]{16,}")
_SECRET_CHARS_MIN = 6
"""Anything shorter would blank out parts of ordinary words."""


class Redactor:
    """Hides the settings' secrets, passwords in URLs, and API keys, whichever library wrote them."""

    def __init__(self, settings: Settings) -> None:
        secrets = {value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)}
        passwords = {found for secret in secrets for found in re.findall(_URL_PASSWORD, secret)}
        known = sorted({*secrets, *passwords, *map(unquote, passwords)}, key=len, reverse=True)
        literals = [re.escape(secret) for secret in known if len(secret) >= _SECRET_CHARS_MIN]
        self._pattern = re.compile("|".join([*literals, *_PATTERNS]))

    def __call__(self, text: str) -> str:
        return self._pattern.sub("***", text)


class Formatter(logging.Formatter):
    def __init__(self, settings: Settings, role: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._as_json, self._role, self._redact = settings.log_format == "json", role, Redactor(settings)

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            return self._redact(super().format(record))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "role": self._role,
            "logger": record.name,
            "message": self._redact(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = self._redact(self.formatException(record.exc_info))
        if headers := traces.traceparents():
            _, line["trace_id"], line["span_id"], _ = headers[0].split("-")
        return json.dumps(line)


def configure(settings: Settings, role: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(settings, role))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("herdline").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)
