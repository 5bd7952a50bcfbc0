"""The importer's messages name the command line's options. On the Import page they name its fields and menus."""

import re

from herdline.domain import kinds
from herdline.gateway.pages import import_menus

OPTIONS = {
    "kind": "Kind of reading",
    "dates": "Date order",
    "decimal": "Decimal mark",
    "repeated_hour": "Clock change",
    "animal": "Animal",
    "barn": "Barn",
    "device": "Device",
    "timezone": "Time zone",
    "period": "Each row covers",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "date": "Date",
    "columns": "Columns",
}
"""The label of each option's field."""
CHOICES = {
    "kind": {name: name for name in kinds.KINDS},
    "dates": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "decimal": {"point": "Point", "comma": "Comma"},
    "repeated_hour": {"first": "The first pass", "second": "The second pass", "order": "Both, in order"},
}
"""For the options that are menus, the text of each value."""

_TYPED_VALUE = r""""[^"]*"|'[^']*'|NAME|visits|[\w+-]*\d(?:[\w:-]*\w)?"""
_MAPPING = re.compile(r'--map "(?P<heading>.*?)=(?P<target>[^="]*)"')


def in_page_words(message: str) -> str:
    message = re.sub(r"\badd (?=--)", "choose ", message)
    message = re.sub(r", as in --columns .*", " with the menus below", message)
    message = re.sub(r'(?<=--map), as in --map "[^"]*"', "", message)
    message = _MAPPING.sub(_menu_choice, message).replace("--map", "the menus below")
    for name in OPTIONS:
        message = _with_field(message, name)
    return message


def _menu_choice(found: re.Match[str]) -> str:
    menu = "its menu" if found["heading"] == "HEADING" else f'the menu of "{found["heading"]}"'
    return f"“{import_menus.choice_text(found['target'])}” in {menu}"


def _with_field(message: str, name: str) -> str:
    """`--dates dmy or --dates mdy` becomes `“Day, month, year” or “Month, day, year” for the option “Date order”`."""
    flag, texts = f"--{name.replace('_', '-')}", CHOICES.get(name, {})
    value = rf"(?:{'|'.join(texts)})\b" if texts else _TYPED_VALUE

    def reword(found: re.Match[str]) -> str:
        values = (text.strip("\"'") for text in re.findall(value, found[1].replace(flag, "")))
        chosen = " or ".join(f"“{texts.get(text, text)}”" for text in values if text != "NAME")
        return f"{chosen and f'{chosen} for '}the option “{OPTIONS[name]}”"

    return re.sub(rf"{flag}\b((?:(?:, | or {flag} | or | )(?:{value}))*)", reword, message)
