"""Where readings were removed, so that a replay of old Kafka messages does not bring them back."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings, Reject, Signal, rejects_of
from herdline.domain.records import Spans
from herdline.domain.time import Ints
from herdline.history.corrections.import_tables import removed_spans
from herdline.history.farm_history import Tx
from herdline.history.herd import herds

REASON = (
    "a person removed this source's readings at this time, and a replay does not bring them back;"
    " import the right ones, or send them through the API"
)


def note(tx: Tx, kind: Kind, spans: Spans, variable: str = "") -> None:
    """Remember that these spans of sources were emptied, or lost the values of one of the farm's own variables."""
    if not len(spans):
        return
    herd = herds.load(tx)
    of = herd.sources[spans.source]
    rows = {
        "sequence": np.arange(len(spans)) + tx.next_sequence(len(spans)),
        "subject": of["subject"].to_list(),
        "name": [
            named or herd.names[Subject(s)].texts[i]
            for s, i, named in of.select("subject", "subject_id", "named").rows()
        ],
        "device": of["device"].to_list(),
        "first_us": spans.start_us,
        "last_us": spans.end_us - 1,
    }
    tx.upsert(removed_spans, rows, kind=_noted_as(kind, variable), removed_us=tx.now_us)
    tx.state.removed_until_us = max(tx.state.removed_until_us, int(spans.end_us.max()))


def _noted_as(kind: Kind, variable: str) -> str:
    return f"{kind.name}.{variable}" if variable else kind.name


def note_animal(tx: Tx, ids: list[str]) -> None:
    """Remember that the animal with these ids was deleted, so that an old row of `animals` does not register her."""
    rows = {"sequence": np.arange(len(ids)) + tx.next_sequence(len(ids)), "name": ids}
    span = {"subject": Subject.ANIMAL.value, "device": "", "first_us": 0, "last_us": tx.now_us}
    tx.upsert(removed_spans, rows, False, kind=kinds.ANIMALS.name, removed_us=tx.now_us, **span)
    tx.state.removed_until_us = max(tx.state.removed_until_us, tx.now_us)


def without_replays(tx: Tx, readings: Readings, sent_us: int) -> Readings | None:
    """The readings, with those that were removed after they were sent among the rejects; None if there are none.

    A live reading is newer than all that was removed, and costs no query.
    """
    if not tx.state.removed_until_us:
        return None
    left = Readings(rejects=list(readings.rejects))
    for kind, table in readings.tables.items():
        gone = _gone_rows(tx, kind, table, sent_us)
        for variable in table["variable"].unique() if "variable" in table else ():
            gone |= (table["variable"] == variable).to_numpy() & _gone_rows(
                tx, kind, table, sent_us, variable
            )
        if gone.any():
            left.rejects += rejects_of(kind, table.filter(gone), pl.lit(REASON))
            table = table.filter(~gone)
        left.add_table(kind, table)
    for signal in readings.signals:
        if (gone := _gone_samples(tx, signal, sent_us)).any():
            left.rejects.append(Reject(kinds.ACCELERATION.name, 0, REASON))
            signal = _some(signal, ~gone)
        left.signals += [signal] if len(signal.time_us) else []
    return left if len(left.rejects) > len(readings.rejects) else None


def _gone_rows(
    tx: Tx, kind: Kind, table: pl.DataFrame, sent_us: int, variable: str = ""
) -> NDArray[np.bool_]:
    time_us = table["time_us"].fill_null(0).to_numpy()
    if not len(spans := _spans(tx, _noted_as(kind, variable), time_us, sent_us)):
        return np.zeros(len(table), bool)
    senders = []
    for row in table.select(kind.id_columns).iter_rows(named=True):
        subject = next((one for one in kind.subjects if row.get(one.value)), kind.subjects[0])
        senders.append((subject.value, row.get(subject.value) or "", row["device"] or ""))
    return _held(tx, spans, senders, np.arange(len(table)), time_us)


def _gone_samples(tx: Tx, signal: Signal, sent_us: int) -> NDArray[np.bool_]:
    if not len(spans := _spans(tx, kinds.ACCELERATION.name, signal.time_us, sent_us)):
        return np.zeros(len(signal.time_us), bool)
    senders = [(Subject.ANIMAL.value, name, device) for name, device in signal.wearers]
    return _held(tx, spans, senders, signal.wearer, signal.time_us)


def _spans(tx: Tx, noted_as: str, time_us: Ints, sent_us: int) -> list[tuple]:
    if not len(time_us) or time_us.min() >= tx.state.removed_until_us:
        return []
    c = removed_spans.c
    query = tx.select(removed_spans, "subject", "name", "device", "first_us", "last_us")
    near = c.first_us <= int(time_us.max()), c.last_us >= int(time_us.min())
    return tx.tuples(query.where(c.kind == noted_as, c.removed_us > sent_us, *near))


def _held(
    tx: Tx, spans: list[tuple], senders: list[tuple[str, str, str]], sender: Ints, time_us: Ints
) -> NDArray[np.bool_]:
    names, numbers = herds.load(tx).names, dict[tuple, int]()

    def number(subject: str, name: str, device: str) -> int:
        """The same for each of an animal's ids."""
        return numbers.setdefault(
            (subject, names[Subject(subject)].ids.get(name, name), device), len(numbers)
        )

    source, first_us, last_us = np.array([(number(*span[:3]), *span[3:]) for span in spans], np.int64).T
    sent_by = np.array([number(*one) for one in senders], np.int64)[sender]
    return Spans(source, first_us, last_us + 1).overlap(sent_by, time_us, time_us)


def _some(signal: Signal, rows: NDArray[np.bool_]) -> Signal:
    """Without the wearers that have no sample left, whose names would be registered again."""
    used, wearer = np.unique(signal.wearer[rows], return_inverse=True)
    wearers = [signal.wearers[index] for index in used]
    return replace(
        signal, wearers=wearers, wearer=wearer, time_us=signal.time_us[rows], milli_g=signal.milli_g[rows]
    )
