"""Which kind of reading a file's columns hold."""

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.importers.headings import NUMBERS, Claim, Meaning
from herdline.importers.options import Options


def kind_of(meanings: list[Meaning], all_known: bool, headings: list[str], options: Options) -> Kind:
    if options.kind:
        return kinds.kind_named(options.kind)
    names = {meaning.column for meaning in meanings} | set(options.names)
    with_unit = {meaning.column for meaning in meanings if meaning.claim > Claim.NO_UNIT}
    for values in (with_unit, names):
        fitting = [kind for kind in kinds.KINDS.values() if values & _marks(kind) and _fits(kind, names)]
        if kinds.CLIMATE in fitting and kinds.WEATHER in fitting:
            fitting = _indoors_or_out(fitting, names)
        if len(fitting) > 1:
            raise InvalidError(
                f"the columns fit {' and '.join(kind.name for kind in fitting)}: import the file once for each"
                f" kind that it holds, as in --kind {fitting[0].name}"
            )
        if fitting:
            return fitting[0]
    if names & NUMBERS == {"battery_pct"}:
        return kinds.BATTERY
    if _lists_animals(names, all_known and not names & NUMBERS - {"parity"}):
        return kinds.ANIMALS
    raise InvalidError(
        f"the columns ({quoted(headings)}) match no kind of reading: name each with --map, as in"
        ' --map "Live Wt=weight_kg:lb", or choose one with --kind'
    )


def columns_of(kind: Kind) -> set[str]:
    period = ("period_s",) * kind.has_period
    return {"time", "date", *kind.id_columns, *kind.number_names, *kind.texts, *kind.times, *period}


def quoted(headings: list[str]) -> str:
    return ", ".join(f'"{heading[:40]}"' for heading in headings[:30] if heading)


def _lists_animals(names: set[str], nothing_else: bool) -> bool:
    """Readings under unknown headings have an animal and a time too, and often a barn or a breed."""
    traits, timed = names & {*kinds.ANIMALS.texts, "parity", "left"} - {"eid"}, bool(names & {"time", "date"})
    if not names & {"animal", "eid"}:
        return False
    return bool(traits or not timed) if nothing_else else "left" in traits or bool(traits and not timed)


def _marks(kind: Kind) -> set[str]:
    """The columns that show a file to be of this kind."""
    special = {kinds.LABELS: {"behavior"}, kinds.EVENTS: {"event"}, kinds.ANIMALS: set()}
    return special.get(
        kind,
        set(kind.number_names) - {"duration_s", "dry_matter_pct", "battery_pct", "fat_pct", "protein_pct"},
    )


def _fits(kind: Kind, names: set[str]) -> bool:
    if kind is kinds.LABELS:
        return not names & _marks(kinds.ACCELERATION) and ("end" in names or not names & NUMBERS)
    return Subject.ANIMAL in kind.subjects or not names & {"animal", "eid"}


def _indoors_or_out(fitting: list[Kind], names: set[str]) -> list[Kind]:
    climate, weather = columns_of(kinds.CLIMATE), columns_of(kinds.WEATHER)
    if "barn" in names or (names & climate - weather and not names & weather - climate):
        return [kind for kind in fitting if kind is not kinds.WEATHER]
    if not names & climate - weather and (names & weather - climate or "device" not in names):
        return [kind for kind in fitting if kind is not kinds.CLIMATE]
    return fitting
