"""Which kind of reading a file's columns hold."""

from collections.abc import Mapping

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.own_values import OwnVariable
from herdline.importers import own_columns
from herdline.importers.headings import NUMBERS, Claim, Meaning
from herdline.importers.options import Options

_HEADINGS_SHOWN, _HEADING_CHARS_SHOWN = 30, 300


def kind_of(
    meanings: list[Meaning],
    all_known: bool,
    headings: list[str],
    options: Options,
    variables: Mapping[str, OwnVariable],
) -> Kind:
    if options.kind:
        return kinds.kind_named(options.kind)
    names = {meaning.column for meaning in meanings} | set(options.names)
    if names & _marks(kinds.BUDGETS):
        return kinds.BUDGETS
    # The surest headings decide: beside "Milk (kg)", a bare "pH" is not the rumen's.
    sure = {m.column for m in meanings if m.claim > Claim.OTHER_NAME or m.unit or m.column not in NUMBERS}
    readable = {meaning.column for meaning in meanings if meaning.claim > Claim.NO_UNIT}
    timed = options.date or names & {"time", "date"}
    own = [kind for kind in own_columns.fitting_kinds(names, variables) if timed and _fits(kind, names)]
    for values in (sure, readable, names):
        fitting = [kind for kind in kinds.KINDS.values() if values & _marks(kind) and _fits(kind, names)]
        if kinds.CLIMATE in fitting and kinds.WEATHER in fitting:
            fitting = _indoors_or_out(fitting, names)
        if fitting or values is names:
            fitting += own
        if len(fitting) > 1:
            raise InvalidError(
                f"the columns fit {' and '.join(sorted(kind.name for kind in fitting))}: import the file once for"
                f" each kind that it holds, as in --kind {fitting[0].name}"
            )
        if fitting:
            return fitting[0]
    if names >= own_columns.LONG_FORM:
        return own_columns.long_form_kind(names)
    # A tag's export under unknown headings has a "Battery" too.
    clear = {meaning.column for meaning in meanings if all_known or meaning.claim > Claim.OTHER_NAME}
    if clear & NUMBERS == names & NUMBERS == set(kinds.BATTERY.number_names):
        return kinds.BATTERY
    if _lists_animals(names, all_known and names & NUMBERS <= set(kinds.ANIMALS.number_names)):
        return kinds.ANIMALS
    raise InvalidError(
        f"the columns ({quoted(headings)}) match no kind of reading: name each with --map, as in"
        f' --map "{_example(names)}", or choose one with --kind'
    )


def columns_of(kind: Kind) -> set[str]:
    period = ("period_s",) * kind.has_period
    battery = kinds.BATTERY.number_names * (kind is kinds.ACCELERATION)
    return {"time", "date", *kind.id_columns, *kind.number_names, *kind.texts, *kind.times, *period, *battery}


def quoted(headings: list[str]) -> str:
    """Whole, so that one can be pasted into --map."""
    cut = (h if len(h) <= _HEADING_CHARS_SHOWN else f"{h[:_HEADING_CHARS_SHOWN]}..." for h in headings if h)
    shown = [f'"{heading}"' for heading in cut]
    return ", ".join(shown[:_HEADINGS_SHOWN]) + ", ..." * (len(shown) > _HEADINGS_SHOWN)


def _example(names: set[str]) -> str:
    is_of_a_body = "temp_c" in names and names & {"animal", "eid"}
    return "Temperature=body_temp_c" if is_of_a_body else "Live Wt=weight_kg:lb"


def _lists_animals(names: set[str], nothing_else: bool) -> bool:
    """Readings under unknown headings have an animal and a time too, and often a barn or a breed."""
    traits = names & columns_of(kinds.ANIMALS) - {"time", "date", "eid", *kinds.ANIMALS.id_columns}
    timed = bool(names & {"time", "date"})
    if not names & {"animal", "eid"}:
        return False
    return bool(traits or not timed) if nothing_else else "left" in traits or bool(traits and not timed)


def _marks(kind: Kind) -> set[str]:
    """The columns that show a file to be of this kind."""
    numbers = {number.name for number in kind.numbers if number.marks}
    return numbers or set(kind.required) & set(kind.texts) - own_columns.LONG_FORM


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
