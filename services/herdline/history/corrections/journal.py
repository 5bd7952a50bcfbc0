"""The journal: an ordered log of writes, from which an import can be undone.

An import's entries say what it wrote and what was there before. Any other write gets an entry only if it meets
the times of an import, so a live reading, which is newer than every import, pays nothing. The bytes of an entry
are those of `journal_rows` for a table, and of `journal_samples` for acceleration.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

from sqlalchemy import ColumnElement, func

from herdline.history.corrections.import_tables import journal
from herdline.history.farm_history import Tx

_c = journal.c


@dataclass(frozen=True)
class Entry:
    target: str
    """The name of a table or a track."""
    sequence: int
    import_number: int
    """0 for a write that was no import."""
    first_us: int
    last_us: int


_NAMES = [field.name for field in fields(Entry)]


def meets_an_import(tx: Tx, target: str, first_us: int, last_us: int) -> bool:
    """Answered from the farm's state, with no query."""
    span = tx.state.imported.get(target)
    return span is not None and first_us <= span[1] and last_us >= span[0]


def add(tx: Tx, target: str, first_us: int, last_us: int, data: bytes) -> None:
    entry = Entry(target, tx.next_sequence(), tx.import_number, first_us, last_us)
    tx.insert(journal, **vars(entry), data=data)
    if tx.import_number:
        span = tx.state.imported.get(target, [first_us, last_us])
        tx.state.imported[target] = [min(span[0], first_us), max(span[1], last_us)]


def of_import(tx: Tx, number: int) -> list[Entry]:
    """The oldest first."""
    return _entries(tx, _c.import_number == number)


def overlapping(
    tx: Tx, target: str, first_us: int, last_us: int, after: int = 0
) -> Iterator[tuple[Entry, bytes]]:
    """The entries after a sequence number that meet a range of times, the oldest first, read one at a time."""
    within = _c.target == target, _c.sequence > after, _c.first_us <= last_us, _c.last_us >= first_us
    for entry in _entries(tx, *within):
        if data := read(tx, entry):
            yield entry, data


def read(tx: Tx, entry: Entry) -> bytes:
    """Empty if the entry has gone, which only a reader without the farm's lock can find."""
    return tx.run(tx.select(journal, "data").where(_is(entry))).scalar() or b""


def rewrite(tx: Tx, entry: Entry, data: bytes) -> None:
    tx.run(tx.update(journal).where(_is(entry)).values(data=data))


def drop(tx: Tx, entry: Entry) -> None:
    tx.run(tx.delete(journal).where(_is(entry)))


def tidy(tx: Tx) -> None:
    """After an undo, narrow the imported times, and drop the other writes that no import precedes any more."""
    summary = func.min(_c.sequence), func.min(_c.first_us), func.max(_c.last_us)
    query = tx.select(journal, "target", *summary).where(_c.import_number > 0).group_by("target")
    standing = tx.tuples(query)
    tx.state.imported = {target: [first_us, last_us] for target, _, first_us, last_us in standing}
    tx.run(tx.delete(journal).where(_c.target.not_in(list(tx.state.imported))))
    for target, oldest, _, _ in standing:
        tx.run(tx.delete(journal).where(_c.target == target, _c.sequence < oldest))


def _entries(tx: Tx, *conditions: ColumnElement[bool]) -> list[Entry]:
    query = tx.select(journal, *_NAMES).where(*conditions).order_by("sequence")
    return [Entry(*row) for row in tx.tuples(query)]


def _is(entry: Entry) -> ColumnElement[bool]:
    return (_c.target == entry.target) & (_c.sequence == entry.sequence)
