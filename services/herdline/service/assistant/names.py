"""Finds the animal or barn that someone means. People say "ewe 12" for ewe-0012."""

import difflib
import re
from weakref import WeakKeyDictionary

import polars as pl

from herdline.domain import search
from herdline.domain.errors import InvalidError
from herdline.domain.names import Names

_ANY_KIND = {"", "animal", "barn", "number", "no", "nr", "tag", "eartag", "id"}
"""Words before a number that do not say what kind of animal or place is meant."""
_indexes: WeakKeyDictionary[Names, pl.DataFrame] = WeakKeyDictionary()


def bare(texts: list[str]) -> pl.Series:
    """Without letter case, accents, separators or leading zeros."""
    unpadded = pl.lit(pl.Series(texts, dtype=pl.String)).str.replace_all(r"(^|\D)0+(\d)", "${1}${2}")
    return pl.select(search.folded(unpadded).str.replace_all(r"\W", "")).to_series()


def index(names: Names) -> pl.DataFrame:
    """Each name, and its `bare` form."""
    if names not in _indexes:
        texts = names.texts[names.exists].tolist()
        _indexes[names] = pl.DataFrame({"name": pl.Series(texts, dtype=pl.String), "bare": bare(texts)})
    return _indexes[names]


def meant(names: Names, said: str) -> str:
    """The one name that fits. A near miss, such as "calf 12" for cow-012, is suggested and never taken."""
    if names.ids.get(said):
        return str(names.texts[names.ids[said]])
    known, wanted = index(names), bare([said])[0]
    fits = near = known.filter(bare=wanted)
    if not len(fits) and (parts := re.fullmatch(r"(\D*)([0-9]+)(\D*)", wanted)):
        near = known.filter(pl.col("bare").str.contains(rf"^\D*{parts[2]}$"))
        fits = near if parts[1] in _ANY_KIND else near.filter(bare=parts[2])
        fits = fits.clear() if parts[3] else fits
    elif not len(fits):
        worded = known.filter(~pl.col("bare").str.contains("[0-9]"))["bare"].to_list()
        near = known.filter(pl.col("bare").is_in(difflib.get_close_matches(wanted, worded, cutoff=0.75)))
    if len(fits) == 1:
        return str(fits["name"][0])
    if len(fits):
        raise InvalidError(f"{said!r} could be {' or '.join(fits['name'][:5])}; say which")
    suggestion = f"; did you mean {' or '.join(near['name'][:5])}?" if len(near) else ""
    raise InvalidError(f"this farm has no {names.subject} {said!r}{suggestion}")
