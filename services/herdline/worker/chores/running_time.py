"""Putting on record that Herdline ran in this hour. Retention counts only such hours."""

from herdline.history.operations.running_time import note_running
from herdline.worker.chore import Chore

CHORE = Chore(lambda service, _: note_running(service.pipeline.history), every_s=900)
