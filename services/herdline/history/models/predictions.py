"""What the models answered: a row per subject and origin, and behavior by the second."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from sqlalchemy import Select, bindparam, func, select, tuple_

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.predictions import Behaviors, ModelVersion, Predictions, Second
from herdline.domain.records import Records, Spans, runs
from herdline.domain.time import FOREVER_US, Ints, pair_key
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.readings.tracks import BEHAVIOR
from herdline.history.schema import predictions as table

_c = table.c
_WITHIN = select(_c.subject_id, _c.time_us).where(
    own(table),
    _c.family == bindparam("family"),
    among(_c.subject_id, "ids"),
    _c.time_us >= bindparam("start_us"),
    _c.time_us < bindparam("end_us"),
)
_FIRST = func.coalesce(_c.first_version, _c.version), func.coalesce(_c.first_data, _c.data)
_LATEST = _WITHIN.add_columns(_c.version, _c.data).order_by(_c.subject_id, _c.time_us)
_FIRST_ISSUED = _WITHIN.add_columns(*_FIRST).order_by(_c.subject_id, _c.time_us)
_BOTH = _LATEST.add_columns(*_FIRST)
_ORIGINS = _WITHIN.with_only_columns(_c.time_us).order_by(_c.time_us).limit(bindparam("most"))


@dataclass(frozen=True)
class Differing:
    """Answers that history does not hold."""

    answers: Predictions
    first: list[tuple]
    """For each, the version and the data of the answer that was first issued for its origin, or two Nones."""


def differing(tx: Tx, new: Predictions) -> Differing:
    stored, version = _stored(tx, new), new.model.key.version
    before = [
        stored.get(key, (None,) * 4)
        for key in zip(new.subject_id.tolist(), new.origin_us.tolist(), strict=True)
    ]
    differs = [old[:2] != (version, data) for old, data in zip(before, _pack(new), strict=True)]
    return Differing(new[np.array(differs, bool)], [old[2:] for old in compress(before, differs)])


def save(tx: Tx, new: Differing, ids: Ints) -> None:
    """Store these subjects' answers. Where one replaces another, the one first issued is kept too.

    Accuracy is judged on that one.
    """
    own = np.isin(new.answers.subject_id, ids)
    if len(answers := new.answers[own]):
        columns = {
            "subject_id": answers.subject_id,
            "time_us": answers.origin_us,
            "version": [answers.model.key.version] * len(answers),
            "data": _pack(answers),
            **dict(
                zip(("first_version", "first_data"), zip(*compress(new.first, own), strict=True), strict=True)
            ),
        }
        tx.upsert(table, columns, family=answers.model.key.family, issued_us=tx.now_us)


def read(
    tx: Tx, family: str, ids: Ints, start_us: int = 0, end_us: int = FOREVER_US, first_issued: bool = False
) -> list[Predictions]:
    """The answers whose origin is in a range, grouped by the model that gave them."""
    query = _FIRST_ISSUED if first_issued else _LATEST
    return _by_model(tx, family, _within(tx, query, family, ids, start_us, end_us))


def pages(tx: Tx, family: str, size: int, replaced: bool = False) -> Iterator[list[Predictions]]:
    """Every answer, by subject and origin, so many at a time. With `replaced`, those that later ones replaced."""
    version, data = (_c.first_version, _c.first_data) if replaced else (_c.version, _c.data)
    query = tx.select(table, "subject_id", "time_us", version, data).where(_c.family == family)
    query = query.where(version.is_not(None)).order_by("subject_id", "time_us").limit(size)
    rows = tx.tuples(query)
    while rows:
        yield _by_model(tx, family, rows)
        rows = tx.tuples(query.where(tuple_(_c.subject_id, _c.time_us) > rows[-1][:2]))


def _by_model(tx: Tx, family: str, stored: list[tuple]) -> list[Predictions]:
    by_version = defaultdict(list)
    for subject_id, time_us, version, data in stored:
        by_version[version].append((subject_id, time_us, data))
    found = []
    for version, rows in sorted(by_version.items()):
        subject_ids, times, blobs = zip(*rows, strict=True)
        values = np.frombuffer(b"".join(blobs), "<f4").reshape(len(rows), -1, 3)
        found.append(
            Predictions(versions.get(tx, family, version), np.array(subject_ids), np.array(times), values)
        )
    return found


def origins(tx: Tx, family: str, ids: Ints, start_us: int, end_us: int, limit: int) -> Ints:
    """The origins of the earliest answers in a range, one an answer."""
    return np.array(_within(tx, _ORIGINS, family, ids, start_us, end_us, most=limit), np.int64).ravel()


def _within(
    tx: Tx, query: Select, family: str, ids: Ints, start_us: int, end_us: int, **more: int
) -> list[tuple]:
    return tx.tuples(query, family=family, ids=ids.tolist(), start_us=start_us, end_us=end_us, **more)


def _stored(tx: Tx, new: Predictions) -> dict[tuple[int, int], tuple]:
    start_us, end_us = int(new.origin_us.min(initial=FOREVER_US)), int(new.origin_us.max(initial=0)) + 1
    rows = _within(tx, _BOTH, new.model.key.family, np.unique(new.subject_id), start_us, end_us)
    return {row[:2]: row[2:] for row in rows}


def _pack(predictions: Predictions) -> list[bytes]:
    return [row.tobytes() for row in predictions.values.astype("<f4")]


def resolve(tx: Tx, herd: Herd, seconds: Records, ids: Ints | None = None) -> Behaviors:
    used = np.unique(seconds.values[:, Second.VERSION]).tolist()
    return by_animal(herd, seconds, {version: versions.get(tx, "behavior", version) for version in used}, ids)


def by_animal(
    herd: Herd, seconds: Records, models: dict[int, ModelVersion], ids: Ints | None = None
) -> Behaviors:
    """Sources' seconds as animals'. An unassigned device's wait; an animal with two collars counts once."""
    animal = herd.subject_of(seconds.source, seconds.time_us)
    rows = np.flatnonzero(animal > 0 if ids is None else np.isin(animal, ids))
    rows = rows[np.lexsort((herd.source_rank[seconds.source[rows]], animal[rows], seconds.time_us[rows]))]
    rows = rows[runs(pair_key(animal[rows], seconds.time_us[rows]))[0]]
    return Behaviors(models, animal[rows], seconds.time_us[rows], seconds.values[rows])


