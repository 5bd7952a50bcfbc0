"""Notice that Redis has lost online features, and have them made again from history."""

import logging
import threading

from herdline.service.access.all_tenants import make_features_due
from herdline.service.core import Service
from herdline.worker.chore import Chore

log = logging.getLogger(__name__)


def run(service: Service, stop: threading.Event) -> None:
    def make_due() -> None:
        if farms := service.pipeline.history.farms():
            log.warning("Redis is new, wiped or restarted: every farm's online features will be made again")
        for farm in farms:
            make_features_due(farm)

    service.pipeline.around.online.open().if_lost(make_due)


CHORE = Chore(run, every_s=2)
