"""The events that have a meaning, and the ways in which people write them.

History keeps an event's name as it was written. Its meaning is worked out whenever it is read.
"""

from enum import StrEnum

import polars as pl


class Event(StrEnum):
    CALVING = "calving"
    """Giving birth, in any species."""
    ESTRUS = "estrus"
    INSEMINATION = "insemination"
    PREGNANCY_CHECK = "pregnancy_check"
    DRY_OFF = "dry_off"
    DIAGNOSIS = "diagnosis"
    TREATMENT = "treatment"
    REGROUPING = "regrouping"


# Each word is in lower case with nothing but its letters, as `_bare` leaves it.
_FOUND_PREGNANT = "pregnant confirmedpregnant pregnancyconfirmed incalf inlamb inkid inpig pdpositive"
_FOUND_OPEN = "notpregnant notincalf pdnegative abortion aborted"
_WORDS = {
    Event.CALVING: "calving calved fresh freshened lambing lambed kidding kidded farrowing farrowed kindling"
    " kindled parturition",
    Event.ESTRUS: "estrus oestrus estrous oestrous heat inheat onheat standingheat bulling",
    Event.INSEMINATION: "insemination inseminated artificialinsemination ai bred breeding service served"
    " mating mated",
    Event.PREGNANCY_CHECK: "pregnancycheck pregcheck pregnancytest pregtest pregnancydiagnosis pregnancyscan"
    f" pd {_FOUND_PREGNANT} {_FOUND_OPEN}",
    Event.DRY_OFF: "dryoff driedoff dryingoff dry dried",
    Event.DIAGNOSIS: "diagnosis diagnosed",
    Event.TREATMENT: "treatment treated medication",
    Event.REGROUPING: "regrouping regroup regrouped groupchange penmove",
}
_PREGNANT_STATES = f"{_FOUND_PREGNANT} preg positive pos + yes y true 1 confirmed"
_OPEN_STATES = f"{_FOUND_OPEN} open empty barren nonpregnant negative neg - no n false 0"


def _bare(text: pl.Expr) -> pl.Expr:
    """NFKC turns full-width letters and signs into ordinary ones."""
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s_./]|\b-\b", "")


def _says(column: str, yes: str, no: str) -> pl.Expr:
    answers = dict.fromkeys(yes.split(), True) | dict.fromkeys(no.split(), False)
    return _bare(pl.col(column)).replace_strict(answers, default=None, return_dtype=pl.Boolean)


def meaning_of(name: pl.Expr) -> pl.Expr:
    """The `Event` that each name stands for, as text, or null."""
    meanings = {word: event.value for event, words in _WORDS.items() for word in words.split()}
    return _bare(name).replace_strict(meanings, default=None, return_dtype=pl.String)


MEANING = meaning_of(pl.col("event"))
FOUND_PREGNANT = pl.coalesce(
    _says("state", _PREGNANT_STATES, _OPEN_STATES), _says("event", _FOUND_PREGNANT, _FOUND_OPEN)
)
"""For a pregnancy check: true for pregnant, false for open, and null if it says neither."""

UNCLEAR_CHECK = MEANING.eq(Event.PREGNANCY_CHECK.value) & FOUND_PREGNANT.is_null()
UNCLEAR_CHECK_REASON = pl.format(
    "a pregnancy check needs the state pregnant or open (or positive or negative), and this has {}",
    pl.format('"{}"', "state").fill_null("none"),
)

WITHHELD = ("milk_withheld_days", "meat_withheld_days")
WITHHOLDS = pl.any_horizontal(pl.col(WITHHELD) > 0)
"""Any event may start a withholding period, whatever its name."""
