"""Training what was asked for, each farm's first models once it has the history, and later ones on a schedule."""

import logging
import threading
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from herdline.domain.errors import HerdlineError, NotEnoughDataError
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.domain.validation import CLOCK_SKEW_US
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import model_records, versions
from herdline.history.models.model_records import UNDER_WAY, Request, Run
from herdline.history.readings import reader
from herdline.models.family import Family, all_families
from herdline.models.step_family import StepFamily
from herdline.runtime.settings import Settings
from herdline.service.core import Service
from herdline.service.models import training
from herdline.worker.chore import Chore
from herdline.worker.evaluator import evaluate_what_was_asked
from herdline.worker.trainer import CLAIM_US, Renew, train_apart

log = logging.getLogger(__name__)

_SCHEDULE_EVERY_US = 5 * MINUTE_US
_CLAIM_AFTER_CRASH_US = 10 * MINUTE_US
"""A training may be what got its worker killed, by taking all the memory, so a second crash waits longer."""
_checked_us: WeakKeyDictionary[FarmHistory, int] = WeakKeyDictionary()


def train_what_is_due(service: Service, stop: threading.Event) -> None:
    history = service.pipeline.history
    asking, now_us = model_records.farms_with_requests(history), history.clock()
    scheduled = history.farms() if service.settings.train_automatically else []
    stale = (farm for farm in scheduled if now_us >= _checked_us.get(farm, 0) + _SCHEDULE_EVERY_US)
    for farm in dict.fromkeys((*asking, *stale)):
        _checked_us[farm] = now_us
        # Behavior goes first: its labels change the time budgets that the others learn from.
        for family in sorted(all_families().values(), key=lambda family: isinstance(family, StepFamily)):
            if stop.is_set():
                return
            try:
                _train_if_due(service, farm, family, stop)
            except Exception:
                log.exception("%s/%s: training %s failed", farm.farm.tenant, farm.farm.name, family.name)


def _train_if_due(service: Service, farm: FarmHistory, family: Family, stop: threading.Event) -> None:
    settings = service.settings
    with farm.read() as tx:
        run, request = _state(tx, family)
        claimed = bool(run and run.outcome == UNDER_WAY)
        if run and _within(tx, run.time_us, run.next_us) and (claimed or not request):
            if claimed:  # Check again as soon as the claim may have lapsed.
                _checked_us[farm] = min(_checked_us[farm], run.next_us - _SCHEDULE_EVERY_US)
            return
        if not (due := request or _on_schedule(tx, family, settings)) and not claimed:
            return
    claim_us = _CLAIM_AFTER_CRASH_US if claimed else CLAIM_US
    with farm.write() as tx:
        if _state(tx, family) != (run, request):
            return
        if not due:
            model_records.save_run(tx, Run(family.name, tx.now_us, tx.now_us, "training was interrupted"))
            return
        model_records.save_run(tx, ours := Run(family.name, tx.now_us, tx.now_us + claim_us, UNDER_WAY))
    outcome, wait_us = _train(service, farm, family, request, stop, partial(_renew, farm, ours, claim_us))
    log.info("%s/%s %s: %s", farm.farm.tenant, farm.farm.name, family.name, outcome)
    with farm.write() as tx:
        if not _holds(tx, ours):
            return
        model_records.save_run(tx, Run(family.name, tx.now_us, tx.now_us + wait_us, outcome))
        if wait_us and _state(tx, family)[1] == request:
            model_records.save_request(tx, family.name, None)


def _renew(farm: FarmHistory, ours: Run, claim_us: int) -> bool:
    with farm.write() as tx:
        if held := _holds(tx, ours):
            model_records.save_run(tx, replace(ours, next_us=tx.now_us + claim_us))
    return held


def _holds(tx: Tx, ours: Run) -> bool:
    stored = model_records.newest_runs(tx).get(ours.family)
    return stored is not None and replace(stored, next_us=ours.next_us) == ours


def _within(tx: Tx, start_us: int, end_us: int) -> bool:
    """A wait that has not begun yet was set by a clock that ran ahead, and is not kept to."""
    return start_us - CLOCK_SKEW_US <= tx.now_us < end_us


def _state(tx: Tx, family: Family) -> tuple[Run | None, Request | None]:
    return model_records.newest_runs(tx).get(family.name), model_records.open_requests(tx).get(family.name)


def _on_schedule(tx: Tx, family: Family, settings: Settings) -> bool:
    live = versions.live(tx, family.name)
    fresh = (
        live
        and training.usable(live)
        and not live.manifest.borrowed
        and _within(tx, live.created_us, live.created_us + settings.retrain_every_days * DAY_US)
    )
    if fresh or not settings.train_automatically:
        return False
    data = reader.farm_data(tx)
    try:
        family.configure(data, dict(family.options))
    except NotEnoughDataError:
        return False
    if not isinstance(family, StepFamily):
        return True
    steps = sum(stop - first for first, stop in data.reading_ranges(family.view, family.anchor_kinds))
    return steps * family.view.grid.value >= settings.train_after_days * DAY_US


def _train(
    service: Service,
    farm: FarmHistory,
    family: Family,
    request: Request | None,
    stop: threading.Event,
    renew: Renew,
) -> tuple[str, int]:
    """How it ended, and how long to wait before the next."""
    try:
        candidate, rival = train_apart(service.settings, farm.farm.id, family.name, request, stop, renew)
        # A first behavior model brings the farm's own labels, so the past is worth telling again.
        trained = training.adopt(farm, candidate, rival, redo_past=bool(request) or not rival)
    except NotEnoughDataError as error:
        return f"not trained: {error}", 6 * HOUR_US
    except HerdlineError as error:
        return str(error), 0 if stop.is_set() else DAY_US
    return trained.outcome, service.settings.retrain_every_days * DAY_US


def run(service: Service, stop: threading.Event) -> None:
    """Evaluations take their turn here, so that a worker fits one model at a time."""
    evaluate_what_was_asked(service, stop)
    train_what_is_due(service, stop)


CHORE = Chore(run, every_s=1)
