"""A person's choice of readings: by kind, subject, device and time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.records import Spans
from herdline.domain.time import FOREVER_US, Ints


@dataclass(frozen=True)
class Selection:
    """Whatever is left out does not narrow the choice. The range is half-open, and holds readings by their start."""

    kind: Kind
    subject: Subject | None = None
    subject_id: int = 0
    device: str = ""
    start_us: int = 0
    end_us: int = FOREVER_US

    def spans(self, herd: Herd) -> Spans:
        """Each chosen source's times. A device that changed hands is chosen only while it was the subject's."""
        if self.subject:
            sources = herd.sources_of(self.subject, [self.subject_id])
        else:
            sources = np.concatenate([herd.sources_of(subject) for subject in self.kind.subjects])
        if self.device:
            sources = sources[(herd.sources["device"][sources] == self.device).to_numpy()]
        if not self.subject:
            return Spans.between(sources, self.start_us, self.end_us)
        spans, holder = by_holder(herd, Spans.between(sources, self.start_us, self.end_us))
        return spans[holder == self.subject_id]


def by_holder(herd: Herd, spans: Spans) -> tuple[Spans, Ints]:
    """The spans, cut wherever their source changes hands, and the subject of each piece."""
    periods = herd.periods_of(np.unique(spans.source).astype(np.int64))
    pieces = pl.DataFrame(vars(spans)).cast(pl.Int64).join(periods, "source", suffix="_held")
    pieces = pieces.select(
        "source",
        pl.max_horizontal("start_us", "start_us_held"),
        pl.min_horizontal("end_us", "end_us_held"),
        "subject_id",
    )
    *cut, holder = pieces.filter(pl.col("start_us") < pl.col("end_us")).to_numpy().T
    return Spans(*cut), holder
