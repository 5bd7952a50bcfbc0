"""Stored readings under the names that they now belong to."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd, Intervals
from herdline.domain.kinds import Kind
from herdline.domain.readings import schema
from herdline.domain.records import Spans
from herdline.domain.time import DAY_US, FOREVER_US, Ints
from herdline.features.life_stage import derive
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, lives
from herdline.history.readings import reading_rows, twin_sources
from herdline.history.readings.tracks import ACCELERATION
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import ingest_pb2 as pb
from herdline.v1.tables_pb2 import ReadingsTableRequest
from herdline.wire import encode

Chosen = dict[Subject, Ints | None]
"""Whose readings: some subjects of each type, or None for all of that type, unassigned devices included."""


@handles("Readings.ListReadings")
def list_readings(call: Call, request: pb.ListReadingsRequest) -> pb.ListReadingsResponse:
    farm, kind = call.farm(request.farm), kinds.kind_named(request.kind)
    response, size = pb.ListReadingsResponse(), paging.page_size(request, 1000, 5000)
    with farm.read() as tx:
        herd = herds.load(tx)
        if kind is kinds.ANIMALS:
            ids, response.next_page_token = paging.subject_page(request, herd.names[Subject.ANIMAL])
            encode.add_readings(response.batch, kind, animals(tx, ids))
            return response
        chosen, (start_us, end_us) = _chosen(request, kind, herd), paging.time_range(request)
        sources = _sources(herd, chosen)
        # A stretch may hold no sample after all, or only what a device read while another wore it.
        for first_us, stop_us in _pages(tx, kind, sources, start_us, end_us, size):
            if len(table := named(tx, kind, chosen, sources, first_us, stop_us)):
                break
    encode.add_readings(response.batch, kind, table.sort("time_us", maintain_order=True))
    response.next_page_token = paging.time_token(stop_us, end_us)
    return response


def asked_for(tx: Tx, kind: Kind, request: ReadingsTableRequest, rows: int) -> Iterator[pl.DataFrame]:
    """The readings of a request's subjects and times, oldest first, in one or more parts of about so many rows."""
    herd = herds.load(tx)
    if kind is kinds.ANIMALS:
        yield animals(tx, paging.chosen_subjects(request, herd.names[Subject.ANIMAL]))
        return
    chosen = _chosen(request, kind, herd)
    sources, size = _sources(herd, chosen), rows // 30 if kind is kinds.ACCELERATION else rows
    for page in _pages(tx, kind, sources, *paging.asked_range(request), size):
        yield named(tx, kind, chosen, sources, *page).sort("time_us", maintain_order=True)


def _pages(
    tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int, size: int
) -> Iterator[tuple[int, int]]:
    if kind is kinds.ACCELERATION:
        yield from paging.track_pages(tx, ACCELERATION, sources, start_us, end_us, size)
        return
    while True:
        stop_us = paging.page_end(
            reading_rows.first_times(tx, kind, sources, start_us, end_us, size + 1), size, end_us
        )
        yield start_us, stop_us
        if (start_us := stop_us) >= end_us:
            return


def _chosen(request: pb.ListReadingsRequest | ReadingsTableRequest, kind: Kind, herd: Herd) -> Chosen:
    if len(kind.subjects) == 1 or not request.subjects:
        return {subject: paging.named_subjects(request, herd.names[subject]) for subject in kind.subjects}
    given = paging.subject_names(request, "subject")
    barns = [name for name in given if name in herd.names[Subject.BARN].ids]
    rest = [name for name in given if name not in barns or name in herd.names[Subject.ANIMAL].ids]
    return {
        Subject.BARN: herd.names[Subject.BARN].find(barns),
        Subject.ANIMAL: herd.names[Subject.ANIMAL].find(rest),
    }


def _sources(herd: Herd, chosen: Chosen) -> Ints:
    return np.concatenate([herd.sources_of(subject, ids) for subject, ids in chosen.items()])


