"""Rumination, feeding, body temperature and daily rhythm, against each animal's forecast and its herd mates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from herdline.alerts import together
from herdline.alerts.look import HOLDS, Bools, Describe, Evidence, Look, last_known, ratio
from herdline.alerts.usual import AMOUNTS, Hours, Statistic, Usual, window_means
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, Ints
from herdline.features.measures import Floats

_FRESH_HOURS = 3
"""An animal whose last reading is older than this raises nothing, so neither does an import of the past."""
_INTERVAL = 1.28
"""Standard deviations to each end of an 80% interval."""
_MISS_MAX = 3
"""In standard deviations, so that one wild hour cannot pass for a broken rhythm."""
_STRESS_OUTPUTS = (("score", 0), ("level", 0), ("level", 1))
_STRESS_SCORE, _HIGH = 3, 2
_TEMP = "body_temp_c"
_FEVER_TO_URGENT_C = 0.7


@dataclass(frozen=True)
class _Stray:
    """How far a statistic is from each animal's usual, `[animal]`."""

    miss: Floats
    herd: Floats
    """The median `miss` in the animal's barn."""
    spread: Floats

    def alone(self, direction: int) -> Floats:
        """What is left of a move in one direction once its herd mates' is allowed for."""
        return direction * self.miss - (direction * self.herd).clip(0)


