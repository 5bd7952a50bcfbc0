"""Which of Herdline's columns a file's heading stands for, and in which unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from herdline.domain.errors import InvalidError
from herdline.domain.kinds import STORED
from herdline.domain.own_values import OwnVariable
from herdline.importers.own_columns import LONG_FORM
from herdline.importers.table import COLUMNS_MAX
from herdline.importers.units import TIMES, Unit, key, needs_unit, stem_of, unit_names, units_of, words
from herdline.importers.zones import STATED_ZONE

NUMBERS = {name for kind in STORED.values() for name in kind.number_names} | {"period_s"}
COLUMNS = NUMBERS | TIMES | {name for kind in STORED.values() for name in (*kind.id_columns, *kind.texts)}

_OF_EVERY_KIND = {
    "animal": "animal_id animal_no animal_number cow cow_id cow_no cow_number tag tag_id ear_tag vid",
    "barn": "barn_id pen pen_id house shed room section",
    "device": "device_id sensor sensor_id collar collar_id",
    "time": "timestamp date_time start start_time",
}
"""Other headings of the columns that say whose a row is, and when. Each kind declares those of its own."""
_HEADING_CHARS_MAX = 200
_TIME_OR_TAG = re.compile(r"\d+[-/.]\d+[-/.]\d+([ T].*)?|\d+:\d\d.*|\d{9,}(\.\d+)?")


def _stems() -> dict[str, list[str]]:
    """By `key`, the columns that a heading may stand for before its unit. With no unit, it is the first."""
    named = [(stem_of(column), column) for column in sorted(COLUMNS)]
    named += [(other, column) for column, others in _OF_EVERY_KIND.items() for other in others.split()]
    for kind in STORED.values():
        also = {**kind.also, **{number.name: number.also for number in kind.numbers}}
        named += [(other, column) for column, others in also.items() for other in others]
    stems: dict[str, list[str]] = {}
    for stem, column in sorted(named, key=lambda pair: needs_unit(pair[1])):
        stems.setdefault(key(stem), []).append(column)
    return stems


_EXACT = {key(column): column for column in COLUMNS}
_STEMS = _stems()


class Claim(IntEnum):
    """Where two headings stand for one column, the higher claim wins."""

    NO_UNIT = 0
    OTHER_NAME = 1
    OWN_NAME = 2
    MAPPED = 3


@dataclass(frozen=True)
class Meaning:
    column: str
    """Empty for a heading that `--map` leaves out."""
    claim: Claim
    unit: Unit | None = None
    """None where only the column's name gives it."""


@dataclass(frozen=True)
class Column:
    heading: str
    place: str
    """Its name in a part of the table."""
    meaning: Meaning


