"""When much of a barn moves together, it is one alert for the barn."""

from collections.abc import Callable, Iterator

import numpy as np

from herdline.alerts.arrays import ratio
from herdline.alerts.context import GROUP_MIN, Context
from herdline.alerts.evidence import HOLDS, Bools, Evidence, Finding
from herdline.alerts.rule import ANIMALS, all_rules
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.measures import Floats

MOVED = 2.0
"""Standard deviations from its usual at which an animal counts as having moved with the herd."""
_NAMED = 5
_FULL_CASES_MIN = 3


def moved(
    context: Context, deviations: Floats, title: str, finding: str, average_of: Callable[[Bools], str]
) -> Evidence:
    """Barns in which many animals have strayed one way, though none of them need be far enough for its own alert."""
    known = ~np.isnan(deviations) & ~context.unsettled
    count, total = context.count(known & (deviations >= MOVED)), context.count(known)
    # The first few animals to report an hour do not speak for the barn.
    strength = np.where(
        total >= GROUP_MIN, ratio(count, total) / context.barn_thresholds("herd") * 100, np.nan
    )

    def describe(barn: int) -> Finding:
        average = average_of(known & (context.barn_of == barn))
        reason = f"{finding} in {count[barn]} of {total[barn]} animals: on average {average}."
        return Finding(f"{title} across the herd", reason)

    off = ~context.choices.enabled("herd", context.barns)
    return Evidence(Subject.BARN, strength, describe, count >= GROUP_MIN, off, count)


def folded(context: Context, name: str) -> Iterator[Evidence]:
    """Barns in which so many animals show signs of the rule's kind that one alert stands for theirs."""
    kind = all_rules()[name].kind
    rules = [r.name for r in all_rules().values() if r.kind is kind and r.job == ANIMALS and not r.folds]
    if not (own := [found for rule in rules if (found := context.evidence(rule).get(Subject.ANIMAL))]):
        return
    worst = np.fmax.reduce([evidence.strength for evidence in own])
    opens = np.any([evidence.opens for evidence in own], axis=0)
    showing = worst >= 1
    if kind is AlertKind.HEALTH:
        # Milder cases count where others have the same sign in full. With many rules, some sign is always near.
        for evidence in own:
            spreading = context.count(evidence.strength >= 1) >= _FULL_CASES_MIN
            showing |= (evidence.strength >= HOLDS) & spreading[context.barn_of]
    count, total = context.count(showing), context.count(~np.isnan(worst))
    needed = np.maximum(total * context.barn_thresholds(name) / 100, GROUP_MIN)
    if kind is AlertKind.SENSOR:
        # One receiver serves some dozens of tags, however large the barn.
        needed = np.minimum(needed, np.maximum(4 * GROUP_MIN, total / 50))
    # It lasts until few are left, since each of those then gets an alert of its own.
    few = count < np.maximum(needed / 3, GROUP_MIN)
    strength = np.where(total > 0, np.where(few, 0, np.maximum(count / needed, HOLDS)), np.nan)
    names = context.data.herd.names[Subject.ANIMAL].texts

    def describe(barn: int) -> Finding:
        members = np.flatnonzero(showing & (context.barn_of == barn))
        members = members[np.lexsort((-worst[members], ~opens[members]))]
        first = int(members[0])
        found = max(own, key=lambda e: (e.opens[first], np.nan_to_num(e.strength[first]))).describe(first)
        return Finding(
            f"{found.title} in many animals",
            f"{count[barn]} of {total[barn]} animals are affected, among them {', '.join(names[members[:_NAMED]])}. "
            f"{names[first]}: {found.reason}",
        )

    # Tags whose readings ended in a file of the past count as silent, but one low battery must not open an outage.
    may_open = context.count(opens) >= (GROUP_MIN if kind is AlertKind.SENSOR else 1)
    yield Evidence(Subject.BARN, strength, describe, may_open, animals=count)
