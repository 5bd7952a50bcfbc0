"""Pages of subjects, and pages of time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.ids import clean_id
from herdline.domain.names import Names
from herdline.domain.time import FOREVER_US, SECOND_US, Ints
from herdline.history.farm_history import Tx
from herdline.history.readings.tracks import SEGMENT_US, Track
from herdline.wire.times import field_us

SUBJECTS_MAX = 1000
VALUES_MAX = 60_000
"""Named values on a page. They stay within the 4 MB that a gRPC client accepts unless told otherwise."""


def page_size(request: Any, default: int, most: int) -> int:
    return min(request.page_size or default, most)


def token(request: Any) -> int:
    text = request.page_token or "0"
    if not (text.isascii() and text.isdigit() and len(text) <= 16):
        raise InvalidError("page_token must be the next_page_token of an earlier answer")
    return min(int(text), FOREVER_US)


def subject_names(request: Any, what: str) -> list[str]:
    if len(request.subjects) > SUBJECTS_MAX:
        raise LimitError(f"a request may name {SUBJECTS_MAX:,} subjects at most")
    return [clean_id(what, name) for name in request.subjects]


def named_subjects(request: Any, names: Names) -> Ints | None:
    """The subjects that a request names; None for all."""
    return names.find(subject_names(request, names.subject)) if request.subjects else None


def chosen_subjects(request: Any, names: Names) -> Ints:
    named = named_subjects(request, names)
    return names.all() if named is None else named


def subject_id(herd: Herd, subject: Subject, name: str) -> int:
    return int(herd.names[subject].find([clean_id(subject, name)])[0])


def subject_page(request: Any, names: Names, most: int = SUBJECTS_MAX) -> tuple[Ints, str]:
    """The named subjects or a page of all of them, and the next page's token."""
    if (ids := named_subjects(request, names)) is not None:
        return ids, ""
    everyone = names.all()
    rows, next_page_token = row_page(request, len(everyone), most, min(most, SUBJECTS_MAX))
    return everyone[rows], next_page_token


def row_page(request: Any, count: int, default: int = 1000, most: int = 10_000) -> tuple[slice, str]:
    """A page of a list of so many rows, and the next page's token."""
    first = token(request)
    stop = first + page_size(request, default, most)
    return slice(min(first, count), min(stop, count)), str(stop) if stop < count else ""


def asked_range(request: Any) -> tuple[int, int]:
    start_us, end_us = field_us(request, "start", 0), field_us(request, "end", FOREVER_US)
    if end_us < start_us:
        raise InvalidError("end must not be before start")
    return start_us, end_us


def time_range(request: Any) -> tuple[int, int]:
    """What is left of the request's range after its token."""
    start_us, end_us = asked_range(request)
    return min(max(start_us, token(request)), end_us), end_us


def time_token(page_end_us: int, end_us: int) -> str:
    return str(page_end_us) if page_end_us < end_us else ""


def page_end(times_us: Ints, size: int, end_us: int) -> int:
    """Where a page ends, given the first `size + 1` times. Rows of one time stay together."""
    return end_us if len(times_us) <= size else int(times_us[size - 1]) + 1


def recorded(tx: Tx, track: Track, sources: Ints) -> Ints:
    """Those of the sources that have any record. On most farms few animals wear a collar."""
    parts = np.array_split(sources, len(sources) // 1000 + 1)
    return np.concatenate([track.latest(tx, part).source for part in parts]).astype(np.int64)


def track_pages(
    tx: Tx, track: Track, sources: Ints, start_us: int, end_us: int, size: int
) -> Iterator[tuple[int, int]]:
    """Ranges that each hold about `size` seconds of these sources at most. The last one ends at `end_us`."""
    if (end_us - start_us) * len(sources) <= size * SECOND_US:
        yield start_us, end_us
        return
    found = track.stretches(tx, sources, start_us, end_us)
    # How many sources are heard in each ten minutes sets how much of it fits on a page.
    buckets, heard = np.unique(found.start_us // SEGMENT_US * SEGMENT_US, return_counts=True)
    first_us, room_us = start_us, size * SECOND_US
    for bucket_us, count in zip(buckets.tolist(), heard.tolist(), strict=True):
        at_us, stop_us = max(bucket_us, start_us), min(bucket_us + SEGMENT_US, end_us)
        while (stop_us - at_us) * count > room_us:
            at_us += max(room_us // count // SECOND_US, 1) * SECOND_US
            if at_us >= end_us:
                break
            yield first_us, at_us
            first_us, room_us = at_us, size * SECOND_US
        room_us -= max(stop_us - at_us, 0) * count
    yield first_us, end_us
