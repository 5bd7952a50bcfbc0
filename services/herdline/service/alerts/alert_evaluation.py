"""The alert rules on a farm's past: what they would have raised, and how that compares with its logged events."""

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
from herdline.wire.alerts import alert_message
from herdline.wire.times import stamp

DAYS, ANIMAL_DAYS_MAX = 30, 100_000
_MARGIN_DAYS = (BEFORE_US + AFTER_US) // DAY_US


@handles("AlertEvaluation.EvaluateAlerts")
def evaluate_alerts(call: Call, request: pb.EvaluateAlertsRequest) -> pb.EvaluateAlertsResponse:
    farm = call.farm(request.farm)
    start_us, end_us = replay.period(farm, *paging.asked_range(request))
    is_given = request.HasField("start")
    start_us = _limited_start_us(farm, start_us, end_us, is_given, "an evaluation", "evaluate alerts")
    with call.service.throttle.evaluation(call.caller.tenant):
        return evaluation_of(farm, start_us, end_us)


@handles("AlertEvaluation.ReplayAlerts")
def replay_alerts(
    call: Call, request: pb.ReplayAlertsRequest, progress: Progress = silent
) -> pb.ReplayAlertsResponse:
    farm = call.farm(request.farm)
    start_us, end_us = paging.asked_range(request)
    # With no end, a replay stops at the newest reading and not at the midnight after it.
    start_us, end_us = replay.period(farm, start_us, end_us if request.HasField("end") else None)
    if call.caller.metered:
        start_us = _limited_start_us(farm, start_us, end_us, request.HasField("start"), "a replay", "replay")
    with call.service.throttle.evaluation(call.caller.tenant):
        found = replay.replay(farm, start_us, end_us, progress)
    with farm.read() as tx:
        alerts = [alert_message(alert, herds.load(tx), end_us) for alert in found]
    return pb.ReplayAlertsResponse(alerts=alerts, start=stamp(start_us), end=stamp(end_us))


def _limited_start_us(
    farm: FarmHistory, start_us: int, end_us: int, is_given: bool, what: str, command: str
) -> int:
    """A period's start, within the API's limits. `command` does the same work with none."""
    if not is_given:
        days = min(DAYS, _days_allowed(farm, end_us - DAYS * DAY_US, end_us))
        start_us = max(start_us, end_us - max(days, 1) * DAY_US)
    days_max = _days_allowed(farm, start_us, end_us)
    # The end of summer time makes a period of whole days an hour longer.
    if end_us - start_us > days_max * DAY_US + HOUR_US:
        raise LimitError(
            f"{what} may cover {days_max} days of this herd at most: the limits are {DAYS_MAX} days, and"
            f" {ANIMAL_DAYS_MAX:,} animal-days with the {_MARGIN_DAYS} days that are replayed around the period."
            f" The command `herdline {command}` has no limit"
        )
    return start_us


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
