"""The animal, barn or device that each row names, where a file writes something in place of a name."""

from collections.abc import Callable

import polars as pl

from herdline.domain import kinds
from herdline.importers.layout import Layout
from herdline.importers.table import Table

IsKnown = Callable[[str], bool]
"""Whether the farm has an animal that answers to a name."""

_NO_NAME = (
    r"^(|NA|N/A|n/a|<NA>|NaN|nan|NULL|null|None|\\N|(?i:unknown|n\.a\.|no[ _]?(tag|read|e?id))"
    r"|[-–—.?]+|0[0\s.,_/-]{7,})$"
)
"""Letter case matters, since a cow may be called Nan."""
_ZERO = r"^(0+)(\.0)?$"
_NOT_A_NAME = r"^((?i:true|false)|\[.*\]|\{.*\})$"
_UNREAD_TAG = (
    'animal "{}" is what a reader writes when it reads no tag; if it is real, add it to the herd first'
)


class Names:
    def __init__(self, table: Table, layout: Layout, is_known: IsKnown) -> None:
        self._kind, self._is_csv = layout.kind, table.is_csv
        self._columns = list(layout.among(*layout.kind.id_columns, "barn", "eid"))
        self._is_known = is_known
        self._zeros: dict[str, bool] = {}
        """Whether 0, 000 and the like are animals. Each is settled once, before its rows are stored."""
        self.notes: list[str] = []

    def read(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.Series]]:
        """The rows with null for each placeholder, and reasons to reject some."""
        reasons = []
        for name in self._columns:
            rows = rows.with_columns(_without(rows[name], _NO_NAME))
            if not self._is_csv and (odd := _matching(rows[name], _NOT_A_NAME)):
                reason = pl.when(pl.col(name).is_in(odd)).then(pl.lit(f"{name} is not a name or a number"))
                reasons.append(rows.select(reason).to_series())
        if "eid" in rows:
            rows = rows.with_columns(_without(rows["eid"], _ZERO))
        if "animal" not in self._columns:
            return rows, reasons
        written = rows["animal"]
        if unread := [text for text in _matching(written, _ZERO) if not self._is_animal(text, written)]:
            rows = rows.with_columns(written.set(written.is_in(unread), None))
        if "eid" in rows and rows["animal"].has_nulls():
            rows = rows.with_columns(animal=_by_tag())
        if unread:
            nameless = pl.all_horizontal(pl.col(n).is_null() for n in self._kind.id_columns if n in rows)
            reason = pl.when(nameless & written.is_in(unread)).then(pl.format(_UNREAD_TAG, pl.lit(written)))
            reasons.append(rows.select(reason).to_series())
        return rows, reasons

    def _is_animal(self, zero: str, animals: pl.Series) -> bool:
        """It is if the farm has it, or if the file brings a new herd that is numbered 0, 1, 2..."""
        if self._kind is kinds.ANIMALS:
            return True
        zero = zero.strip().removesuffix(".0")
        if zero not in self._zeros:
            one, is_known = f"{zero[:-1]}1", self._is_known(zero)
            counts_up = bool(_matching(animals, rf"^{one}(\.0)?$")) and not self._is_known(one)
            self._zeros[zero] = is_known or counts_up
            if counts_up and not is_known:
                self.notes.append(
                    f'took "{zero}" for an animal, since "{one}" is new too; if it stands for tags that were not'
                    " read, delete that animal, and later files' rows for it are left out"
                )
        return self._zeros[zero]


def _matching(cells: pl.Series, pattern: str) -> list[str]:
    distinct = cells.unique()
    return distinct.filter(distinct.str.strip_chars().str.contains(pattern)).to_list()


def _without(cells: pl.Series, pattern: str) -> pl.Series:
    found = _matching(cells, pattern)
    return cells.set(cells.is_in(found).fill_null(False), None) if found else cells


def _by_tag() -> pl.Expr:
    """A row with only an electronic tag is of the animal that other rows give that tag, or else of the tag."""
    named, tag = pl.col("animal").drop_nulls(), pl.col("eid")
    wearer = pl.when(named.n_unique() == 1).then(named.first()).over(tag)
    return pl.coalesce("animal", pl.when(tag.is_not_null()).then(wearer), tag)
