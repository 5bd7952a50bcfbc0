"""What every correction of the herd shares: its preview, its record, and the note of which readings move."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.herd_differences import differences
from herdline.domain.ids import clean_id
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reading_rows
from herdline.pipeline.corrections.herd_edits import editing
from herdline.service.core import Call
from herdline.service.corrections.removal import correcting, counted
from herdline.v1.corrections_pb2 import CorrectionResult


class _PreviewOverError(Exception):
    """Rolls a preview's transaction back."""


@contextmanager
def correcting_herd(call: Call, request: Any) -> Iterator[tuple[Tx, CorrectionResult]]:
    """A preview makes the same edit and rolls it back, so it meets the same checks and tells the same result."""
    if not request.validate_only:
        with correcting(call, request.farm, False) as (tx, result), editing(tx, call.service.pipeline.around):
            before = herds.load(tx)
            yield tx, result
            result.notes.extend(_moved(tx, before))
        return
    farm, result = call.farm(request.farm), CorrectionResult()
    with suppress(_PreviewOverError), farm.write() as tx:
        before = herds.load(tx)
        try:
            yield tx, result
            result.notes.extend(_moved(tx, before))
        finally:
            farm.herd = before
        raise _PreviewOverError


def find(tx: Tx, subject: Subject, text: str) -> tuple[int, str]:
    """The id and the name of an animal or barn."""
    names = herds.load(tx).names[subject]
    number = int(names.find([clean_id("name", text) if text in names.ids else clean_id(subject, text)])[0])
    return number, names.texts[number]


def _moved(tx: Tx, before: Herd) -> list[str]:
    after, counts = herds.load(tx), Counter[tuple[str, str]]()
    for move in differences(before, after).moves.iter_rows(named=True):
        subject, source = Subject(move["subject"]), move["source"]
        # A deleted source's readings are gone, or in a preview are about to go.
        if before.sources["subject_id"][source] and not after.sources["subject_id"][source]:
            continue
        old, new = (h.names[subject].texts[max(move[at], 0)] for h, at in ((before, "old"), (after, "new")))
        if old == new:  # The number has gone back to its earlier bearer.
            new = before.names[subject].texts[max(move["new"], 0)]
        for kind in kinds.STORED.values():
            if subject in kind.subjects and kind not in (kinds.ACCELERATION, kinds.ANIMALS):
                found = reading_rows.extents(tx, kind, np.array([source]), move["start_us"], move["end_us"])
                counts[old or "nobody", new or "nobody"] += int(found["count"].sum())
    return [f"from {old} to {new}: {counted(n, 'reading')}" for (old, new), n in counts.items() if n]