class Vocabulary:
    """Herdline's names, other usual ones, the farm's own variables, and those that `--map` and `--columns` give."""

    def __init__(
        self, mappings: Sequence[str], columns: str = "", variables: Mapping[str, OwnVariable] | None = None
    ) -> None:
        self._mappings, self.variables = mappings, variables or {}
        self._own = {key(f"{name} {one.unit}"): name for name, one in self.variables.items()}
        self._own |= {key(name): name for name in self.variables}
        names = [name.strip() for name in columns.split(",")] if columns else []
        self.in_order = [name or f"number {at}" for at, name in enumerate(names, 1)]
        """The headings that `--columns` puts in place of the file's."""
        self._mapped = {
            key(heading): _target(name, f"--columns {columns!r}", self._own)
            for heading, name in zip(self.in_order, names, strict=True)
        }
        self._mapped |= dict(_mapping(text, self._own) for text in mappings)

    def meaning(self, heading: str) -> Meaning | None:
        found = self._mapped.get(key(heading)) or _usual_meaning(heading)
        if not found and key(heading) in self._own:
            return Meaning(self._own[key(heading)], Claim.OWN_NAME)
        if (zone := STATED_ZONE.search(heading)) and not (found and found.unit):
            found = found or _usual_meaning(heading.replace(zone[0], " "))
            if found and found.column in TIMES:
                return replace(found, unit=Unit(zone[0]))
            return self._mapped.get(key(heading))
        return found

    def unused(self, headings: Sequence[str]) -> list[str]:
        """Notes, not errors, since one `--map` may be meant for another of several files."""
        keys = set(map(key, headings))
        return [
            f'--map "{text}" matches no heading'
            for text in self._mappings
            if _mapping(text, self._own)[0] not in keys
        ]

    def fitness(self, cells: Sequence[str]) -> tuple[int, int]:
        """Greatest for the row that holds the headings, not a title, a note or data."""
        filled = [cell for cell in cells[:COLUMNS_MAX] if cell.strip()]
        # A title or a sheet of comments may say "Date", "Notes" and "Value" too.
        known = len(
            {meaning.column for cell in filled if (meaning := self.meaning(cell))} - {"note", *LONG_FORM}
        )
        return known if known > 1 else 0, len(filled) if known < 2 else 0

    def heading_row(self, rows: Sequence[Sequence[str]]) -> int:
        """The place of the row after which the data start: -1 where they start at the top."""
        fits = [self.fitness(row) for row in rows]
        at = fits.index(max(fits))
        if not self.in_order or fits[at][0]:
            return at
        # Only a row that is surely not data is passed over: one with no time, where rows need a time.
        if {meaning.column for meaning in self._mapped.values()} & {"time", "date"}:
            timed = (at for at, row in enumerate(rows) if any(re.search(r"\d\D*\d", cell) for cell in row))
            return next(timed, 0) - 1
        return at if all(map(_usual_meaning, rows[at])) else -1

    def headings(self, written: Sequence[str], width: int) -> list[str]:
        """At least `width` of them."""
        headings = self.in_order or list(written)
        return headings + [""] * (width - len(headings))


def looks_like_data(headings: Sequence[str]) -> bool:
    """Whether they are the first row of a file that has no headings."""
    return any(_TIME_OR_TAG.fullmatch(cell) for cell in headings) and not any(map(_usual_meaning, headings))


def _usual_meaning(heading: str) -> Meaning | None:
    if len(heading) > _HEADING_CHARS_MAX:
        return None
    parts = words(heading)
    if (whole := "".join(parts)) in _EXACT:
        return Meaning(_EXACT[whole], Claim.OWN_NAME)
    if whole in _STEMS:
        column = _STEMS[whole][0]
        return Meaning(column, Claim.NO_UNIT if needs_unit(column) else Claim.OTHER_NAME)
    for cut in range(min(len(parts) - 1, 4), 0, -1):
        ending = "".join(parts[cut:])
        for column in _STEMS.get("".join(parts[:cut]), ()):
            if unit := units_of(column).get(ending):
                return Meaning(column, Claim.OTHER_NAME, unit)
    return None


def _mapping(text: str, own: Mapping[str, str]) -> tuple[str, Meaning]:
    heading, equals, target = text.rpartition("=")
    if not equals or not key(heading):
        raise InvalidError(
            f'--map {text!r}: write HEADING=COLUMN or HEADING=COLUMN:UNIT, as in "Wt=weight_kg:lb"'
        )
    return key(heading), _target(target, f"--map {text!r}", own)


def _target(text: str, option: str, own: Mapping[str, str]) -> Meaning:
    """From COLUMN or COLUMN:UNIT. `own` has the farm's variables, by `key`."""
    name, _, unit = text.partition(":")
    column = _EXACT.get(key(name)) or own.get(key(name), "")
    if name.strip() and not column:
        choices = ", ".join(sorted({*COLUMNS, *own.values()}))
        raise InvalidError(f"{option}: there is no column {name!r}; choose from {choices}")
    if unit.strip() and key(unit) not in units_of(column):
        raise InvalidError(f"{option}: {column} takes {', '.join(unit_names(column)) or 'no unit'}")
    return Meaning(column, Claim.MAPPED, units_of(column).get(key(unit)))
