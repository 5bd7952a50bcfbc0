"""New samples joined with the seconds before them, from memory where they arrive in order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from herdline.domain.records import SAME_INSTANT_MS, Records, Spans, merge, runs
from herdline.domain.time import MINUTE_US, SECOND_US, Ints
from herdline.features import motion

CONTEXT_US = (motion.CONTEXT_S - 1) * SECOND_US
_NEAR_THE_END_US = 15 * MINUTE_US


@dataclass(frozen=True)
class Seconds:
    """The seconds to score are these `rows` of `summaries`; the others are their context."""

    samples: Records
    summaries: Records
    rows: Ints
    before_us: Ints
    """For each row, its source's newest sample until now if it simply follows that; else -1."""


def whole(spans: Spans) -> Spans:
    return Spans(
        spans.source, spans.start_us // SECOND_US * SECOND_US, -(-spans.end_us // SECOND_US) * SECOND_US
    )


class RecentMotion:
    """Each source's last `CONTEXT_S` seconds. It stands for the log up to `sequence`, and is `reset` from any other."""

    def __init__(self) -> None:
        self.reset(-1, 0)

    def reset(self, sequence: int, stored_until_us: int) -> None:
        self.sequence = sequence
        self._unseen_until_us = stored_until_us
        self._summaries = Records.empty(motion.SUMMARY_WIDTH, np.float32)
        self._tail = Records.empty(3)
        """The samples of each source's newest second, which later samples may complete."""
        self._newest_us = np.zeros(0, np.int64)
        self._seen_from_us = np.zeros(0, np.int64)
        """From when on memory has seen all that history holds of each source."""

    def advance(self, new: Records, read: Callable[[Spans], Records]) -> Seconds:
        """Take in merged samples that history already holds; give every second whose answer they change."""
        self._grow(int(new.source[-1]) + 1)
        exact = Spans.of(new, 2 * CONTEXT_US)
        spans, before_us = whole(exact), self._newest_us.copy()
        follows = exact.start_us // 1000 > before_us[spans.source] // 1000 + SAME_INSTANT_MS
        in_order = follows & (spans.start_us - CONTEXT_US > self._seen_from_us[spans.source])
        late = spans[~in_order]
        continued = np.zeros(len(before_us), bool)
        continued[spans.source[spans.start_us <= before_us[spans.source]]] = True
        tail = self._tail[continued[self._tail.source]]
        parts = [tail[spans.hold(tail)], new]
        if len(late):
            parts.append(read(self._around(late)))
        samples = merge(parts)
        summaries = merge([self._summaries, motion.summarize(samples)])
        changed = Spans(spans.source, spans.start_us, spans.end_us + ~in_order * CONTEXT_US)
        rows = np.flatnonzero(changed.hold(summaries))
        self._remember(samples, summaries)
        before_us[late.source] = -1
        return Seconds(samples, summaries, rows, before_us[summaries.source[rows]])

    def _around(self, late: Spans) -> Spans:
        start_us, end_us = late.start_us - CONTEXT_US, late.end_us + CONTEXT_US
        # Reading on to the end of what is stored lets a source's next samples be taken from memory.
        stored_us = (self._seen_from_us[late.source] // SECOND_US + 1) * SECOND_US
        near = end_us + _NEAR_THE_END_US > stored_us
        np.minimum.at(self._seen_from_us, late.source[near], start_us[near] - 1)
        return Spans(late.source, start_us, np.where(near, np.maximum(end_us, stored_us), end_us))

    def _remember(self, samples: Records, summaries: Records) -> None:
        last = runs(samples.source)[1] - 1
        source = samples.source[last]
        moved = samples.time_us[last] >= self._newest_us[source]
        self._newest_us[source[moved]] = samples.time_us[last][moved]
        second_us = self._newest_us // SECOND_US * SECOND_US
        replaced = np.zeros(len(second_us), bool)
        replaced[source[moved]] = True
        tail = samples[samples.time_us >= second_us[samples.source]]
        self._tail = merge([self._tail[~replaced[self._tail.source]], tail])
        self._summaries = summaries[summaries.time_us >= second_us[summaries.source] - CONTEXT_US]

    def _grow(self, sources: int) -> None:
        if (more := sources - len(self._newest_us)) > 0:
            self._newest_us = np.append(self._newest_us, np.zeros(more, np.int64))
            self._seen_from_us = np.append(self._seen_from_us, np.full(more, self._unseen_until_us))
