"""A fall in an animal's water intake or weight, by the day."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import together
from herdline.alerts.look import Bools, Evidence, Look, median, ratio
from herdline.alerts.usual import DAYS, DAYS_MIN, MAD_TO_SD
from herdline.domain.farm import Subject
from herdline.domain.time import Grid
from herdline.features.series import Series

_WATER_DEVIATIONS = 4
_WEIGHT_DAYS = 90
_WEIGHINGS = 9
_SLIPPED = 0.25
"""An animal that has lost more than this was only partly on the scale."""


def evidence(look: Look) -> Iterator[Evidence]:
    daily = look.data.series(Subject.ANIMAL, Grid.DAY)
    today = int(daily.steps.at(look.now_us))
    if daily.has("water_l"):
        yield from _water(look, daily, today)
    if daily.has("weight_kg"):
        yield _weight(look, daily, today)


def _water(look: Look, daily: Series, today: int) -> Iterator[Evidence]:
    litres = daily.get("water_l", look.animals, today - DAYS - 1, today)
    past, last, day = litres[:, :-1], litres[:, -1], look.day(int(daily.steps.start_us(today - 1)))
    usual = np.where((past > 0).sum(axis=1) >= DAYS_MIN, median(past), np.nan)
    spread = np.fmax(MAD_TO_SD * median(np.abs(ratio(past, usual[:, None]) - 1).ravel()), 0.03)
    fall = 1 - ratio(last, usual)
    alone = fall - look.herd_median(fall)[look.barn_of].clip(0)
    needed = look.rules.thresholds("water") / 100
    # Where intake swings from day to day, the threshold alone would raise an alert every day.
    strength = alone / np.maximum(needed, np.minimum(_WATER_DEVIATIONS * spread, 0.8))

    def describe(animal: int) -> tuple[str, str]:
        return "low water intake", (
            f"Water intake was {last[animal]:.1f} L on {day}, "
            f"{fall[animal]:.0%} below the usual {usual[animal]:.1f} L."
        )

    def figures(animals: Bools) -> str:
        return f"{last[animals].mean():.1f} L on {day}, against the usual {usual[animals].mean():.1f} L"

    yield Evidence("water", Subject.ANIMAL, strength, look.hour_us, describe)
    deviations = fall / np.maximum(spread, needed / 2 / together.MOVED)
    yield together.moved(look, "water", deviations, "low water intake", "Water intake is low", figures)


def _weight(look: Look, daily: Series, today: int) -> Evidence:
    """It takes two weighings, since one may be a scale's error or an empty gut."""
    weights = daily.get("weight_kg", look.animals, today - _WEIGHT_DAYS, today + 1)
    weighed = np.argsort(~np.isnan(weights), axis=1, kind="stable")[:, -_WEIGHINGS:]
    latest = np.take_along_axis(weights, weighed, axis=1)
    usual = median(latest[:, :-2])
    loss = 1 - latest[:, -2:].max(axis=1) / usual
    sound = (weighed[:, -1] >= _WEIGHT_DAYS - 1) & (latest[:, -2:].min(axis=1) > (1 - _SLIPPED) * usual)
    strength = np.where(sound, loss / (look.rules.thresholds("weight") / 100), np.nan)

    def describe(animal: int) -> tuple[str, str]:
        day = look.day(int(daily.steps.start_us(today - _WEIGHT_DAYS + weighed[animal, -1])))
        before, last = latest[animal, -2:]
        return "weight loss", (
            f"Weight was {before:.4g} kg, then {last:.4g} kg on {day}: "
            f"{1 - last / usual[animal]:.1%} below the earlier {usual[animal]:.4g} kg."
        )

    return Evidence("weight", Subject.ANIMAL, strength, look.hour_us, describe)
