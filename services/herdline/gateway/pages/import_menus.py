"""The Import page's menus, one for each column of a file. Their values are those of `--map` or `--columns`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from herdline.domain import kinds
from herdline.domain.variables import variable
from herdline.importers.headings import NUMBERS
from herdline.importers.kind_choice import columns_of
from herdline.importers.units import key, stem_of, unit_names
from herdline.v1.declarations_pb2 import DeclaredVariable
from herdline.v1.imports_pb2 import ImportFileResponse

MENUS_MAX = 100
_OF_ALL = {
    "animal": "Animal",
    "eid": "Electronic ear tag",
    "barn": "Barn",
    "device": "Device",
    "time": "Date and time, or time of day",
    "date": "Date",
}
_LABELS = {
    **_OF_ALL,
    "period_s": "Time that the row covers",
    "duration_s": "Length of the visit",
    "left": "Date of leaving",
    "precip_mm": "Rain",
}
Choices = list[tuple[str, str]]
"""Each has a value and a text."""


@dataclass(frozen=True)
class Menu:
    field: str
    heading: str
    examples: list[str]
    first: Choices
    groups: dict[str, Choices]
    chosen: str


def of(
    found: ImportFileResponse, options: dict[str, Any], by_place: bool, declared: Sequence[DeclaredVariable]
) -> list[Menu]:
    """With `by_place`, for a file that has no headings."""
    groups, menus = _groups(options.get("kind") or found.kind), []
    own_texts = {v.name: (v.label or variable(v.name).label) + (v.unit and f", {v.unit}") for v in declared}
    if own_texts:
        groups = groups | {"This farm's own variables": list(own_texts.items())}
    places = options.get("columns", "").split(",")
    for place, column in enumerate(found.columns[:MENUS_MAX]):
        examples, heading = list(column.examples), " ".join(column.heading.split())
        if by_place:
            chosen = "".join(places[place : place + 1])
            menus.append(
                Menu("place", f"Column {place + 1}", examples, [("", "Leave it out")], groups, chosen)
            )
        elif key(heading):
            chosen = next((m for m in options.get("map", ()) if m.rpartition("=")[0] == heading), "")
            unit = column.unit or variable(column.column).unit
            read_as = own_texts.get(column.column) or (
                choice_text(f"{column.column}:{unit}") if column.column else "Not used"
            )
            first = [("", "As its heading says" if chosen else read_as), (f"{heading}=", "Leave it out")]
            own = {
                title: [(f"{heading}={value}", text) for value, text in some]
                for title, some in groups.items()
            }
            menus.append(Menu("map", heading, examples, first, own, chosen))
    return menus


def choice_text(target: str) -> str:
    """A menu's text for `COLUMN`, `COLUMN:UNIT` or nothing."""
    name, _, unit = target.partition(":")
    return _label(name) + (unit and f", {unit}") if name else "Leave it out"


@cache
def _groups(likely_kind: str) -> dict[str, Choices]:
    """Every column in each of its units, once, with those of the likely kind of reading first."""
    groups, listed = {"Who and when": list(_OF_ALL.items())}, set(_OF_ALL)
    for kind in sorted(kinds.KINDS.values(), key=lambda kind: kind.name != likely_kind):
        names = sorted(columns_of(kind) - listed, key=_label)
        listed.update(names)
        if choices := [choice for name in names for choice in _in_each_unit(name)]:
            groups[kind.name.capitalize().replace("_", " ")] = choices
    return groups


def _in_each_unit(name: str) -> Choices:
    units = unit_names(name) if name in NUMBERS else []
    targets = [f"{name}:{unit}" for unit in units] if len(units) > 1 else [name]
    return [(target, choice_text(target)) for target in targets]


def _label(name: str) -> str:
    level, _, end = name.rpartition("_")
    if end in ("min", "max") and level in kinds.WEATHER.number_names:
        return f"{_label(level)}, {'lowest' if end == 'min' else 'highest'}"
    # A column that no page shows is called by its name, less its unit.
    return _LABELS.get(name) or variable(name if variable(name).unit else stem_of(name)).label
