"""Features over a range of time, in buckets of the farm's own hours, days, weeks or months."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.records import runs
from herdline.domain.time import DAY_US, SECOND_US, Grid, Ints, Steps
from herdline.features.farm_data import FarmData
from herdline.features.own_views import farm_view
from herdline.features.views import View, view_named
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.readings import reader, reading_rows
from herdline.pipeline.schedule import Schedule
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.features.online_features import named_features
from herdline.v1 import features_pb2 as pb

_STEP_DIGITS = 10**7
"""A page token is the id of the next subject, then a step in seven digits."""
_SUBJECTS_PER_PAGE = 100
_VALUES_PER_PAGE = 2_000_000


@dataclass(frozen=True)
class _Bucket:
    grid: Grid
    first_step: Callable[[Ints], Ints] = lambda step: step

    def start_us(self, time_us: Ints, timezone: str) -> Ints:
        steps = Steps(self.grid, timezone)
        return steps.start_us(self.first_step(steps.at(time_us)))


_BUCKETS = {
    "hour": _Bucket(Grid.HOUR),
    "day": _Bucket(Grid.DAY),
    "week": _Bucket(Grid.DAY, lambda day: day - (day + 3) % 7),  # 1 January 1970 was a Thursday
    "month": _Bucket(
        Grid.DAY, lambda day: day.astype("M8[D]").astype("M8[M]").astype("M8[D]").astype(np.int64)
    ),
}


@handles("Features.ListFeatures")
def list_features(call: Call, request: pb.ListFeaturesRequest) -> pb.ListFeaturesResponse:
    farm, view = call.farm(request.farm), view_named(request.view)
    bucket, size = _bucket(request.bucket, view), paging.page_size(request, 10_000, paging.VALUES_MAX)
    next_id, resume = divmod(paging.token(request), _STEP_DIGITS)
    asked_us = paging.asked_range(request)
    with farm.read() as tx:
        data = reader.farm_data(tx)
    view = farm_view(view, data.settings)
    series, subjects = data.view(view), data.herd.names[view.subject]
    names = named_features(request, view) or [n for n in series.measured_names if n in view.by_name]
    everyone = _in_order(data.herd, view, paging.chosen_subjects(request, subjects))
    if next_id and next_id not in everyone:
        raise InvalidError("page_token belongs to other subjects, or to an animal since united with another")
    place = int(np.argmax(everyone == next_id)) if next_id else 0
    group = min(_SUBJECTS_PER_PAGE, max(size // max(len(names), 1), 1))
    response = pb.ListFeaturesResponse()
    while names and place < len(everyone) and not response.series:
        ids = np.unique(everyone[place : place + group])
        with farm.read() as tx:
            first, stops = _closed(tx, data, view, call.service.pipeline.around.schedule, ids, *asked_us)
        step = np.arange(max(first, resume), stops.max())
        bucket_us = bucket.start_us(series.steps.start_us(step), farm.farm.timezone)
        edges = np.append(runs(bucket_us)[0], len(step))
        # Whole buckets: as many as the page holds, and as fit in memory.
        width = len(ids) * len(names)
        fit = int(np.searchsorted(edges, _VALUES_PER_PAGE // max(width, 100), "right")) - 1
        edges = edges[: max(min(size // width, fit), 1) + 1]
        if len(step):
            taken = step[: edges[-1]]
            values = data.on_demand().view(view).table(names, ids, int(taken[0]), int(taken[-1]) + 1)
            values[taken >= stops[:, None]] = np.nan
            response.series.extend(_series(subjects.texts[ids], names, values, edges[:-1], bucket_us))
        place, resume = (place, int(step[edges[-1]])) if edges[-1] < len(step) else (place + group, 0)
    if names and place < len(everyone):
        response.next_page_token = str(everyone[place] * _STEP_DIGITS + resume)
    return response


def _in_order(herd: Herd, view: View, ids: Ints) -> Ints:
    """Animals by their first barn: a page reads the visits of every barn that it touches."""
    ids = np.unique(ids)
    if view.subject is not Subject.ANIMAL:
        return ids
    first, barn = herd.stays.unique("animal_id", keep="first"), np.zeros(len(herd.animals), np.int64)
    barn[first["animal_id"].to_numpy()] = first["barn_id"].to_numpy()
    return ids[np.argsort(barn[ids], kind="stable")]


def _bucket(name: str, view: View) -> _Bucket:
    fitting = [name for name, bucket in _BUCKETS.items() if bucket.grid.value >= view.grid.value]
    if name and name not in fitting:
        raise InvalidError(f"{name!r} is not a bucket of {view.name}: choose from {', '.join(fitting)}")
    return _BUCKETS[name] if name else _Bucket(view.grid)


def _closed(
    tx: Tx, data: FarmData, view: View, schedule: Schedule, ids: Ints, start_us: int, end_us: int
) -> tuple[int, Ints]:
    """The first step in the range that can have a value, and the step after each subject's last."""
    steps, mark = data.view(view).steps, marks.of(tx, view.name, ids)
    stops = np.minimum(schedule.first_open(steps, mark, tx.now_us), steps.at(mark.until_us) + 1)
    sources, sent = data.herd.sources_of(view.subject, ids), {name.partition(".")[0] for name in data.columns}
    # A visit is followed by up to a day of zeros, and a long day has 25 hours.
    heard_us = [
        int(time_us)
        for kind in view.with_own_kinds
        if kind.name in sent
        for time_us in reading_rows.first_times(tx, kind, sources, start_us - 2 * DAY_US, end_us, 1)
    ]
    first_us = max(start_us, min(heard_us, default=end_us))
    return int(steps.at(first_us)), stops.clip(max=steps.at(end_us - 1) + 1) * (first_us < end_us)


def _series(
    subjects: np.ndarray, names: list[str], values: np.ndarray, firsts: Ints, bucket_us: Ints
) -> Iterator[pb.FeatureSeries]:
    """From `values[subject, step, name]`, where each bucket begins at one of `firsts`."""
    values, times_s = values.transpose(0, 2, 1), bucket_us[firsts] // SECOND_US
    count = np.add.reduceat(~np.isnan(values), firsts, axis=2, dtype=np.int64)
    low, high = np.fmin.reduceat(values, firsts, axis=2), np.fmax.reduceat(values, firsts, axis=2)
    total = np.add.reduceat(np.nan_to_num(values), firsts, axis=2)
    for row, column in np.argwhere(count.any(axis=2)).tolist():
        series, known = pb.FeatureSeries(subject=subjects[row], feature=names[column]), count[row, column] > 0
        columns = (array[row, column, known].tolist() for array in (count, low, high, total))
        for time_s, n, least, most, added in zip(times_s[known].tolist(), *columns, strict=True):
            series.buckets.add(mean=added / n, min=least, max=most, sum=added, count=n).time.seconds = time_s
        yield series
