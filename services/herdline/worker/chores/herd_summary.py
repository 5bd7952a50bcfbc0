"""Keep the herd summary, by which the Herd page is sorted, up to date."""

import threading
from weakref import WeakKeyDictionary

from herdline.domain.time import MINUTE_US
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Service
from herdline.service.herd.herd_search import update_summary
from herdline.worker.chore import Chore

_TRICKLE_ROWS = 500
_rests_until_us: WeakKeyDictionary[FarmHistory, int] = WeakKeyDictionary()
"""A copy costs much the same for one animal as for fifty, so reports that trickle in are left to gather."""


def run(service: Service, stop: threading.Event) -> None:
    history = service.pipeline.history
    for farm in history.farms():
        resting = history.clock() < _rests_until_us.get(farm, 0)
        if not resting and 0 < update_summary(farm, service.pipeline.around.online, stop) < _TRICKLE_ROWS:
            _rests_until_us[farm] = history.clock() + MINUTE_US


CHORE = Chore(run, every_s=15)
