"""Whom an edit of the herd affects, found by comparing the herd before and after it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import Ints


@dataclass(frozen=True)
class Differences:
    moves: pl.DataFrame
    """subject, source, start_us, end_us, old, new: the periods in which a source has another owner."""
    renamed: dict[Subject, Ints]
    """Those that were deleted, too."""
    records: Ints
    """The animals whose traits or stays differ."""

    def owners(self, subject: Subject) -> Ints:
        """All who may have gained or lost readings."""
        ids = np.unique(self.moves.filter(subject=subject.value).select("old", "new").to_numpy())
        return ids[ids > 0].astype(np.int64)

    def everyone(self, subject: Subject) -> Ints:
        ids = np.union1d(self.owners(subject), self.renamed[subject])
        return np.union1d(ids, self.records) if subject is Subject.ANIMAL else ids


def differences(before: Herd, after: Herd) -> Differences:
    """Sources that are new are left out: it is their readings that make work due."""
    renamed = {
        subject: np.flatnonzero(names.texts != after.names[subject].texts[: len(names)])
        for subject, names in before.names.items()
    }
    records = np.union1d(
        _differing(before.stay_rows, after.stay_rows)["animal_id"],
        _changed_rows(before.animals, after.animals),
    )
    # A new animal that has no readings yet is nothing to anyone.
    records = records[(records < len(before.animals)) | np.isin(records, after.sources["subject_id"])]
    return Differences(_moves(before, after), renamed, records.astype(np.int64))


def _moves(before: Herd, after: Herd) -> pl.DataFrame:
    sources = np.union1d(
        _changed_rows(before.sources, after.sources), _differing(before.assigned, after.assigned)["source"]
    ).astype(np.int64)
    sources = sources[sources < len(before.sources)]
    periods = pl.concat([before.periods_of(sources), after.periods_of(sources)]).sort("end_us")
    # Each of the two cuts all time into periods, so a piece ends where the next one of either begins.
    pieces = periods.unique(["source", "start_us"], keep="first").sort("source", "start_us")
    pieces = pieces.select(
        "source",
        "start_us",
        pl.coalesce(pl.col("start_us").shift(-1).over("source"), "end_us").alias("end_us"),
    )
    source, start_us = pieces["source"].to_numpy(), pieces["start_us"].to_numpy()
    return pieces.with_columns(
        subject=after.sources["subject"][source],
        old=before.subject_of(source, start_us),
        new=after.subject_of(source, start_us),
    ).filter(pl.col("old") != pl.col("new"))


def _differing(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """The rows that only one of the two has."""
    if ours is theirs:
        return ours.clear()
    both = pl.concat([ours, theirs])
    return both.filter(both.hash_rows().is_unique())


def _changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> Ints:
    """Of a table to which rows are only added, the places of the old rows that differ."""
    if before is after:
        return np.empty(0, np.int64)
    return np.flatnonzero(before.hash_rows() != after.head(len(before)).hash_rows())
