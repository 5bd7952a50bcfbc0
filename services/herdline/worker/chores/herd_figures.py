"""Keep the figures by which the herd is sorted up to date."""

import threading

from herdline.service.core import Service
from herdline.service.herd_search import copy_figures
from herdline.worker.chore import Chore


def run(service: Service, stop: threading.Event) -> None:
    for farm in service.pipeline.history.farms():
        while not stop.is_set() and copy_figures(farm, service.pipeline.around.online):
            pass


CHORE = Chore(run, every_s=15)
