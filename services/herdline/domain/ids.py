"""Names of animals, barns and devices. They are text: `007` is not `7`."""

import re
from functools import lru_cache

from herdline.domain.errors import InvalidError

TEXT_CHARS_MAX = 128
CONTROL = r"[\x00-\x1f\x7f]"


@lru_cache(maxsize=500_000)
def clean_id(column: str, text: str) -> str:
    """The stored form of a name; empty where there is none."""
    name = text.strip()
    if len(name) > TEXT_CHARS_MAX:
        raise InvalidError(f"{column} is longer than {TEXT_CHARS_MAX} characters")
    if re.search(CONTROL, name):
        raise InvalidError(f"{column} {name!r} holds a control character")
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d", name):
        raise InvalidError(f'{column} "{name}" lost its digits in a spreadsheet; save that column as text')
    return name
