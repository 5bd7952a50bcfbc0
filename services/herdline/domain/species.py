"""The species that Herdline knows, and the length of each part of their breeding cycle."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from herdline.domain.herd import Herd
from herdline.domain.time import Ints


@dataclass(frozen=True)
class Species:
    name: str
    words: tuple[str, ...]
    """What people write in the `species` column, in the singular."""
    gestation_days: int
    cycle_days: int
    """From one heat to the next. A doe rabbit has no true cycle, but is receptive about this often."""
    puberty_days: int
    fresh_days: int
    """How long she counts as fresh after giving birth."""
    due_days: int
    """How long before her due date she counts as due."""


_CATTLE_WORDS = ("cattle", "cow", "bovine", "dairy", "beef", "bull", "heifer", "steer", "calf")
SPECIES = (
    Species("cattle", _CATTLE_WORDS, 280, 21, 240, 21, 14),
    Species("sheep", ("sheep", "ewe", "ram", "lamb", "ovine"), 147, 17, 150, 14, 10),
    Species("goat", ("goat", "caprine"), 150, 21, 120, 14, 10),
    Species("pig", ("pig", "swine", "sow", "porcine", "hog", "gilt", "boar"), 115, 21, 150, 7, 7),
    Species("rabbit", ("rabbit",), 31, 16, 100, 7, 3),
)
_INDEX_OF = {word + s: index for index, one in enumerate(SPECIES) for word in one.words for s in ("", "s")}


def species_of(herd: Herd) -> Ints:
    """`[animal]`, by id: her index in `SPECIES`.

    One whose species is not given or not known takes the farm's most common, else cattle. So does id 0.
    """
    named = herd.animals["species"].cast(pl.String).str.to_lowercase()
    index = named.replace_strict(_INDEX_OF, default=-1, return_dtype=pl.Int64).fill_null(-1).to_numpy()
    most_common = np.bincount(index[index >= 0], minlength=1).argmax()
    return np.where(index >= 0, index, most_common)
