"""From a file's headings to its kind of reading, and the place and unit of each column."""

import difflib
from dataclasses import dataclass, replace

import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.importers import own_columns
from herdline.importers.headings import NUMBERS, Claim, Column, Meaning, Vocabulary, looks_like_data
from herdline.importers.kind_choice import columns_of, kind_of, quoted
from herdline.importers.options import Options
from herdline.importers.second_thoughts import reconsidered
from herdline.importers.table import Table
from herdline.importers.units import CLOCK_FACE, Unit, key, unit_names, units_of
from herdline.importers.zones import STATED_ZONE


@dataclass(frozen=True)
class Layout:
    kind: Kind
    columns: dict[str, Column]
    unknown: dict[str, str]
    """By their places, the headings that are left out though nobody asked for that."""
    units_row: int
    """The row that gives units, or 0."""

    def among(self, *names: str) -> dict[str, Column]:
        return {name: self.columns[name] for name in names if name in self.columns}

    @property
    def notes(self) -> list[str]:
        notes = []
        for heading in self.unknown.values():
            like = difflib.get_close_matches(heading.strip().lower(), sorted(columns_of(self.kind)), 1, 0.8)
            hint = f'; if it is {like[0]}, add --map "{heading}={like[0]}"' if like else ""
            notes.append(f'left out the column "{heading}", which is not one of {self.kind.name}{hint}')
        for name, column in self.columns.items():
            unit = column.meaning.unit
            if (unit and unit.converts) or column.meaning.claim <= Claim.OTHER_NAME:
                converted = f", from {unit.name}" if unit and unit.converts else ""
                notes.append(f'read "{column.heading}" as {name}{converted}')
        return notes


def lay_out(table: Table, vocabulary: Vocabulary, options: Options) -> Layout:
    headings = [" ".join(heading.split()) for heading in table.headings]
    if looks_like_data(headings):
        raise InvalidError(
            f"the file has no heading row, and starts with data ({quoted(headings)}): name its {len(headings)}"
            " columns in order, as in --columns animal,time,weight_kg or --columns time,x_g,y_g,z_g"
        )
    found = [Column(h, str(at), m) for at, h in enumerate(headings) if (m := vocabulary.meaning(h))]
    found = reconsidered(found, table.first, options)
    settled = {column.place for column in found if not column.meaning.column}
    filled = {str(at) for at in range(len(headings)) if headings[at] or _has_cells(table.first[str(at)])}
    all_known = filled <= {column.place for column in found}
    kind = kind_of([column.meaning for column in found], all_known, headings, options, vocabulary.variables)
    kind = own_columns.as_laid_out(kind, {column.meaning.column for column in found}, vocabulary.variables)
    columns = _one_each(kind, found)
    tag = next((column for column in found if column.meaning.column == "eid"), None)
    if tag and Subject.ANIMAL in kind.subjects and "animal" not in {*columns, *options.names}:
        # A tag is one of an animal's ids, and may be the only one.
        columns["animal"] = replace(tag, meaning=Meaning("animal", Claim.OTHER_NAME))
    elif tag and "animal" in columns:
        columns.setdefault("eid", tag)
    _check_needs(kind, columns, headings, options)
    columns, units_row = _with_units(table.first, columns)
    units_row = units_row or _own_units_row(kind, table.first, columns)
    left = sorted(filled - settled - {column.place for column in columns.values()}, key=int)
    unknown = {place: headings[int(place)] or f"number {int(place) + 1}" for place in left}
    return Layout(kind, columns, unknown, units_row)


def _has_cells(cells: pl.Series) -> bool:
    return cells.cast(pl.String).str.contains(r"\S").any()


