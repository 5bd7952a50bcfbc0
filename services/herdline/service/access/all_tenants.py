"""What an operator does for every tenant at once. No API method reaches it."""

from herdline.domain.progress import Progress, silent
from herdline.features.views import VIEWS
from herdline.history import marks
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Service


def rebuild(service: Service, progress: Progress = silent) -> int:
    """Make each farm's topics and online features again from history; return how many farms there are.

    In a cluster this only makes the features due, and the stream service writes them behind live readings.
    """
    farms = service.pipeline.history.farms()
    for farm in farms:
        service.inlet.open(farm.farm)
        make_features_due(farm)
        if service.settings.profile == "embedded":
            service.pipeline.drain(farm, progress)
    return len(farms)


def make_features_due(farm: FarmHistory) -> None:
    with farm.write() as tx:
        for view in VIEWS:
            marks.reopen(tx, view, tx.now_us)
