"""A few subjects' measured and forecast history, read without touching the rest of the herd."""

import math
from collections.abc import Sequence

import numpy as np

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.farm import Subject
from herdline.domain.names import Names
from herdline.domain.own_values import Type, own_variables
from herdline.domain.predictions import Predictions
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US, Grid, Ints, Steps
from herdline.features.hours import Hours
from herdline.features.measures import MEASURES, Floats, Reduce
from herdline.features.views import ANIMAL_DAILY, BARN_CLIMATE
from herdline.history import marks
from herdline.history.herd import herds
from herdline.history.models import predictions
from herdline.history.readings import reader, sensors
from herdline.models.family import family_named
from herdline.models.forecasting import gaps
from herdline.models.step_family import StepFamily
from herdline.models.tags import PERIOD
from herdline.pipeline.steps.budgets import indicator_of
from herdline.service.core import Call, handles
from herdline.v1 import timelines_pb2 as pb
from herdline.wire import encode
from herdline.wire.times import field_us, stamp

SUBJECTS_MAX = 100
_STEPS_MAX = 50_000
_GRIDS = {grid.name.lower(): grid for grid in Grid}
_SUMS = {measure.name for measure in MEASURES if measure.reduce in (Reduce.SUM, Reduce.COVERAGE)}


@handles("Timelines.GetTimelines")
def get_timelines(call: Call, request: pb.GetTimelinesRequest) -> pb.GetTimelinesResponse:
    farm, grid = call.farm(request.farm), _GRIDS.get(request.grid or "hour")
    if grid is None:
        raise InvalidError(f"{request.grid!r} is not a grid: choose from {', '.join(_GRIDS)}")
    if bool(request.animals) == bool(request.barns):
        raise InvalidError("name some animals or some barns")
    view = BARN_CLIMATE if request.barns else ANIMAL_DAILY
    with farm.read() as tx:
        data = reader.farm_data(tx).on_demand()
        ids = _ids(data.herd.names[view.subject], request.barns or request.animals)
        mark = marks.of(tx, view.name, ids)
        seen_us = mark.covered_us.clip(max=tx.now_us)
        active_us = (
            sensors.newest_us(tx, data.herd, sensors.ACTIVITY_KINDS, ids) if request.animals else 0 * ids
        )
        # A weighing at midnight is in the day that begins, and an hour that ends at midnight is not.
        newest_us = np.maximum(mark.last_us, mark.covered_us - 1).clip(max=tx.now_us)
    series = data.series(view.subject, grid)
    start_us, end_us = _range(request, int(seen_us.max() or tx.now_us) + 1, grid, len(ids))
    start, last = series.steps.at([start_us, end_us - 1]).tolist()
    names = [*series.measured_names, *(["thi"] if series.has("thi") else [])]
    table = series.table(names, ids, start, last + 1)
    periods: list[dict[str, float]] = [{} for _ in ids]
    if request.share_long_readings:
        if request.barns or grid is not Grid.HOUR:
            raise InvalidError("share_long_readings is for animals on the grid hour")
        periods = _share(data.hours, ids, table, names, start, int(series.steps.at(tx.now_us)))
    edges_us = series.steps.start_us(np.arange(start, last + 2))
    # Half a day's water would look like a fall.
    sums = [*_SUMS, *(name for name, own in own_variables(data.settings).items() if own.type is Type.AMOUNT)]
    table[:, (edges_us[1:] > tx.now_us)[:, None] & np.isin(names, sums)] = np.nan
    response = pb.GetTimelinesResponse()
    for at, rows in enumerate(table):
        times = {
            "last_seen": seen_us[at],
            "newest": newest_us[at],
            "newest_activity": min(active_us[at], tx.now_us),
        }
        timeline = response.timelines.add(
            subject=data.herd.names[view.subject].texts[ids[at]],
            period_h=periods[at],
            **{name: stamp(int(time_us)) for name, time_us in times.items() if time_us},
        )
        for time_s, row in zip((edges_us[:-1] // SECOND_US).tolist(), rows.tolist(), strict=True):
            if values := {n: value for n, value in zip(names, row, strict=True) if not math.isnan(value)}:
                timeline.steps.add(values=values).time.seconds = time_s
    return response


def _share(
    hours: Hours, ids: Ints, table: Floats, names: list[str], start: int, now: int
) -> list[dict[str, float]]:
    """Put the tags' shared hours into `table[animal, hour, name]`, and return each animal's `period_h`."""
    end = start + table.shape[1]
    periods: list[dict[str, float]] = [{} for _ in ids]
    for index, name in enumerate(names):
        if hours.has(name):
            timed = hours.timed(name, ids, start, end)
            ended = np.arange(start, end) + timed.wait <= now
            table[..., index] = np.where(ended, timed.values.astype(float).round(4), np.nan)
            for own, period_h in zip(periods, gaps.last(timed.period_h)[0][:, 0].tolist(), strict=True):
                own |= {name: period_h} if period_h > 1 else {}
    return periods


@handles("Timelines.GetForecasts")
def get_forecasts(call: Call, request: pb.GetForecastsRequest) -> pb.GetForecastsResponse:
    farm, family = call.farm(request.farm), family_named(request.family)
    if not isinstance(family, StepFamily):
        raise InvalidError(f"{family.name} makes no forecasts")
    grid, steps = family.view.grid, Steps(family.view.grid, farm.farm.timezone)
    with farm.read() as tx:
        names = herds.load(tx).names[family.subject]
        ids = _ids(names, request.subjects)
        start_us, end_us = _range(request, tx.now_us, grid, len(ids))
        earliest_us = start_us - min(request.steps_ahead, 100) * grid.value
        first = predictions.read(tx, family.name, ids, earliest_us, end_us, first_issued=True)
        newest_us = {i: int(max(_of(first, i), key=_newest_us).origin_us[-1]) for i in ids if _of(first, i)}
        latest = predictions.read(tx, family.name, ids, min(newest_us.values(), default=end_us), end_us)
    response = pb.GetForecastsResponse()
    for subject_id in ids:
        forecast = response.forecasts.add(subject=names.texts[subject_id])
        if subject_id in newest_us:
            newest = max(_of(latest, subject_id), key=_newest_us)[np.array([-1])]
            forecast.newest.CopyFrom(next(encode.predictions(newest, names.texts, steps, family.explain)))
            for part in _of(first, subject_id):
                before = len(forecast.past)
                _add_past(forecast, part, steps, request.steps_ahead, start_us, newest_us[subject_id])
                if count := len(forecast.past) - before:
                    forecast.past_models.add(model=encode.model(part.model), count=count)
    return response


def _of(parts: list[Predictions], subject_id: int) -> list[Predictions]:
    return [own for part in parts if len(own := part[part.subject_id == subject_id])]


def _newest_us(part: Predictions) -> int:
    return int(part.origin_us[-1])


def _add_past(
    forecast: pb.Forecast, part: Predictions, steps: Steps, wanted: int, start_us: int, last_us: int
) -> None:
    outputs = part.model.manifest.outputs
    forecast.steps_ahead = min((ahead for _, ahead in outputs), key=lambda ahead: abs(ahead - wanted))
    origins, index_of = steps.at(part.origin_us), {tuple(output): at for at, output in enumerate(outputs)}
    aheads = range(forecast.steps_ahead, max(ahead for _, ahead in outputs) + 1)
    to_next = np.diff(origins, append=np.iinfo(np.int32).max)
    for target in (target for target, ahead in outputs if ahead == forecast.steps_ahead):
        # A slow tag has no answer until its next reading, so each answer stands for the hours up to then.
        told = index_of.get((f"{target}_{PERIOD}", 1))
        period_h = 1 if told is None else np.nan_to_num(part.values[:, told, 0], nan=1)
        columns = [index_of[target, ahead] for ahead in aheads if (target, ahead) in index_of]
        row, further = np.nonzero(np.arange(len(columns)) < np.minimum(to_next, np.ceil(period_h))[:, None])
        times_us = steps.start_us(origins[row] + forecast.steps_ahead + further).tolist()
        for time_us, answer in zip(
            times_us, part.values[row, np.take(columns, further)].tolist(), strict=True
        ):
            value, lower, upper = (None if math.isnan(number) else number for number in answer)
            if value is not None and start_us <= time_us <= last_us:
                estimate = forecast.past.add(target=target, value=value, lower=lower, upper=upper)
                estimate.time.seconds = time_us // SECOND_US


@handles("Timelines.GetBehaviorTimeline")
def get_behavior_timeline(call: Call, request: pb.GetBehaviorTimelineRequest) -> pb.BehaviorTimeline:
    with call.farm(request.farm).read() as tx:
        ids = herds.load(tx).names[Subject.ANIMAL].find([request.animal])
        start_us, end_us = _range(request, tx.now_us, Grid.HOUR, 1)
        if end_us - start_us > 25 * HOUR_US:
            raise LimitError("a behavior timeline may span 25 hours at most")
        seconds = predictions.behavior(tx, ids, start_us // MINUTE_US * MINUTE_US, end_us)
        behavior_map = tx.state.settings.get("behavior_map", {})
    if not len(seconds):
        return pb.BehaviorTimeline()
    minute, labels = seconds.time_us // MINUTE_US, seconds.labels()
    timeline, offset = pb.BehaviorTimeline(start=stamp(minute[0] * MINUTE_US)), minute - minute[0]
    counts = {label: np.bincount(offset[labels == label], minlength=offset[-1] + 1) for label in set(labels)}
    for label in sorted(counts, key=lambda label: (-counts[label].sum(), label)):
        timeline.lanes.add(
            behavior=label, indicator=indicator_of(label, behavior_map), seconds=counts[label].tolist()
        )
    return timeline


def _ids(names: Names, given: Sequence[str]) -> Ints:
    if len(given) > SUBJECTS_MAX:
        raise LimitError(f"a request may name {SUBJECTS_MAX} {names.subject}s at most")
    return np.unique(names.find(given))


def _range(
    request: pb.GetTimelinesRequest | pb.GetForecastsRequest | pb.GetBehaviorTimelineRequest,
    default_end_us: int,
    grid: Grid,
    subjects: int,
) -> tuple[int, int]:
    end_us = field_us(request, "end", default_end_us)
    start_us = field_us(request, "start", max(end_us - DAY_US, 0))
    if end_us <= start_us:
        raise InvalidError("end must be after start")
    if (end_us - start_us) // grid.value * subjects > _STEPS_MAX:
        raise LimitError(f"an answer may hold {_STEPS_MAX:,} steps at most; ask for a shorter range")
    return start_us, end_us
