"""Names of animals, barns and devices. They are text: `007` is not `7`."""

import re
import unicodedata
from functools import lru_cache

from herdline.domain.errors import InvalidError

TEXT_CHARS_MAX = 128
CONTROL = r"[\x00-\x1f\x7f]"
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TAG_DIGITS = 15
_TAG = r"[0-9]+([\s.,_/-]+[0-9]+)+"
_PADDED_TAG = re.compile(r"0+([0-9]{15})")
_ANIMAL_COLUMNS = ("animal", "eid", "id")
_FORMATTED = r"(0|[1-9][0-9]*)\.0|[1-9][0-9]{0,2}(,[0-9]{3})+"
_ROUNDED = r"\d([.,]\d+[eE]\+?|[eE]\+)\d\d|[1-9]\d{5}0{9}"
"""What is left of a long number that a spreadsheet showed as 9.82E+14, and of that shown in full again."""


@lru_cache(maxsize=500_000)
def clean_id(column: str, text: str) -> str:
    """The stored form of a name; empty where there is none.

    An ISO 11784 tag loses its separators, and an animal's loses the zeros that a reader pads it with. A whole
    number shown as 1001.0 or 1,001 is 1001. An accent is the same however it is encoded, and so is a letter or
    digit typed at full width.
    """
    name = unicodedata.normalize("NFC", text.translate(_FULL_WIDTH)).strip()
    if len(name) > TEXT_CHARS_MAX:
        raise InvalidError(f"{column} is longer than {TEXT_CHARS_MAX} characters")
    if re.search(CONTROL, name):
        raise InvalidError(f"{column} {name!r} holds a control character")
    digits = re.sub(r"\D", "", name.removesuffix(".0")) if re.fullmatch(_TAG, name) else name
    if len(tag := unpadded(digits) if column in _ANIMAL_COLUMNS else digits) == _TAG_DIGITS and tag.isdigit():
        name = tag
    elif re.fullmatch(_FORMATTED, name):
        name = name.removesuffix(".0").replace(",", "")
    elif re.fullmatch(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|#+)", name):
        raise InvalidError(f'{column} "{name}" is a spreadsheet\'s error, not a name')
    if column in _ANIMAL_COLUMNS and name == "0" * _TAG_DIGITS:
        return ""  # What a reader sends when it reads no tag.
    if re.fullmatch(_ROUNDED, name):
        raise InvalidError(f'{column} "{name}" lost its digits in a spreadsheet; save that column as text')
    return name


def unpadded(name: str) -> str:
    """A 15-digit tag without the zeros before it. Any other name is unchanged."""
    found = _PADDED_TAG.fullmatch(name)
    return found[1] if found else name
