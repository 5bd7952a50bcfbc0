"""An animal's last 24 hours beside yesterday's and her usual, as the named numbers that stress answers from."""

import numpy as np

from herdline.domain.time import Ints
from herdline.features.measures import Floats
from herdline.models.families.stress import activity, rhythm
from herdline.models.families.stress.expected import Expected
from herdline.models.families.stress.record import Record
from herdline.models.families.stress.thresholds import Thresholds
from herdline.models.forecasting import gaps

CHANGES = {"feeding_change_min": "feeding_min", "rumination_change_min": "rumination_min"}


class LastDay:
    """For each row, which is an animal of the record at one of its hours: the 24 hours that end there."""

    def __init__(self, record: Record, animal: Ints, hour: Ints) -> None:
        self.record, self.animal, self.hour = record, animal, hour
        row, now = animal[:, None], hour[:, None]
        self.day = day = now + np.arange(-23, 1)
        # The newest hour may belong to a reading that is still running.
        waiting = (record.known_at[animal, hour] > hour) | np.isnan(record.level[animal, hour])
        newest = hour - (waiting & (record.wait[animal, hour - 1] == 1))
        self.stuck = record.found_stuck[animal, newest] <= hour
        self._grain = record.grain[row, newest[:, None]]
        reported = np.where((record.known_at[row, day] <= now)[..., None], record.hours[row, day], np.nan)
        # Lifeless hours count only once the tag has shown life again.
        lifeless = activity.lifeless(reported, record.budgets) | (day > newest[:, None])
        sound = self.usable(day) & ~np.logical_and.accumulate(lifeless[:, ::-1], axis=1)[:, ::-1]
        self.level = np.where(sound, record.level[row, day], np.nan)
        self.budgets = np.where(sound[..., None], reported, np.nan)

    def usable(self, hours: Ints) -> np.ndarray:
        """Of `[row, hour]`: whether it is sound by now, and has the grain of her newest reading."""
        record, row = self.record, self.animal[:, None]
        return record.sound(row, hours, self.hour[:, None]) & (record.grain[row, hours] == self._grain)


def compare(last: LastDay, expected: list[Expected], limits: Thresholds) -> dict[str, Floats]:
    """`[row]` of each of `assessment.FIGURES` but the THI. A change in a budget that the farm lacks is left out."""
    record, animal, hour, by_clock = last.record, last.animal, last.hour, expected[0]
    row, recent = animal[:, None], last.day[:, -rhythm.SHIFT :]
    center, spread, own = limits.center[animal], limits.spread[animal], limits.own[animal]
    usual, usual_next = by_clock.level[row, last.day], by_clock.level[animal, hour + 1]
    misses = rhythm.by_clock(np.square(record.reference - by_clock.level), record.clock)[0]
    spread_next = np.sqrt(misses[animal, record.clock[hour + 1]])
    distances = _from_yesterday(last, [usual_next - spread_next, usual_next, usual_next + spread_next])
    distances[1, last.stuck] = np.nan
    before, sigmas, if_quiet, if_usual, if_busy = (distances - center) / spread
    score = (_from_usual(last, expected) - limits.usual_center[animal]) / limits.usual_spread[animal]
    filled = gaps.either(last.level, usual, gaps.mean(last.level))
    (amplitude, usual_amplitude), (peak, usual_peak) = rhythm.wave(np.array([filled, usual]))
    turn = record.clock[hour] * np.pi / 12
    figures = {
        "score": np.where(own & ~np.isnan(score), score, sigmas),
        "sigmas": sigmas,
        "sigmas_before": before,
        "sigmas_if_quiet": if_quiet,
        "sigmas_if_usual": if_usual,
        "sigmas_if_busy": if_busy,
        "unusual_now": (last.level[:, -1] - usual[:, -1]) / spread,
        "unusual_before": (last.level[:, -2] - usual[:, -2]) / spread,
        "usual_next": usual_next / spread,
        "spread_next": spread_next / spread,
        "hour_sin": np.sin(turn),
        "hour_cos": np.cos(turn),
        "distance": distances[1],
        "threshold_mild": center + spread,
        "threshold_high": center + 2 * spread,
        "own_thresholds": own,
        "amplitude": amplitude,
        "usual_amplitude": usual_amplitude,
        "phase_shift_h": (peak - usual_peak + 12) % 24 - 12,
        "stuck": last.stuck,
    }
    for name, budget in CHANGES.items():
        if budget in record.budgets:
            index = record.budgets.index(budget)
            normal = by_clock.budgets[row, record.clock[recent], index]
            figures[name] = rhythm.SHIFT * gaps.mean(last.budgets[:, -rhythm.SHIFT :, index] - normal)[:, 0]
    return figures


def _from_yesterday(last: LastDay, next_levels: list[Floats]) -> Floats:
    """`[case, row]`: the distance an hour ago, now, and in an hour if that has each of these levels."""
    hours, distances = last.hour[:, None] + np.arange(-rhythm.SHIFT, 2), []
    for yesterday in last.record.yesterdays:
        then = yesterday[hours]
        before = np.where(last.usable(then), last.record.level[last.animal[:, None], then], np.nan)
        so_far = last.level[:, -rhythm.SHIFT - 1 :] - before[:, :-1]
        changes = np.empty((2 + len(next_levels), len(hours), rhythm.SHIFT))
        changes[0], changes[1] = so_far[:, :-1], so_far[:, 1:]
        changes[2:, :, :-1], changes[2:, :, -1] = so_far[:, 2:], np.array(next_levels) - before[:, -1]
        distances.append(rhythm.distance(changes, last.record.harmonics))
    return np.fmin.reduce(distances)


def _from_usual(last: LastDay, expected: list[Expected]) -> Floats:
    recent, level = (last.animal[:, None], last.day[:, -rhythm.SHIFT :]), last.level[:, -rhythm.SHIFT :]
    changes = ((level - e.level[recent]) * e.shrink[recent] for e in expected)
    return np.fmin.reduce([rhythm.distance(change, last.record.harmonics) for change in changes])
