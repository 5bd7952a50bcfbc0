"""What each animal usually does at each hour of the clock, and how far it usually strays from that.

This is the forecast that alerts judge by. It rests on days that ended before yesterday, so it does not follow an
animal into an illness as a forecast from its last hours would.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from herdline.alerts.look import Bools, Look, last_known, median, ratio, repeats
from herdline.domain.kinds import MINUTES
from herdline.domain.time import Grid, Ints, Steps
from herdline.features.measures import Floats
from herdline.features.series import Series

DAYS = 10
DAYS_MIN = 4
AMOUNTS = (*MINUTES, "steps")
_TAG = (*AMOUNTS, "body_temp_c")
_NEVER_ALL_ZERO = ("resting_min", "active_min", "rumination_min", "steps")
_TYPICAL_SHARE = 0.7
_KNOWN_SHARE = 0.65
MAD_TO_SD = 1.4826
_RECENT_HOURS = 50
_FAR = 3.5
"""In standard deviations. No default rule opens an animal's own alert with less."""


@dataclass(frozen=True)
class Hours:
    """Tags' readings, and what was expected of them. Arrays are `[animal, hour]`."""

    heard: Floats
    """1 where the tag gave any value, else NaN."""
    repeated: Bools
    seen: dict[str, Floats]
    """Without the hours of a tag that may be stuck, which would look like a sick animal."""
    expected: dict[str, Floats]

    def since(self, hour: int) -> "Hours":
        seen, expected = (
            {n: v[:, hour:] for n, v in layers.items()} for layers in (self.seen, self.expected)
        )
        return Hours(self.heard[:, hour:], self.repeated[:, hour:], seen, expected)


Statistic = Callable[[Hours], Floats]
"""`[animal, hour]`: a figure for the window that ends at each hour."""


class Usual:
    """It holds for one local day, and for the rules as they were."""

    def __init__(self, look: Look) -> None:
        self._names = [name for name in _TAG if look.hourly.has(name)]
        steps, days = look.hourly.steps, Steps(Grid.DAY, look.data.farm.timezone)
        today = int(days.at(look.now_us))
        start_us, self.end_us, self.until_us = days.start_us(
            [today - DAYS - 1, today - 1, today + 1]
        ).tolist()
        start, end = steps.at([start_us, self.end_us]).tolist()
        step = np.arange(start, end)
        day, clock = days.at(steps.start_us(step)) - (today - DAYS - 1), steps.clock_hour(step).astype(int)
        self.choices = look.rules.choices
        self._past = self._read(look.hourly, look.animals, start, end)
        # A new farm has little past or none, and pays for no more than it has.
        first = min(int(np.isnan(self._past.heard).all(axis=0).cumprod().sum()), end - start - 1)
        self._past, day, clock, start = self._past.since(first), day[first:], clock[first:], start + first
        day -= day[0]
        last = last_known(self._past.heard)
        self.last_heard: Ints = np.where(last >= 0, start + last, 0)
        self._profiles = {}
        for name, seen in self._past.seen.items():
            by_day = np.full((len(seen), day[-1] + 1, 24), np.nan, np.float32)
            by_day[:, day, clock] = seen
            self._profiles[name], without_own_day = _profile(by_day)
            self._past.expected[name] = without_own_day[:, day, clock]
        self._scales: dict[object, tuple[Floats, Floats]] = {}
        self.signs: dict[object, Statistic] = {}
        """The scaled statistics that can be told for one animal without the others."""
        self._fever_c = look.rules.thresholds("fever")

    def recent(self, hourly: Series, ids: Ints, hour: int) -> Hours:
        """The hours before one."""
        hours = self._read(hourly, ids, hour - _RECENT_HOURS, hour)
        clock = hourly.steps.clock_hour(np.arange(hour - _RECENT_HOURS, hour)).astype(int)
        hours.expected.update({name: profile[ids][:, clock] for name, profile in self._profiles.items()})
        return hours

    def is_left_by(self, hourly: Series, ids: Ints, hour: int) -> bool:
        """Whether one of these animals is feverish, or far from its usual. Its herd mates may yet explain that."""
        recent = self.recent(hourly, ids, hour)
        if "body_temp_c" in recent.seen and (recent.seen["body_temp_c"][:, -1] >= self._fever_c[ids]).any():
            return True
        for key, statistic in self.signs.items():
            center, spread = (values[ids] for values in self._scales[key])
            if (np.abs(statistic(recent)[:, -1] - center) >= _FAR * spread).any():
                return True
        return False

    def scale(self, key: object, statistic: Statistic, spread_min: float) -> tuple[Floats, Floats]:
        """`[animal]`: the statistic's usual value and its spread. An erratic animal gets more room, up to a point."""
        if key not in self._scales:
            values = statistic(self._past)
            center = median(values)
            own = MAD_TO_SD * median(np.abs(values - center[:, None]))
            herd = np.fmax(median(own), spread_min)
            self._scales[key] = center, own.clip(herd, 1.5 * herd)
        return self._scales[key]

    def forget_past(self) -> None:
        """Once every scale has been asked for. The past is most of the memory."""
        del self._past

    def _read(self, hourly: Series, ids: Ints, start: int, end: int) -> Hours:
        table: np.ndarray = hourly.table(self._names, ids, start, end).astype(np.float32)
        known = (~np.isnan(table)).sum(axis=2)
        # Feed bins truly report nothing but zeros all night, and one thermometer often repeats itself.
        telling = (table > 0).any(axis=2) | any(name in self._names for name in _NEVER_ALL_ZERO)
        repeated = repeats(table) & telling
        doubted = (repeated | np.roll(repeated, -1, axis=1)) & (known > 1)
        seen = {name: np.where(doubted, np.nan, table[..., i]) for i, name in enumerate(self._names)}
        return Hours(np.where(known > 0, np.float32(1), np.nan), repeated, seen, {})


def _profile(by_day: Floats) -> tuple[Floats, Floats]:
    """From `[animal, day, hour]`: the mean of the most typical days, and that mean as each day would have had it."""
    root = np.sqrt(by_day)
    miss = np.square(root - median(root, axis=1)[:, None])
    oddness = ratio(np.nansum(miss, axis=2), (~np.isnan(miss)).sum(axis=2))
    days = (~np.isnan(oddness)).sum(axis=1, keepdims=True)
    typical = oddness.argsort(axis=1).argsort(axis=1) < np.maximum(np.ceil(_TYPICAL_SHARE * days), DAYS_MIN)
    used = typical[..., None] & ~np.isnan(by_day)
    own = np.where(used, by_day, 0)
    total, count = own.sum(axis=1, keepdims=True), used.sum(axis=1, keepdims=True).astype(np.float32)
    count[count < DAYS_MIN] = np.nan
    return (total / count)[:, 0], (total - own).clip(0) / (count - used)


def window_means(layers: Sequence[Floats], hours: int) -> list[Floats]:
    """Each `[animal, hour]`'s trailing mean over the hours that all have; NaN where too many are missing."""
    known = ~np.isnan(sum(layers))

    def trailing(values: Floats | Bools) -> Floats:
        total = values.cumsum(axis=1, dtype=np.float64)
        total[:, hours:] -= total[:, :-hours].copy()
        return total

    count = trailing(known)
    count[count < _KNOWN_SHARE * hours] = np.nan
    return [trailing(np.where(known, layer, 0)) / count for layer in layers]
