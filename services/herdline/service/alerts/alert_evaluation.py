"""The alert rules against the farm's own logged events."""

import polars as pl

from herdline.alerts import replay
from herdline.alerts.evaluation import AFTER_US, BEFORE_US, evaluate
from herdline.domain.errors import LimitError
from herdline.domain.farm import Subject
from herdline.domain.period import DAYS_MAX
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.farm_history import FarmHistory
from herdline.history.herd import herds
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import alert_evaluation_pb2 as pb
from herdline.wire.times import stamp

DAYS, ANIMAL_DAYS_MAX = 30, 100_000
_MARGIN_DAYS = (BEFORE_US + AFTER_US) // DAY_US


@handles("AlertEvaluation.EvaluateAlerts")
def evaluate_alerts(call: Call, request: pb.EvaluateAlertsRequest) -> pb.EvaluateAlertsResponse:
    farm = call.farm(request.farm)
    start_us, end_us = replay.period(farm, *paging.asked_range(request))
    if not request.HasField("start"):
        days = min(DAYS, _days_allowed(farm, end_us - DAYS * DAY_US, end_us))
        start_us = max(start_us, end_us - max(days, 1) * DAY_US)
    days_max = _days_allowed(farm, start_us, end_us)
    # The end of summer time makes a period of whole days an hour longer.
    if end_us - start_us > days_max * DAY_US + HOUR_US:
        raise LimitError(
            f"an evaluation may cover {days_max} days of this herd at most: the limits are {DAYS_MAX} days, and"
            f" {ANIMAL_DAYS_MAX:,} animal-days with the {_MARGIN_DAYS} days that are replayed around the period."
            " The command `herdline evaluate alerts` has no limit"
        )
    with call.service.throttle.evaluation(call.caller.tenant):
        return evaluation_of(farm, start_us, end_us)


def evaluation_of(
    farm: FarmHistory, start_us: int, end_us: int, progress: Progress = silent
) -> pb.EvaluateAlertsResponse:
    return pb.EvaluateAlertsResponse(
        scores=(pb.RuleScore(**vars(score)) for score in evaluate(farm, start_us, end_us, progress)),
        start=stamp(start_us),
        end=stamp(end_us),
        simulated=farm.farm.simulated,
    )


def _days_allowed(farm: FarmHistory, start_us: int, end_us: int) -> int:
    """Animals that were away for the whole period do not count against the limit."""
    with farm.read() as tx:
        herd = herds.load(tx)
    stayed = ((pl.col("start_us") < end_us) & (pl.col("end_us") > start_us)).any()
    away = herd.stays.group_by("animal_id").agg(stayed=stayed).filter(stayed=False)
    animals = len(herd.names[Subject.ANIMAL].all()) - len(away)
    return min(DAYS_MAX, max(ANIMAL_DAYS_MAX // max(animals, 1) - _MARGIN_DAYS, 0))