def behavior(tx: Tx, ids: Ints | None, start_us: int, end_us: int) -> Behaviors:
    herd = herds.load(tx)
    spans = Spans.between(herd.sources_of(Subject.ANIMAL, ids), start_us, end_us)
    return resolve(tx, herd, BEHAVIOR.read(tx, spans), ids)


def latest_behavior(tx: Tx, ids: Ints) -> Behaviors:
    """Each animal's newest second, from whichever device it then wore."""
    herd = herds.load(tx)
    sources = herd.sources_of(Subject.ANIMAL, ids)
    parts = [BEHAVIOR.latest(tx, sources)]
    # A collar that has changed hands may hold an animal's last second just before the change.
    source, start_us, end_us = (herd.assigned[name].to_numpy() for name in ("source", "start_us", "end_us"))
    moved = np.flatnonzero(np.isin(source, sources))
    named = moved[herd.sources["subject_id"].to_numpy()[source[moved]] > 0]
    changes = [(source[row], int(end_us[row])) for row in moved] + [
        (source[row], int(start_us[row])) for row in named
    ]
    parts += [
        BEHAVIOR.latest(tx, np.array([own], np.int64), at_us) for own, at_us in changes if at_us < FOREVER_US
    ]
    joined = Records(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("source", "time_us", "values"))
    )
    found = resolve(tx, herd, joined, ids)
    order = np.argsort(found.animal_id, kind="stable")
    return found[order[runs(found.animal_id[order])[1] - 1]]
