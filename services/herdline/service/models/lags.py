"""Lag correlations between a farm's air and its animals' state."""

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError, NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import FarmHistory
from herdline.models import tags
from herdline.models.families.animal_state.lags import lag_correlations
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.models.training import farm_data
from herdline.v1 import analyses_pb2 as pb
from herdline.wire.times import stamp

DAYS, DAYS_MAX, ANIMAL_DAYS_MAX = 60, 366, 100_000
LAG_H, LAG_H_MAX = 96, 336


@handles("Analyses.CorrelateLags")
def correlate_lags(call: Call, request: pb.CorrelateLagsRequest) -> pb.CorrelateLagsResponse:
    farm = call.farm(request.farm)
    with call.service.throttle.evaluation(call.caller.tenant):
        return lags_of(farm, request, ANIMAL_DAYS_MAX if call.caller.metered else None)


def lags_of(
    farm: FarmHistory, request: pb.CorrelateLagsRequest, animal_days_max: int | None
) -> pb.CorrelateLagsResponse:
    lag_h_max = request.lag_h_max if request.HasField("lag_h_max") else LAG_H
    if lag_h_max > LAG_H_MAX:
        raise LimitError(f"the longest lag may be {LAG_H_MAX} hours at most")
    data = farm_data(farm)
    variable, steps = _variable(data, request.variable), data.hours.steps
    animals = max(len(data.herd.names[Subject.ANIMAL].all()), 1)
    days_max = min(DAYS_MAX, animal_days_max // animals) if animal_days_max else DAYS_MAX
    (start_us, end_us), (first_us, last_us) = (
        paging.asked_range(request),
        data.reader.extent_us(tags.KINDS) or (0, 0),
    )
    end_us = min(end_us, last_us + 1)
    if not request.HasField("start"):
        start_us = end_us - min(DAYS, days_max) * DAY_US
    if (start_us := max(start_us, first_us)) >= end_us:
        raise NotEnoughDataError(f"farm {farm.farm.name!r} has no activity in that period")
    if (end_us - start_us) // DAY_US > days_max:
        raise LimitError(f"lag correlations may cover {days_max} days of this herd at most")
    start, end = int(steps.at(start_us)), int(steps.at(end_us - 1)) + 1
    table = lag_correlations(data, variable, start, end, lag_h_max)
    return pb.CorrelateLagsResponse(
        correlations=(pb.LagCorrelation(**row) for row in table.iter_rows(named=True)),
        variable=variable,
        start=stamp(int(steps.start_us(start))),
        end=stamp(int(steps.start_us(end))),
        simulated=farm.farm.simulated,
    )


def _variable(data: FarmData, asked: str) -> str:
    reported = [name for name in kinds.ACTIVITY.variables if data.hours.has(name)]
    if not reported:
        raise NotEnoughDataError("lag correlations need the animals' activity, and the farm has none")
    if asked and asked not in reported:
        raise InvalidError(f"the farm does not report {asked!r}: choose from {', '.join(reported)}")
    return asked or reported[0]
