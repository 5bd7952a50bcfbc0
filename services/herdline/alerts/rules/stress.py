"""A broken daily rhythm. The stress family calls some hour high on many an ordinary day, so it is not enough alone."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import causes
from herdline.alerts.arrays import at, last_known, ratio
from herdline.alerts.context import Context
from herdline.alerts.evidence import HOLDS, Bools, Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule, deviations
from herdline.alerts.totals import Totals
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.kinds import MINUTES
from herdline.domain.time import HOUR_US, Ints
from herdline.features import usual
from herdline.features.measures import Floats

_RHYTHMIC = (*MINUTES, "steps", "activity_index", "lying_min")
_MISS_MAX = 3
"""In standard deviations, so that one wild hour cannot pass for a broken rhythm."""
_HOURLY_ROOT_CV_MIN, _ORDINARY_MIN, _SPREAD_MIN = 0.05, 0.5, 0.1
"""No herd is more regular than this, whatever ten days may show."""
_OUTPUTS = (("score", 0), ("level", 0), ("level", 1))
_SCORE_MIN, _HIGH = 3, 2
_SCALE = f", where 0 is the animal's usual and {_SCORE_MIN} or more is unusual"


def judge(context: Context) -> Iterator[Evidence]:
    tags, hours = context.tags, round(context.choices.hours("stress"))
    if not (names := [name for name in _RHYTHMIC if name in tags.seen]):
        return
    sizes, ordinary, spread = context.baseline.keep(("disorder", hours), lambda: _past(context, names, hours))
    clock = tags.clock[-hours:]
    misses = [_miss(tags.seen[n][:, -hours:], context.baseline.usual(n).level[:, clock]) for n in names]
    now = _disorder(misses, sizes, hours, np.array([hours - 1]))[:, 0]
    # A usual from coarser readings than today's has no rhythm to be broken.
    usuals = [context.baseline.usual(name) for name in names]
    finest_h = np.fmin.reduce([own.period_h + 0 * own.typical for own in usuals])
    comparable = np.ceil(at(tags.finest_h, tags.last)) >= finest_h
    miss = np.where(tags.current & comparable, now - ordinary, np.nan)
    strength = (miss - context.mates_median(miss).clip(0)) / spread / context.thresholds("stress")
    strength = causes.unless(causes.in_heat_or_calving(context), strength)
    score, high, high_next = _family_says(context, np.flatnonzero(strength >= 1), hours)

    def describe(animal: int) -> Finding:
        said = "is forecast to be high" if high_next[animal] else "has been high"
        said = f"scores {score[animal]:.1f}{_SCALE}" if score[animal] >= _SCORE_MIN else said
        return Finding(
            "stress",
            f"Behavior in the {hours} h to {context.hour_began(context.hour)} was "
            f"{now[animal] / ordinary[animal]:.1f} times as far from its daily rhythm as usual. "
            f"Stress {said}.",
        )

    agrees = (score >= _SCORE_MIN) | (high + 2 * high_next >= 2)
    strength = np.where(agrees, strength, np.minimum(strength, HOLDS))
    yield Evidence(Subject.ANIMAL, strength, describe, ended=causes.giving_birth(context))


def _miss(seen: Floats, expected: Floats) -> Floats:
    return np.sqrt(seen) - np.sqrt(expected)


def _past(context: Context, names: list[str], hours: int) -> tuple[list[Floats], Floats, Floats]:
    """`[animal]`: how far each variable strays in one hour, her ordinary disorder, and how that varies."""
    pasts = [context.baseline.past(name) for name in names]
    misses = [_miss(past.seen, past.expected) for past in pasts]
    least = (_HOURLY_ROOT_CV_MIN * float(np.sqrt(usual.median(past.usual.typical))) for past in pasts)
    sizes: list[np.ndarray] = [
        usual.spread(*pair).astype(np.float32)[:, None] for pair in zip(misses, least, strict=True)
    ]
    disorder = _disorder(misses, sizes, hours, np.arange(0, misses[0].shape[1], 3))
    return sizes, np.maximum(usual.median(disorder), _ORDINARY_MIN), usual.spread(disorder, _SPREAD_MIN)


def _disorder(misses: list[Floats], sizes: list[Floats], hours: int, ends: Ints) -> Floats:
    """`[animal, end]`: the mean size of her misses, either way, over the hours up to each end."""
    total, count = np.zeros(misses[0].shape, np.float32), np.zeros(misses[0].shape, np.float32)
    for miss, size in zip(misses, sizes, strict=True):
        total += np.fmax(np.minimum(np.abs(miss) / size, _MISS_MAX), 0)
        count += ~np.isnan(miss)
    return Totals([ratio(total, count)]).trailing_means(np.array([hours]), ends)[0]


def _family_says(context: Context, ids: Ints, hours: int) -> tuple[Floats, Ints, Bools]:
    """Of these animals, by id: the newest score, the count of high hours, and whether the next is high."""
    told = np.full((len(context.animals) if len(ids) else 1, hours, 3), np.nan)
    end_us = int(context.hours.start_us(context.hour))
    for answers in (
        context.record.answers("stress", ids, end_us - hours * HOUR_US, end_us) if len(ids) else ()
    ):
        outputs = [answers.model.manifest.outputs.index(output) for output in _OUTPUTS]
        hour = context.hours.at(answers.origin_us) - (context.hour - hours)
        told[answers.subject_id, hour] = answers.values[:, outputs, 0]
    newest = at(told, last_known(told[..., 0]))
    return newest[:, 0], (told[..., 1] == _HIGH).sum(axis=1), newest[:, 2] == _HIGH


RULE = Rule(
    "stress",
    "Stress",
    AlertKind.HEALTH,
    "Stress has been high or is forecast to be, and behavior over `hours` is `threshold` off its daily rhythm.",
    judge,
    deviations(5),
    Knob(12, 3, 24),
    Needs(_RHYTHMIC),
    mild=True,
)