class Health:
    def __init__(self, look: Look, usual: Usual, recent: Hours) -> None:
        self._look, self._usual, self._recent = look, usual, recent
        self._until = look.when(look.hour_us)

    def evidence(self) -> Iterator[Evidence]:
        for rule in ("rumination", "feeding"):
            if f"{rule}_min" in self._recent.seen:
                yield from self._too_little(rule, f"{rule}_min")
        if _TEMP in self._recent.seen:
            yield from self._body_temp()
        if names := [name for name in AMOUNTS if name in self._recent.seen]:
            yield from self._stress(names)

    def _too_little(self, rule: str, name: str) -> Iterator[Evidence]:
        """A sharp fall shows in the rule's window, a slow one in twice that, and a whole barn's in half."""
        look, recent, hours = self._look, self._recent, round(self._look.rules.hours(rule))
        windows = (max(hours // 2, 2), hours, 2 * hours)
        strays = [self._stray(name, w, partial(_shortfall, name, w), 0.05) for w in windows]
        deviations = np.stack([stray.alone(-1) / stray.spread for stray in strays[1:]])
        label = "Rumination" if rule == "rumination" else "Feeding time"

        def known(window: int, animals: int | Bools) -> tuple[Floats, Floats]:
            """What was seen and expected, with NaN in the hours that lack either."""
            seen, expected = (layers[name][animals, -window:] for layers in (recent.seen, recent.expected))
            return seen + 0 * expected, expected + 0 * seen

        def describe(animal: int) -> tuple[str, str]:
            which = 1 + int(np.nanargmax(deviations[:, animal]))
            window, stray = windows[which], strays[which]
            seen = known(window, animal)[0]
            count, root = (~np.isnan(seen)).sum(), np.sqrt(np.nanmean(seen)) + stray.alone(-1)[animal]
            low, value, high = (
                count * max(root + side * _INTERVAL * stray.spread[animal], 0) ** 2 for side in (-1, 0, 1)
            )
            return f"low {rule}", (
                f"{label} was {np.nansum(seen):.0f} min in {f'{count} of ' * bool(count < window)}the {window} h "
                f"to {self._until}, against a forecast of {value:.0f} ({low:.0f} to {high:.0f})."
            )

        def figures(animals: Bools) -> str:
            seen, expected = (np.nansum(layer, axis=1).mean() for layer in known(windows[0], animals))
            return (
                f"{seen:.0f} min in the {windows[0]} h to {self._until}, against a forecast of {expected:.0f}"
            )

        strength = np.fmax.reduce(deviations) / look.rules.thresholds(rule)
        yield self._found(rule, name, strength, describe)
        low = self._fresh(name, -strays[0].miss / strays[0].spread)
        yield together.moved(look, rule, low, f"low {rule}", f"{label} is low", figures)

    def _body_temp(self) -> Iterator[Evidence]:
        look, seen, rules = self._look, self._recent.seen[_TEMP], self._look.rules
        hours, threshold = round(rules.hours("body_temp")), rules.thresholds("body_temp")
        stray = self._stray(_TEMP, hours, partial(_warmth, hours), 0.03)
        mean = window_means([seen[:, -hours:]], hours)[0][:, -1]
        # A noisy thermometer needs more, and so does a fall: a drink cools a rumen bolus.
        needed = np.fmax(threshold, 4 * stray.spread)
        strength = np.fmax(stray.alone(1) / needed, stray.alone(-1) / (2 * needed))

        def describe(animal: int) -> tuple[str, str]:
            direction = 1 if stray.miss[animal] > 0 else -1
            value = mean[animal] - direction * stray.alone(direction)[animal]
            room = _INTERVAL * stray.spread[animal]
            return "fever" if direction > 0 else "low body temperature", (
                f"Body temperature averaged {mean[animal]:.1f} °C in the {hours} h to {self._until}, "
                f"against a forecast of {value:.1f} ({value - room:.1f} to {value + room:.1f})."
            )

        def figures(animals: Bools) -> str:
            value = mean[animals].mean()
            return (
                f"{value:.1f} °C in the {hours} h to {self._until}, "
                f"against a forecast of {value - stray.miss[animals].mean():.1f}"
            )

        yield self._found("body_temp", _TEMP, strength, describe)
        high = self._fresh(_TEMP, together.MOVED * stray.miss / needed)
        yield together.moved(
            look, "body_temp", high, "raised body temperature", "Body temperature is high", figures
        )

        limit, span = rules.thresholds("fever"), round(rules.hours("fever"))
        level = window_means([seen[:, -span:]], span)[0][:, -1]

        def describe_fever(animal: int) -> tuple[str, str]:
            return "fever", (
                f"Body temperature averaged {level[animal]:.1f} °C in the {span} h to {self._until}; "
                f"the limit is {limit[animal]:g}."
            )

        over = np.where(np.isnan(strength), 1 + (level - limit) / _FEVER_TO_URGENT_C, 0)
        yield self._found("fever", _TEMP, over, describe_fever)

    def _stress(self, names: list[str]) -> Iterator[Evidence]:
        """The stress family calls some hour high on many an ordinary day, so the rhythm must be far off as well."""
        look, hours = self._look, round(self._look.rules.hours("stress"))
        sizes = {n: self._usual.scale((n, 1), partial(_shortfall, n, 1), 0.1)[1][:, None] for n in names}

        def disorder(some: Hours) -> Floats:
            misses = np.stack([np.abs(_roots(some, name)) / sizes[name] for name in names]).clip(
                max=_MISS_MAX
            )
            return window_means([ratio(np.nansum(misses, axis=0), (~np.isnan(misses)).sum(axis=0))], hours)[0]

        stray = self._stray("stress", hours, disorder, 0.02, sign=False)
        strength = stray.alone(1) / stray.spread / look.rules.thresholds("stress")
        score, high, high_next = _stress_told(look, np.flatnonzero(strength >= 1), hours)
        now = disorder(self._recent)[:, -1] if (strength >= 1).any() else strength

        def describe(animal: int) -> tuple[str, str]:
            times = now[animal] / (now[animal] - stray.miss[animal])
            level = (
                " and is forecast to be high"
                if high_next[animal]
                else " and has been high" * bool(high[animal])
            )
            return "stress", (
                f"Behavior in the {hours} h to {self._until} was {times:.1f} times as far from its daily rhythm "
                f"as usual. Stress scores {score[animal]:.1f}{level}."
            )

        said = (score >= _STRESS_SCORE) | (high + 2 * high_next >= 2)
        strength = np.where(said, strength, np.minimum(strength, HOLDS))
        yield self._found("stress", names[0], strength, describe)

    def _stray(
        self, name: str, hours: int, statistic: Statistic, spread_min: float, sign: bool = True
    ) -> _Stray:
        center, spread = self._usual.scale((name, hours), statistic, spread_min)
        if sign:
            self._usual.signs[name, hours] = statistic
        miss = statistic(self._recent.since(-hours))[:, -1] - center
        return _Stray(miss, self._look.herd_median(miss)[self._look.barn_of], spread)

    def _fresh(self, name: str, values: Floats) -> Floats:
        return np.where(last_known(self._recent.seen[name][:, -_FRESH_HOURS:]) >= 0, values, np.nan)

    def _found(self, rule: str, name: str, strength: Floats, describe: Describe) -> Evidence:
        return Evidence(rule, Subject.ANIMAL, self._fresh(name, strength), self._look.hour_us, describe)


def _roots(hours: Hours, name: str) -> Floats:
    """On the scale of square roots, a quiet hour and a busy one stray by about as much."""
    return np.sqrt(hours.seen[name]) - np.sqrt(hours.expected[name])


def _shortfall(name: str, window: int, hours: Hours) -> Floats:
    seen, expected = window_means([hours.seen[name], hours.expected[name]], window)
    return np.sqrt(seen.clip(0)) - np.sqrt(expected.clip(0))


def _warmth(window: int, hours: Hours) -> Floats:
    return window_means([hours.seen[_TEMP] - hours.expected[_TEMP]], window)[0]


def _stress_told(look: Look, ids: Ints, hours: int) -> tuple[Floats, Ints, Bools]:
    """What the stress family says of these animals, by id: the newest score, the high hours, and if the next is."""
    told = np.full((len(look.animals) if len(ids) else 1, hours, 3), np.nan)
    for answers in (
        look.answers("stress", ids, look.hour_us - hours * HOUR_US, look.hour_us) if len(ids) else ()
    ):
        outputs = [answers.model.manifest.outputs.index(output) for output in _STRESS_OUTPUTS]
        hour = look.hourly.steps.at(answers.origin_us) - (look.hour - hours)
        told[answers.subject_id, hour] = answers.values[:, outputs, 0]
    newest = told[np.arange(len(told)), last_known(told[..., 0])]
    return newest[:, 0], (told[..., 1] == _HIGH).sum(axis=1), newest[:, 2] == _HIGH
