"""Giving a device to an animal or a barn, and taking that back. `domain.holdings` says who then holds it."""

import polars as pl

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, FOREVER_US, SECOND_US, local_text
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.herd.herd_tables import drop, put
from herdline.history.schema import assignments

_LOAN_US_MAX = 14 * DAY_US
"""An assignment that had no end, and is ended later than this after its start, was no loan."""
_START, _END = pl.col("start_us"), pl.col("end_us")


def assign(tx: Tx, device: str, subject: Subject, name: str, start_us: int, end_us: int = FOREVER_US) -> None:
    """The same start again corrects an assignment. One that lies wholly within another is a loan."""
    if end_us <= start_us:
        raise InvalidError("an assignment must end after it starts")
    subject_id = herds.register_subjects(tx, subject, [name])[name]
    herd, rows = herds.load(tx), _rows(tx, device)
    left = herd.departures.filter(pl.col("left_us") <= start_us, animal_id=subject_id)
    if subject is Subject.ANIMAL and len(left):
        raise ConflictError(
            f"animal {name!r} left on {local_text(left['left_us'][0], tx.farm.timezone)}, before this"
            " assignment starts; take that back first, or give it a new stay"
        )
    resumed = _resumed(tx, device, start_us).filter(subject=subject.value, subject_id=subject_id)
    if len(resumed):
        start_us = resumed["start_us"][0]
    _check_overlaps(rows, start_us, end_us, tx.farm.timezone)
    if (
        len(rows.filter(start_us=start_us, end_us=FOREVER_US))
        and start_us + _LOAN_US_MAX < end_us < FOREVER_US
    ):
        _end(tx, rows.filter(start_us > _START, end_us=FOREVER_US), start_us)
    row = {"device": device, "start_us": start_us, "end_us": end_us, "subject": subject.value}
    put(
        tx,
        assignments,
        pl.DataFrame([{**row, "subject_id": subject_id, "named": name if subject is Subject.ANIMAL else ""}]),
    )


def unassign(tx: Tx, device: str, start_us: int) -> tuple[Subject, str]:
    """Take an assignment back, or what is left of one after a loan; return who had the device.

    A start also matches to the second, which is as much as lists show.
    """
    same_second = _rows(tx, device).filter(start_us // SECOND_US == _START // SECOND_US)
    if len(found := same_second.sort((_START - start_us).abs()).head(1)):
        drop(tx, assignments, found)
    elif len(found := _resumed(tx, device, start_us)):
        _end(tx, found, start_us)
    else:
        raise NotFoundError(
            f"device {device!r} has no assignment from {local_text(start_us, tx.farm.timezone)};"
            " `herdline device assignments` gives each start to the second"
        )
    subject = Subject(found["subject"][0])
    return subject, herds.load(tx).names[subject].texts[found["subject_id"][0]]


def _rows(tx: Tx, device: str) -> pl.DataFrame:
    return herds.load(tx).stored[assignments.name].filter(device=device)


def _resumed(tx: Tx, device: str, time_us: int) -> pl.DataFrame:
    """The assignment that goes on after a loan ends at this time, if any. Lists show it as starting then."""
    rows = _rows(tx, device)
    if time_us in rows["start_us"] or time_us not in rows["end_us"]:
        return rows.clear()
    return rows.filter(time_us > _START, time_us < _END).tail(1)


def _end(tx: Tx, rows: pl.DataFrame, end_us: int) -> None:
    put(tx, assignments, rows.with_columns(end_us=pl.lit(end_us, pl.Int64)))


def _check_overlaps(rows: pl.DataFrame, start_us: int, end_us: int, zone: str) -> None:
    """Refuse two assignments of which the later starts within the other, and outlasts its stated end."""
    outlasts = (start_us > _START) & (start_us < _END) & (end_us > _END)
    is_outlasted = (start_us < _START) & (end_us > _START) & (end_us < _END)
    for device, other_us in rows.filter(outlasts | is_outlasted).select("device", "start_us").head(1).rows():
        raise ConflictError(
            f"device {device!r} has another assignment from {local_text(other_us, zone)} that overlaps"
            " this one; end or correct that one first"
        )
