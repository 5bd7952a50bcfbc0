"""What a past period would have raised. It changes nothing, and delivers nothing."""

from dataclasses import replace

import numpy as np

from herdline.alerts import episodes
from herdline.alerts.choices import Choices
from herdline.alerts.past_record import PastRecord
from herdline.alerts.record import REMEMBERED, REMEMBERED_US
from herdline.alerts.rule import ANIMALS, BARNS, MATING
from herdline.alerts.signs import UNKNOWN_US
from herdline.alerts.watch import Watch
from herdline.domain import kinds
from herdline.domain.alerts import Alert
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, Grid, Ints, Steps
from herdline.features.measures import ANIMAL_KINDS
from herdline.history.alerts import alert_rules, rule_inputs
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.readings import reader, reading_rows

_BARN_KINDS = (kinds.CLIMATE, kinds.WEATHER)
_STEP_US = Grid.TEN_MINUTES.value


def period(farm: FarmHistory, start_us: int | None, end_us: int | None) -> tuple[int, int]:
    """The part of a period in which the farm has readings, up to the midnight that closes the last one's day."""
    with farm.read() as tx:
        first_us, last_us = reading_rows.extent_us(tx, (*ANIMAL_KINDS, *_BARN_KINDS)) or (0, 0)
        ends_us = rule_inputs.reading_ends(
            tx, (*ANIMAL_KINDS, *_BARN_KINDS), last_us - 2 * DAY_US, last_us + 1
        )
    hours = Steps(Grid.HOUR, farm.farm.timezone)
    stop_us = min(int(hours.start_us(hours.at(ends_us[:, 0].max(initial=last_us + 1) - 1) + 1)), tx.now_us)
    if end_us is not None:
        # Yesterday's water and milk are judged at midnight.
        days = Steps(Grid.DAY, farm.farm.timezone)
        stop_us = min(end_us, max(stop_us, int(days.start_us(days.at(last_us) + 1))), tx.now_us)
    start_us = max(start_us or 0, first_us)
    if not last_us or stop_us <= start_us:
        raise NotEnoughDataError(f"farm {farm.farm.name!r} has no readings in that period")
    return start_us, stop_us


def replay(farm: FarmHistory, start_us: int, end_us: int, progress: Progress = silent) -> list[Alert]:
    """Under today's rules and models, from readings as they now stand. Each alert is as it was at its worst."""
    with farm.read() as tx:
        data, watch, chosen = reader.farm_data(tx), Watch(), alert_rules.chosen(tx)
        record, checks = PastRecord(tx, data), _check_times(tx, Choices(data.herd, chosen), start_us, end_us)
        lasting: dict[int, Alert] = {}
        worst: dict[int, Alert] = {}
        for done, (now_us, jobs) in enumerate(checks):
            progress("Replaying", done, len(checks))
            context = watch.context(data, chosen, record, now_us)
            for change in list(episodes.changes(context, jobs, list(lasting.values()), len(worst) + 1)):
                alert = lasting[change.alert.id] = change.alert
                before = worst.setdefault(alert.id, alert)
                worst[alert.id] = replace(alert, signs=max(before, alert, key=lambda a: a.strength).signs)
                if alert.kind in REMEMBERED:
                    recent = {i: a for i, a in record.raised.items() if a.opened_us > now_us - REMEMBERED_US}
                    record.raised = recent | {alert.id: alert}
                if alert.cleared_us is not None:
                    del lasting[alert.id]
            watch.forget_past()
    return list(worst.values())


def _check_times(tx: Tx, choices: Choices, start_us: int, end_us: int) -> list[tuple[int, list[str]]]:
    """The moments at which a rule has something new to judge, with their jobs. A year with no reading has none."""
    hours, steps, days = (Steps(grid, tx.farm.timezone) for grid in (Grid.HOUR, Grid.TEN_MINUTES, Grid.DAY))
    since_us = start_us - UNKNOWN_US - 2 * DAY_US

    def moments(of: tuple[kinds.Kind, ...], silence_h: float, then_us: list[int]) -> Ints:
        """Each reading's end, when its sensor would count as silent, and when what it raised would run out."""
        ends_us, period_us = rule_inputs.reading_ends(tx, of, since_us, end_us).T
        silent_us = ends_us + round(silence_h * HOUR_US) + period_us * (period_us > HOUR_US)
        return np.concatenate([silent_us, *(ends_us + after_us for after_us in (0, *then_us, UNKNOWN_US))])

    def closing(grid: Steps, time_us: Ints) -> Ints:
        return grid.start_us(np.unique(grid.at(time_us - 1)) + 1)

    tags_us = closing(hours, moments(ANIMAL_KINDS, choices.hours("silent"), []))
    mating_us = np.unique(rule_inputs.mating(tx, since_us, end_us)[1] // MINUTE_US + 1) * MINUTE_US
    mating_us = closing(steps, np.append(mating_us, mating_us + round(choices.hours("mating") * HOUR_US)))
    midnights_us = [int(days.start_us(day + 1)) for day in np.unique(days.at(tags_us - 1)).tolist()]
    times = {
        ANIMALS: np.concatenate([tags_us, closing(hours, mating_us), midnights_us]),
        BARNS: closing(steps, moments(_BARN_KINDS, choices.hours("barn_silent"), [_STEP_US, 2 * _STEP_US])),
        MATING: mating_us,
    }
    jobs: dict[int, list[str]] = {}
    for job, time_us in times.items():
        for now_us in np.unique(time_us[(time_us > start_us) & (time_us <= end_us)]).tolist():
            jobs.setdefault(int(now_us), []).append(job)
    return sorted(jobs.items())
