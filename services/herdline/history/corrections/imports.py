"""The list of a farm's imports."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

import numpy as np
from sqlalchemy import func

from herdline.domain.errors import ConflictError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.readings import Readings
from herdline.domain.time import Ints
from herdline.history.corrections import journal
from herdline.history.corrections.import_tables import imported_spans, imports, invented_subjects
from herdline.history.farm_history import Tx
from herdline.history.herd import herds

INVENTED = (Subject.ANIMAL, Subject.BARN)
_c = imports.c


@dataclass(frozen=True)
class Import:
    number: int
    started_us: int
    author: str
    file_name: str
    kind: str
    farm_timezone: str = ""
    """The farm's zone at the time, if the file's times were read in it; else empty."""
    rows: int = 0
    first_us: int | None = None
    last_us: int | None = None
    finished: bool = False
    undone_us: int | None = None

    def __str__(self) -> str:
        return f"import {self.number} ({self.file_name})"


def begin(tx: Tx, author: str, file_name: str, kind: str) -> int:
    number = (tx.run(tx.select(imports, func.max(_c.number))).scalar() or 0) + 1
    tx.insert(imports, **vars(Import(number, tx.now_us, author, file_name, kind)))
    return number


@contextmanager
def writing(tx: Tx, number: int, part: Readings, on_farm_clock: bool) -> Iterator[None]:
    """The block stores one part of this import."""
    if (found := get(tx, number)).undone_us is not None:
        raise ConflictError(f"{found} was undone while it ran")
    tx.import_number = number
    with inventing(tx, number):
        yield
    tx.import_number = 0
    times_us = np.concatenate(
        [
            np.array([us for us in (found.first_us, found.last_us) if us is not None], np.int64),
            *(table["time_us"].drop_nulls().to_numpy() for table in part.tables.values()),
            *(signal.time_us for signal in part.signals),
        ]
    )
    span = {"first_us": int(times_us.min()), "last_us": int(times_us.max())} if len(times_us) else {}
    zone = tx.farm.timezone if on_farm_clock and span else found.farm_timezone
    update(tx, number, rows=found.rows + part.accepted, farm_timezone=zone, **span)


@contextmanager
def inventing(tx: Tx, number: int) -> Iterator[None]:
    """The animals and barns that the block registers are this import's."""
    known = {subject: len(herds.load(tx).names[subject]) for subject in INVENTED}
    yield
    for subject, count in known.items():
        if len(new := np.arange(count, len(herds.load(tx).names[subject]))):
            tx.upsert(invented_subjects, {"subject_id": new}, subject=subject.value, import_number=number)


def finish(tx: Tx, number: int) -> None:
    update(tx, number, finished=True)


def mark_undone(tx: Tx, number: int) -> None:
    update(tx, number, undone_us=tx.now_us)
    forget_spans(tx, number)
    journal.tidy(tx)


def forget_spans(tx: Tx, number: int) -> None:
    tx.run(tx.delete(imported_spans).where(imported_spans.c.import_number == number))


def get(tx: Tx, number: int) -> Import:
    for found in _newest(tx, 1, _c.number == min(number, 2**31 - 1)):
        return found
    raise NotFoundError(f"this farm has no import {number}")


def newest(tx: Tx, count: int, before: int = 0) -> list[Import]:
    """The newest first; with `before`, only those with a lower number."""
    return _newest(tx, count, *([_c.number < min(before, 2**31 - 1)] if before else []))


def standing(tx: Tx, count: int | None = None) -> list[Import]:
    """Those that have not been undone, the newest first."""
    return _newest(tx, count, _c.undone_us.is_(None))


def invented(tx: Tx, subject: Subject, number: int | None = None) -> Ints:
    """The subjects that this import was the first to name; with no number, those of every undone import."""
    c = invented_subjects.c
    undone = c.import_number.in_(tx.select(imports, "number").where(_c.undone_us.is_not(None)))
    query = tx.select(invented_subjects, "subject_id").where(c.subject == subject.value)
    query = query.where(undone if number is None else c.import_number == number).order_by("subject_id")
    return np.array(tx.tuples(query), np.int64).ravel()


def forget_invented(tx: Tx, subject: Subject, ids: Ints) -> None:
    c = invented_subjects.c
    tx.run(tx.delete(invented_subjects).where(c.subject == subject.value, tx.among(c.subject_id, ids)))


def _newest(tx: Tx, count: int | None, *conditions: object) -> list[Import]:
    query = tx.select(imports, *(field.name for field in fields(Import))).where(*conditions)  # type: ignore[arg-type]
    return [Import(*row) for row in tx.run(query.order_by(_c.number.desc()).limit(count))]


def update(tx: Tx, number: int, **values: object) -> None:
    tx.run(tx.update(imports).where(_c.number == number).values(values))
