"""An animal that has stopped moving altogether. A tag that has fallen off looks the same, so someone must look."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.arrays import run_length, run_lengths
from herdline.alerts.context import GROUP_MIN, Context
from herdline.alerts.evidence import Bools, Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.alerts.tags import Tags
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import Ints
from herdline.features.usual import MOVEMENT, MOVING

_PAST_THE_HERD = 2
_PATIENCE_MAX_H = 12
_HARDLY = 0.05
"""Of her average hour. The tag of a down animal still counts the odd jolt."""
_SAMPLE = 500


def judge(context: Context) -> Iterator[Evidence]:
    tags = context.tags
    if not any(name in tags.seen for name in MOVEMENT):
        return
    hours = context.choices.hours("down")
    longest_h = context.baseline.keep("longest rest", lambda: _longest_rest_h(context))
    needed_h = max(hours, min(_PAST_THE_HERD * (hours if longest_h is None else longest_h), _PATIENCE_MAX_H))
    # Most animals moved in their last hour, and need no more work.
    still_h, last = np.zeros_like(tags.last), (context.animals, tags.last)
    rows = np.flatnonzero(_still(context, tags, context.animals, last))
    still_h[rows] = run_length(_still(context, tags, rows[:, None], rows), tags.last[rows])

    def describe(animal: int) -> Finding:
        end = tags.end - tags.length + tags.last[animal] + 1
        over = "over " * bool(still_h[animal] > tags.last[animal])
        return Finding(
            "not moving",
            f"The tag measured next to no movement for {over}{still_h[animal]} h, up to "
            f"{context.hour_began(end)}. Check the animal now; if all is well, the tag is off.",
        )

    strength = np.where(still_h >= needed_h, np.minimum(still_h / needed_h, 3), 0)
    for animal in np.flatnonzero((strength > 0) & (still_h < _PATIENCE_MAX_H)).tolist():
        strength[animal] *= not _missed_h(context, animal, still_h[animal]) < hours
    yield Evidence(Subject.ANIMAL, np.where(tags.current, strength, np.nan), describe)


def _still(context: Context, tags: Tags, ids: Ints, cells: Ints | tuple[Ints, Ints]) -> Bools:
    """In these cells of `[animal, hour]`, which are of these animals: whether she hardly moved."""
    measured, moved = np.array(False), np.array(False)
    for name in filter(tags.seen.__contains__, MOVING):
        values = tags.seen[name][cells]
        measured = measured | (~np.isnan(values) & (name in MOVEMENT))
        moved = moved | (values > _HARDLY * np.nan_to_num(context.baseline.usual(name).typical[ids]))
    return measured & ~moved


def _missed_h(context: Context, animal: int, still_h: int) -> float:
    """The movement that she has missed, in her average hours; NaN if she has no usual. A night's rest misses little."""
    tags = context.tags
    clock = tags.clock[tags.last[animal] + 1 - still_h : tags.last[animal] + 1]
    usuals = (context.baseline.usual(name) for name in MOVEMENT if name in tags.seen)
    return float(
        np.fmax.reduce([own.level[animal, clock].sum() / own.typical[animal] for own in usuals]).round(1)
    )


def _longest_rest_h(context: Context) -> float | None:
    """The longest that most of the herd has been still, if enough are known. Some tags count little as moving."""
    past = context.baseline.tags
    heard = (~np.isnan(past.finest_h)).sum(axis=1) >= 24
    rows = np.flatnonzero(heard)[:_SAMPLE]
    longest = run_lengths(_still(context, past, rows[:, None], rows)).max(axis=1)
    return float(np.quantile(longest, 0.75)) if heard.sum() >= GROUP_MIN else None


RULE = Rule(
    "down",
    "Not moving",
    AlertKind.HEALTH,
    "An animal's tag measures next to no movement for `hours`; longer at night, and where her herd rests for long.",
    judge,
    hours=Knob(4, 1, 24),
    needs=Needs(MOVEMENT),
    urgent_at=1,
)
