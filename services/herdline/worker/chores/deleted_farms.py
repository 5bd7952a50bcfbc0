"""Finish deletions that a crash cut short, and free the memory of farms deleted by another process."""

from herdline.service.access import farms
from herdline.worker.chore import Chore

CHORE = Chore(lambda service, stop: farms.clear_deleted(service), every_s=60)
