"""When much of a barn moves together, it is one alert for the barn."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from herdline.alerts.look import GROUP_MIN, HOLDS, Bools, Evidence, Look, ratio
from herdline.alerts.rules import RULES
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.measures import Floats

MOVED = 2.0
"""Standard deviations from its forecast at which an animal counts as having moved with the herd."""
FOLDS = ("outbreak", "outage")
_NAMED = 5


def moved(
    look: Look, rule: str, deviations: Floats, title: str, finding: str, figures: Callable[[Bools], str]
) -> Evidence:
    """Barns in which many animals have strayed one way, though none of them need be far enough for its own alert."""
    strayed, known = deviations >= MOVED, ~np.isnan(deviations)
    count, total = look.count(strayed), look.count(known)
    # The first few animals to report an hour do not speak for the barn.
    enough = (total >= GROUP_MIN) & look.rules.enabled("herd")
    strength = np.where(enough, ratio(count, total) / (look.rules.threshold("herd") / 100), np.nan)

    def describe(barn: int) -> tuple[str, str]:
        average = figures(known & (look.barn_of == barn))
        return (
            f"{title} across the herd",
            f"{finding} in {count[barn]} of {total[barn]} animals: on average {average}.",
        )

    return Evidence(rule, Subject.BARN, strength, look.hour_us, describe, count >= GROUP_MIN, count)


def folded(look: Look, found: Sequence[Evidence], rule: str) -> Iterator[Evidence]:
    """Barns in which so many animals show signs of the rule's kind that one alert stands for theirs."""
    kind = RULES[rule].kind
    own = [e for e in found if e.subject is Subject.ANIMAL and RULES[e.rule].kind is kind]
    if not (own := [evidence for evidence in own if look.rules.enabled(evidence.rule)]):
        return
    strengths = np.stack([evidence.strength for evidence in own])
    worst = np.fmax.reduce(strengths)
    opens = np.any([evidence.opens for evidence in own], axis=0)
    showing = worst >= (HOLDS if kind is AlertKind.HEALTH else 1)
    count, total = look.count(showing), look.count(~np.isnan(worst))
    needed = np.maximum(total * look.rules.threshold(rule) / 100, GROUP_MIN)
    if kind is AlertKind.SENSOR:
        # One receiver serves some dozens of tags, however large the barn.
        needed = np.minimum(needed, np.maximum(4 * GROUP_MIN, total / 50))
    # It lasts until few are left, since each of those then gets an alert of its own.
    few = count < np.maximum(needed / 3, GROUP_MIN)
    strength = np.where(total > 0, np.where(few, 0, np.maximum(count / needed, HOLDS)), np.nan)
    names = look.data.herd.names[Subject.ANIMAL].texts

    def describe(barn: int) -> tuple[str, str]:
        members = np.flatnonzero(showing & (look.barn_of == barn))
        members = members[np.lexsort((-worst[members], ~opens[members]))]
        first = int(members[0])
        title, reason = max((e for e in own if e.opens[first]), key=lambda e: e.strength[first]).describe(
            first
        )
        return f"{title} in many animals", (
            f"{count[barn]} of {total[barn]} animals are affected, among them {', '.join(names[members[:_NAMED]])}. "
            f"{names[first]}: {reason}"
        )

    yield Evidence(rule, Subject.BARN, strength, look.hour_us, describe, look.count(opens) > 0, count)
