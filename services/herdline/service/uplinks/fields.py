"""Finding and reading the values in what a device's decoder made of its payload."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US, check_offset, to_us

EACH = "*"
_NOTHING = ("", "null", "nan", "n/a")
_SECONDS_MAX = 1e11
"""As seconds since 1970 this is the year 5138, and as milliseconds 1973, so no true time could be either."""
_SHOWN_CHARS_MAX = 40


def find(node: Any, path: str) -> Any:
    """The value at a path, or None. With `*` in the path, a list with the value of each sample."""
    if not path:
        return node
    if isinstance(node, dict) and path in node:  # A name such as PM2.5 has a dot of its own.
        return node[path]
    step, _, rest = path.partition(".")
    if isinstance(node, dict):
        return find(node.get(step), rest)
    if not isinstance(node, list):
        return None
    if step == EACH:
        return [find(item, rest) for item in node]
    if "=" in step:
        name, _, wanted = step.partition("=")
        return next((find(item, rest) for item in node if as_text(find(item, name)) == wanted), None)
    return find(node[int(step)], rest) if step.isdecimal() and int(step) < len(node) else None


def has_samples(path: str) -> bool:
    return EACH in path.split(".")


def paths_in(node: Any, path: str = "") -> Iterator[str]:
    """The path of each value, taking a list's first item for them all."""
    if isinstance(node, dict):
        for name, value in node.items():
            yield from paths_in(value, f"{path}.{name}")
    elif isinstance(node, list) and node:
        yield from paths_in(node[0], f"{path}.{EACH}")
    else:
        yield path[1:]


def as_text(value: Any) -> str:
    """ChirpStack writes every number with a decimal point, an ear tag's too."""
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


def as_number(path: str, value: Any) -> float | None:
    """Many decoders give their numbers as text, and a word such as NULL for none."""
    if value is None or str(value).strip().lower() in _NOTHING:
        return None
    if type(value) in (int, float, str):
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    hint = f": write {path}.{EACH} for a list of samples" if isinstance(value, list) else ""
    raise InvalidError(f"{path} {_shown(value)} is not a number{hint}")


def as_time_us(path: str, value: Any, timezone: str) -> int | None:
    try:
        number = as_number(path, value)
    except InvalidError:
        return _from_iso(path, str(value), timezone)
    if number is None:
        return None
    return round(min(max(number, 0), _SECONDS_MAX * 1000) * (SECOND_US if number < _SECONDS_MAX else 1000))


def _from_iso(path: str, text: str, timezone: str) -> int:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InvalidError(f"{path} {_shown(text)} is not a time, as in 2026-03-31T14:00:00Z") from None
    check_offset(text)
    if not (moment.tzinfo or timezone):
        raise InvalidError(f"{path} {_shown(text)} has no offset from UTC: give the mapping a timezone")
    return to_us(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone)))


def _shown(value: Any) -> str:
    return repr(value)[:_SHOWN_CHARS_MAX]
