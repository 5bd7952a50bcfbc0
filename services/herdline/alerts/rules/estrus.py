"""A heat. For about half a day she walks two to four times as much, ruminates less, and mounts or is mounted."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.arrays import run_lengths, strongest
from herdline.alerts.context import Context
from herdline.alerts.deviation import Deviation, deviation
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.mounting import recent_bouts
from herdline.alerts.rule import ANIMALS, Knob, Needs, Rule, deviations
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.species import SPECIES
from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.life import Stage
from herdline.features.life_stage import SAME_HEAT_US
from herdline.features.measures import Floats
from herdline.features.usual import MOVEMENT

_AFTER_BIRTH_US = 14 * DAY_US
"""She is restless in these days, and has not begun to cycle."""
_RUMINATION_SHARE = 0.25
"""The most that a fall in rumination adds towards the threshold. Alone it is a sign of illness."""
_BOUTS_FOR_A_HEAT = 3
_ON_CYCLE, _OFF_CYCLE = 0.8, 1.2
"""What the threshold is multiplied by when a heat is due, and when she is pregnant or the last was too recent."""
_CYCLE_SLACK_US = 3 * DAY_US
_ONSET_HOURS, _ONSET_RISE, _LULL_HOURS = 30, 1.5, 4
_BEST_HOURS = {"cattle": (6, 18)}
_BEST_HOURS_OTHERWISE = (12, 24)
"""After the onset."""


def judge(context: Context) -> Iterator[Evidence]:
    hours, seen, life = context.choices.hours("estrus"), context.tags.seen, context.life
    names = [name for name in MOVEMENT if name in seen] or ["intense_min"] * ("intense_min" in seen)
    activity = [deviation(context, name, hours, Scale.LOG) for name in names]
    rumination = deviation(context, "rumination_min", 12, Scale.ROOT) if "rumination_min" in seen else None
    bouts, first_bout_us = _bouts(context, hours)
    if not activity and not bouts.any():
        return
    last_us = _last_heat_us(context)
    needed = context.thresholds("estrus") * _cycle_factor(context, last_us)
    active = np.fmax.reduce([bouts * np.nan, *(one.rise for one in activity)]) / needed
    quiet = np.nan_to_num(rumination.fall / needed if rumination else 0 * needed).clip(0, 1)
    strength = (
        np.where(bouts > 0, np.fmax(active, 0), active)
        + bouts / _BOUTS_FOR_A_HEAT
        + _RUMINATION_SHARE * quiet
    )

    def describe(animal: int) -> Finding:
        reasons, onset_us, doubt_h = [], int(first_bout_us[animal]), 0
        if active[animal] > 0.3 or not bouts[animal]:
            most = activity[strongest((one.rise for one in activity), animal)]
            reasons.append(most.sentence(animal))
            onset_us, doubt_h = _onset(most, animal)
        if rumination and quiet[animal] > 0.3:
            reasons.append(rumination.sentence(animal))
        if count := bouts[animal]:
            reasons.append(
                f"The collar showed {count} bout{'s' * bool(count > 1)} of mounting in {hours:g} h."
            )
        if last_us[animal]:
            reasons.append(f"Her last heat was {(onset_us - last_us[animal]) / DAY_US:.0f} days before.")
        began = f"on {context.day(onset_us)}" if doubt_h > 12 else f"at about {context.when(onset_us)}"
        if life.pregnant[animal] or life.dry[animal]:
            state = "pregnant" if life.pregnant[animal] else "dry"
            reasons.append(
                f"It began {began}. She is recorded as {state}: have a pregnancy check done first."
            )
            return Finding("heat in a pregnant animal", " ".join(reasons), onset_us)
        first_h, last_h = _BEST_HOURS.get(
            SPECIES[context.choices.species[animal]].name, _BEST_HOURS_OTHERWISE
        )
        best_us = onset_us + first_h * HOUR_US, onset_us + (last_h + doubt_h) * HOUR_US
        reasons.append(f"It began {began}; inseminate from {' to '.join(map(context.when, best_us))}.")
        if best_us[1] <= context.read_until_us(ANIMALS):
            reasons.append("That time has passed, so inseminate at once if she still stands to be mounted.")
        return Finding("in heat", " ".join(reasons), onset_us, best_us)

    served = (life.inseminated_us > context.now_us - SAME_HEAT_US) & ~context.is_dated_today(
        life.inseminated_us
    )
    no_heat = context.is_at(Stage.MALE, Stage.YOUNG, Stage.DUE) | (
        life.calved_us > context.now_us - _AFTER_BIRTH_US
    )
    yield Evidence(Subject.ANIMAL, strength, describe, ended=no_heat | served)


def _bouts(context: Context, hours: float) -> tuple[Ints, Ints]:
    """`[animal]`: how many bouts of mounting she has had, and when the first began."""
    count, first_us = np.zeros_like(context.animals), np.full(len(context.animals), context.now_us)
    if (found := recent_bouts(context, hours)) is not None:
        np.add.at(count, found["animal_id"].to_numpy(), 1)
        np.minimum.at(first_us, found["animal_id"].to_numpy(), found["start_us"].to_numpy())
    return count, first_us


def _last_heat_us(context: Context) -> Ints:
    """`[animal]`: the last heat before this one, logged or alerted, since she gave birth; else 0."""
    before_us = context.now_us - 2 * DAY_US
    last_us = np.where(context.life.heat_us < before_us, context.life.heat_us, 0)
    for alert in context.record.recent(AlertKind.ESTRUS):
        if (onset_us := alert.signs[0].onset_us) < before_us:
            last_us[alert.animal_id] = max(last_us[alert.animal_id], onset_us)
    return np.where(last_us > context.life.calved_us, last_us, 0)


def _cycle_factor(context: Context, last_us: Ints) -> Floats:
    early_us = context.days_us("cycle_days") - (context.now_us - last_us)
    cases = [context.life.pregnant, np.abs(early_us) <= _CYCLE_SLACK_US, early_us > 0]
    return np.select(cases, [_OFF_CYCLE, _ON_CYCLE, _OFF_CYCLE], 1)


def _onset(activity: Deviation, animal: int) -> tuple[int, int]:
    """The start of the hours that, up to her newest, are furthest above her usual; and how much later it may be."""
    context, name = activity.context, activity.question.name
    step = np.arange(activity.window.end[animal] - _ONSET_HOURS, activity.window.end[animal])
    column = step - (context.tags.end - context.tags.length)
    expected = context.baseline.usual(name).level[animal, context.tags.clock[column]]
    excess = np.nan_to_num(context.tags.seen[name][animal, column] - _ONSET_RISE * expected)
    backwards = excess[::-1]
    # A lull parts this rise from an earlier one.
    lull = (run_lengths(backwards[None] <= 0)[0] >= _LULL_HOURS) & (backwards.cumsum() > 0)
    first = len(step) - 1 - int(backwards[: lull.argmax() or None].cumsum().argmax())
    period_h = np.fmax(context.tags.period_h[name][animal, column[first]], 1)
    return int(context.hours.start_us(step[first])), round(float(period_h)) - 1


RULE = Rule(
    "estrus",
    "In heat",
    AlertKind.ESTRUS,
    "Activity over `hours` is `threshold` above the animal's usual. It takes less when a heat is due, "
    "when rumination falls, and for each bout of mounting.",
    judge,
    deviations(3.5),
    Knob(10, 4, 24),
    Needs((*MOVEMENT, "intense_min")),
)
