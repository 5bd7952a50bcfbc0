"""Putting on record how each model's answers, as first issued, compared with what then happened."""

import logging
import threading

from herdline.history.farm_history import FarmHistory
from herdline.history.models import model_records
from herdline.history.readings import reader
from herdline.models.family import Family, all_families
from herdline.service.core import Service
from herdline.training import scoring
from herdline.worker.chore import Chore

log = logging.getLogger(__name__)


def score_farms(service: Service, stop: threading.Event) -> None:
    for farm in service.pipeline.history.farms():
        for family in all_families().values():
            if stop.is_set():
                return
            try:
                _score(farm, family, service.pipeline.around.schedule.grace_us)
            except Exception:
                log.exception("%s/%s: scoring %s failed", farm.farm.tenant, farm.farm.name, family.name)


def _score(farm: FarmHistory, family: Family, grace_us: int) -> None:
    with farm.read() as tx:
        scored_until_us = max(model_records.scores(tx, family.name)["day_us"], default=0)
        found = list(
            scoring.day_scores(tx, reader.farm_data(tx), family, tx.now_us - grace_us, scored_until_us)
        )
    if found:
        with farm.write() as tx:
            for score in found:
                model_records.save_score(tx, family.name, score)


CHORE = Chore(score_farms, every_s=3600)
