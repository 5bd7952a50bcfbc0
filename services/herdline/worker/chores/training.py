"""Training each farm's first models once it has the history for them, and retraining them on a schedule."""

import logging
import threading

from herdline.domain.errors import HerdlineError, NotEnoughDataError
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.history import model_records, reader, versions
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.model_records import Run
from herdline.models.family import Family, all_families
from herdline.models.step_family import StepFamily
from herdline.runtime.settings import Settings
from herdline.service import models
from herdline.service.core import Service
from herdline.worker.chore import Chore
from herdline.worker.trainer import train_apart

log = logging.getLogger(__name__)

UNDER_WAY = "training"


def train_what_is_due(service: Service, stop: threading.Event) -> None:
    if not service.settings.train_automatically:
        return
    for farm in service.pipeline.history.farms():
        # Behavior goes first: its labels change the time budgets that the others learn from.
        for family in sorted(all_families().values(), key=lambda family: isinstance(family, StepFamily)):
            if stop.is_set():
                return
            try:
                if _claim(farm, family, service.settings):
                    _train(service, farm, family, stop)
            except Exception:
                log.exception("%s/%s: training %s failed", farm.farm.tenant, farm.farm.name, family.name)


def _claim(farm: FarmHistory, family: Family, settings: Settings) -> bool:
    """Take a training that is due. The claim lapses if this worker dies."""
    with farm.read() as tx:
        if not (_due(tx, family, settings) and _has_history(tx, family, settings)):
            return False
    with farm.write() as tx:
        if due := _due(tx, family, settings):
            lapses_us = tx.now_us + (settings.train_minutes_max + 5) * MINUTE_US
            model_records.save_run(tx, Run(family.name, tx.now_us, lapses_us, UNDER_WAY))
    return due


def _due(tx: Tx, family: Family, settings: Settings) -> bool:
    run, live = model_records.newest_runs(tx).get(family.name), versions.live(tx, family.name)
    fresh = (
        live and models.usable(live) and tx.now_us < live.created_us + settings.retrain_every_days * DAY_US
    )
    return not fresh and (run is None or tx.now_us >= run.next_us)


def _has_history(tx: Tx, family: Family, settings: Settings) -> bool:
    data = reader.farm_data(tx)
    try:
        family.configure(data, dict(family.options))
    except NotEnoughDataError:
        return False
    if not isinstance(family, StepFamily):
        return True
    first, stop = data.extent(family.view)
    return (stop - first) * family.view.grid.value >= settings.train_after_days * DAY_US


def _train(service: Service, farm: FarmHistory, family: Family, stop: threading.Event) -> None:
    try:
        candidate, rival = train_apart(service.settings, farm.farm.id, family.name, stop)
        # A first behavior model has the farm's own labels, so the past is worth telling again. A later one does not.
        outcome = models.adopt(farm, candidate, rival, redo_past=not rival).outcome
        wait_us = service.settings.retrain_every_days * DAY_US
        service.pipeline.wake.set()
    except NotEnoughDataError as error:
        outcome, wait_us = f"not trained: {error}", 6 * HOUR_US
    except HerdlineError as error:
        outcome, wait_us = str(error), 0 if stop.is_set() else DAY_US
    log.info("%s/%s %s: %s", farm.farm.tenant, farm.farm.name, family.name, outcome)
    with farm.write() as tx:
        model_records.save_run(tx, Run(family.name, tx.now_us, tx.now_us + wait_us, outcome))


CHORE = Chore(train_what_is_due, every_s=300)
