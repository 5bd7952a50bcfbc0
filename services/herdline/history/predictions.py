"""What the models answered: a row per subject and origin, and behavior by the second."""

from collections import defaultdict

import numpy as np
from sqlalchemy import Select, func

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.predictions import Behaviors, Predictions, Second
from herdline.domain.records import Records, Spans, runs
from herdline.domain.time import FOREVER_US, Ints, pair_key
from herdline.history import herds, versions
from herdline.history.farm_history import Tx
from herdline.history.schema import predictions as table
from herdline.history.tracks import BEHAVIOR


def differing(tx: Tx, new: Predictions) -> Predictions:
    """Those that history does not already hold."""
    stored = _stored(tx, new)
    rows = zip(new.subject_id.tolist(), new.origin_us.tolist(), _pack(new), strict=True)
    version = new.model.key.version
    return new[np.array([stored.get((i, t), ())[:2] != (version, data) for i, t, data in rows], bool)]


def save(tx: Tx, new: Predictions) -> None:
    """Store answers. Where one replaces another, the one first issued is kept too: accuracy is judged on it."""
    stored = _stored(tx, new)
    first = [
        stored.get(key, (None,) * 4)[2:]
        for key in zip(new.subject_id.tolist(), new.origin_us.tolist(), strict=True)
    ]
    rows = {
        "subject_id": new.subject_id,
        "time_us": new.origin_us,
        "version": [new.model.key.version] * len(new),
        "data": _pack(new),
        "first_version": [version for version, _ in first],
        "first_data": [data for _, data in first],
    }
    tx.upsert(table, rows, family=new.model.key.family, issued_us=tx.now_us)


def read(
    tx: Tx, family: str, ids: Ints, start_us: int = 0, end_us: int = FOREVER_US, first_issued: bool = False
) -> list[Predictions]:
    """The answers whose origin is in a range, grouped by the model that gave them."""
    c = table.c
    columns = _FIRST if first_issued else (c.version, c.data)
    query = _within(tx, family, ids, start_us, end_us, *columns).order_by("subject_id", "time_us")
    by_version = defaultdict(list)
    for subject_id, time_us, version, data in tx.tuples(query):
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
    query = _within(tx, family, ids, start_us, end_us).order_by("time_us").limit(limit)
    return np.array([time_us for _, time_us in tx.tuples(query)], np.int64)


_FIRST = (
    func.coalesce(table.c.first_version, table.c.version),
    func.coalesce(table.c.first_data, table.c.data),
)


def _within(tx: Tx, family: str, ids: Ints, start_us: int, end_us: int, *columns: object) -> Select:
    c = table.c
    query = tx.select(table, "subject_id", "time_us", *columns)  # type: ignore[arg-type]
    return query.where(
        c.family == family, tx.among(c.subject_id, ids), c.time_us >= start_us, c.time_us < end_us
    )


def _stored(tx: Tx, new: Predictions) -> dict[tuple[int, int], tuple]:
    start_us, end_us = int(new.origin_us.min(initial=FOREVER_US)), int(new.origin_us.max(initial=0)) + 1
    query = _within(
        tx, new.model.key.family, np.unique(new.subject_id), start_us, end_us, "version", "data", *_FIRST
    )
    return {row[:2]: row[2:] for row in tx.tuples(query)}


def _pack(predictions: Predictions) -> list[bytes]:
    return [row.tobytes() for row in predictions.values.astype("<f4")]


def resolve(tx: Tx, herd: Herd, seconds: Records, ids: Ints | None = None) -> Behaviors:
    """Sources' seconds as animals'. An unassigned device's wait; an animal with two collars counts once."""
    animal = herd.subject_of(seconds.source, seconds.time_us)
    rows = np.flatnonzero(animal > 0 if ids is None else np.isin(animal, ids))
    rows = rows[np.lexsort((herd.source_rank[seconds.source[rows]], animal[rows], seconds.time_us[rows]))]
    rows = rows[runs(pair_key(animal[rows], seconds.time_us[rows]))[0]]
    values = seconds.values[rows]
    used = np.unique(values[:, Second.VERSION]).tolist()
    models = {version: versions.get(tx, "behavior", version) for version in used}
    return Behaviors(models, animal[rows], seconds.time_us[rows], values)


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
    moved = herd.assigned.filter(np.isin(herd.assigned["source"], sources))
    named = herd.sources["subject_id"].to_numpy()[moved["source"]] > 0
    changes = [
        *moved.select("source", "end_us").rows(),
        *moved.filter(named).select("source", "start_us").rows(),
    ]
    parts += [
        BEHAVIOR.latest(tx, np.array([source]), at_us) for source, at_us in changes if at_us < FOREVER_US
    ]
    joined = Records(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("source", "time_us", "values"))
    )
    found = resolve(tx, herd, joined, ids)
    by_animal = np.argsort(found.animal_id, kind="stable")
    return found[by_animal[runs(found.animal_id[by_animal])[1] - 1]]