def every(tx: Tx, kind: Kind, rows: int = 250_000) -> Iterator[tuple[pl.DataFrame, float]]:
    """A kind's readings in one or more parts of about so many rows, each with the share done."""
    herd = herds.load(tx)
    if kind is kinds.ANIMALS:
        yield animals(tx, herd.names[Subject.ANIMAL].all()), 1
        return
    chosen: Chosen = dict.fromkeys(kind.subjects)
    sources = _sources(herd, chosen)
    if kind is kinds.ACCELERATION:
        pages = paging.track_pages
        parts = [
            (s, *page)
            for s in paging.recorded(tx, ACCELERATION, sources)[:, None]
            for page in pages(tx, ACCELERATION, s, 0, FOREVER_US, rows // 30)
        ]
    else:
        counts = reading_rows.extents(tx, kind, sources, 0, FOREVER_US).sort("source_id")
        small, large = counts.filter(pl.col("count") <= rows), counts.filter(pl.col("count") > rows)
        groups = small.group_by(pl.col("count").cum_sum() // rows, maintain_order=True)
        parts = [(group["source_id"].to_numpy(), 0, FOREVER_US) for _, group in groups]
        for source in large["source_id"].to_numpy()[:, None]:
            parts += [(source, *page) for page in _pages(tx, kind, source, 0, FOREVER_US, rows)]
    for done, part in enumerate(parts or [(sources[:0], 0, 0)], 1):
        yield named(tx, kind, chosen, *part), done / max(len(parts), 1)


def named(tx: Tx, kind: Kind, chosen: Chosen, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    """A table with the columns of `domain.readings.schema` but `row`, sorted by source and time."""
    herd = herds.load(tx)
    if kind is kinds.ACCELERATION:
        table = _samples(tx, herd, sources, start_us, end_us)
    else:
        table = twin_sources.table(tx, kind, sources, start_us, end_us)
    source = table["source_id"].to_numpy()
    ids, of = herd.subject_of(source, table["time_us"].to_numpy()), herd.sources[source]
    wanted = np.zeros(len(table), bool)
    for subject, some in chosen.items():
        own = (of["subject"] == subject.value).to_numpy()
        wanted |= own if some is None else own & np.isin(ids, some)
        names = pl.Series(herd.names[subject].texts, dtype=pl.String).replace("", None)
        table = table.with_columns(names[np.where(own, ids.clip(0), 0)].alias(subject.value))
    return table.with_columns(of["device"].replace("", None)).filter(wanted).select(list(schema(kind))[1:])


def _samples(tx: Tx, herd: Herd, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    samples = ACCELERATION.read(tx, Spans.between(sources, start_us, end_us))
    first_us, last_us = int(samples.time_us.min(initial=end_us)), int(samples.time_us.max(initial=0))
    labelling = np.union1d(sources, twin_sources.of(herd, sources))
    labels = twin_sources.table(tx, kinds.LABELS, labelling, first_us - DAY_US, last_us + 1)
    source, from_us, until_us = labels.select("source_id", "time_us", "end_us").to_numpy().T
    both = np.append(source, samples.source).astype(np.int64), np.append(from_us, samples.time_us)
    _, whose = np.unique(twin_sources.as_one(herd, *both), return_inverse=True)
    row = Intervals(whose[: len(labels)], from_us, until_us).row_at(whose[len(labels) :], samples.time_us)
    axes = dict(zip(kinds.ACCELERATION.number_names, samples.values.T / 1000, strict=True))
    behavior = labels["behavior"].extend_constant(None, 1)[row]
    return pl.DataFrame(
        {"source_id": samples.source, "time_us": samples.time_us, **axes, "behavior": behavior}
    )


def animals(tx: Tx, ids: Ints) -> pl.DataFrame:
    """A row for each stay of these animals, or one for an animal with none."""
    herd = herds.load(tx)
    names = {subject: pl.Series(names.texts, dtype=pl.String) for subject, names in herd.names.items()}
    records = herd.animals[ids].with_columns(animal_id=ids, animal=names[Subject.ANIMAL][ids])
    if records["parity"].count():
        # An import takes a parity to count every birth so far, so the births since it was entered are added.
        present = pl.Series(derive(lives.of_animals(tx, ids), ids, tx.now_us).parity)
        records = records.with_columns(parity=pl.when(pl.col("parity").is_not_null()).then(present))
    stays = herd.stay_rows.with_columns(
        barn=names[Subject.BARN].gather(herd.stay_rows["barn_id"]),
        time_us=pl.col("start_us").replace(0, None),
    )
    table = records.join(stays, on="animal_id", how="left").sort("animal_id", "start_us")
    return table.select(name for name in schema(kinds.ANIMALS) if name not in ("row", "device"))