def _one_each(kind: Kind, found: list[Column]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for column in sorted(found, key=lambda column: -column.meaning.claim):
        name = column.meaning.column
        if name in columns_of(kind):
            best = columns.setdefault(name, column)
            if best is not column and best.meaning.claim == column.meaning.claim:
                fix = f'leave one out, as in --map "{column.heading}="'
                raise InvalidError(
                    f'"{best.heading}" and "{column.heading}" both stand for {name}: '
                    + ("rename one" if key(best.heading) == key(column.heading) else fix)
                )
    return dict(sorted(columns.items(), key=lambda item: int(item[1].place)))


def _check_needs(kind: Kind, columns: dict[str, Column], headings: list[str], options: Options) -> None:
    for name in options.names:
        if name in columns:
            heading = columns[name].heading
            raise InvalidError(
                f'"{heading}" already names the {name}: drop --{name}, or add --map "{heading}="'
            )
        if name not in columns_of(kind):
            raise InvalidError(f"--{name} does not apply to a file of {kind.name}")
    if options.period and ("period_s" in columns or not kind.has_period):
        periodic = ", ".join(each.name for each in kinds.KINDS.values() if each.has_period)
        raise InvalidError(f"--period is for a file with no period_s column, of one of the kinds {periodic}")
    if options.date and "date" in columns:
        heading = columns["date"].heading
        raise InvalidError(f'"{heading}" already gives the date: drop --date, or add --map "{heading}="')
    has = {*columns, *options.names, *(["time"] if "date" in columns or options.date else [])}
    needs = [{name.removesuffix("_us")} for name in kind.required] or [set(kind.number_names)]
    needs += [{"time"}] * (kind is not kinds.ANIMALS) + [set(kind.id_columns)] * (kind is not kinds.WEATHER)
    for need in needs:
        if not need & has:
            first = min(need)
            fix = f", or give it with --{first} NAME" if first in ("animal", "barn") else ""
            fix += ", or give every row's with --date 2026-03-31" * (first == "time")
            raise InvalidError(
                f"a file of {kind.name} needs a column for {' or '.join(sorted(need))}, and this has"
                f' {quoted(headings)}: name it with --map "HEADING={first}"{fix}'
            )


def _with_units(first: pl.DataFrame, columns: dict[str, Column]) -> tuple[dict[str, Column], int]:
    """Units also come from a row under the headings, or from beside the numbers."""
    texts = first.select(pl.col(pl.String), "row")
    top = texts.row(0, named=True) if len(first) else {}
    timed = [top.get(column.place, "0") or "" for name, column in columns.items() if name in ("time", "date")]
    numbers = {name: column for name, column in columns.items() if name in NUMBERS}
    below = {name: units_of(name).get(key(top.get(column.place) or "")) for name, column in numbers.items()}
    zone = next((found[0] for text in timed if (found := STATED_ZONE.search(text))), "")
    has_time = any(letter.isdigit() for letter in "".join(timed).replace(zone, ""))
    is_units = any(below.values()) and not has_time
    clock = "time" if "time" in columns else "date"
    if is_units and zone and not columns[clock].meaning.unit:
        columns = columns | {clock: _in_unit(columns[clock], Unit(zone))}
    for name, column in numbers.items():
        meaning, unit = column.meaning, below[name] if is_units else None
        if is_units and not unit and meaning.claim < Claim.MAPPED and key(top.get(column.place) or ""):
            raise _which_unit(
                name, column, f'has "{top[column.place]}" under it, which is not one of its units'
            )
        if unit and meaning.claim is not Claim.NO_UNIT and (meaning.claim < Claim.MAPPED or meaning.unit):
            own = meaning.unit or Unit("")
            if meaning.claim < Claim.MAPPED and (own.scale, own.shift) != (unit.scale, unit.shift):
                raise _which_unit(name, column, f'has "{unit.name}" under it')
        elif unit or meaning.claim is Claim.NO_UNIT:
            unit = unit or _unit_beside(name, column, texts)
            columns = columns | {name: _in_unit(column, unit)}
    return columns, top["row"] if is_units else 0


def _own_units_row(kind: Kind, first: pl.DataFrame, columns: dict[str, Column]) -> int:
    """The row that gives the units of a farm's own variables, or 0. They must be the declared ones."""
    own = [number for number in kind.numbers if number.name in columns and number.name not in NUMBERS]
    clock = columns.get("time") or columns.get("date")
    if not (own and clock and len(first)):
        return 0
    top = {place: str(cell or "").strip() for place, cell in first.row(0, named=True).items()}
    if any(map(str.isdigit, top[clock.place])) or any(
        top[columns[n.name].place].lstrip("+-.")[:1].isdigit() for n in own
    ):
        return 0
    for number in own:
        column = columns[number.name]
        if number.unit and key(top[column.place]) not in ("", "na", key(number.unit)):
            raise InvalidError(
                f'"{column.heading}" has "{top[column.place]}" under it, but {number.name} is declared in'
                f" {number.unit}: convert that column"
            )
    return (
        first["row"][0] if any(n.unit and key(top[columns[n.name].place]) == key(n.unit) for n in own) else 0
    )


def _in_unit(column: Column, unit: Unit) -> Column:
    return replace(column, meaning=replace(column.meaning, unit=unit))


def _unit_beside(name: str, column: Column, texts: pl.DataFrame) -> Unit:
    cells = texts[column.place] if column.place in texts else pl.Series([], dtype=pl.String)
    is_timed = cells.str.contains(r"^\s*\d+:\d\d[:.,]\d").any()
    if is_timed and CLOCK_FACE in unit_names(name):
        return units_of(name)[key(CLOCK_FACE)]
    endings = cells.str.extract(r"^[\s\d.,+-]*\d\s*(.*)$").drop_nulls().unique()
    if len(endings) != 1 or key(endings[0]) not in units_of(name):
        raise _which_unit(name, column, "names no unit")
    return units_of(name)[key(endings[0])]


def _which_unit(name: str, column: Column, trouble: str) -> InvalidError:
    units = unit_names(name)
    return InvalidError(
        f'"{column.heading}" {trouble}: add --map "{column.heading}={name}:{units[0]}" with one of'
        f' {", ".join(units)}, or leave it out with --map "{column.heading}="'
    )
