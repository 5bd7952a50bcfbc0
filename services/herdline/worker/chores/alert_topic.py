"""Alert events from the outbox to each tenant's topic, at least once and in order."""

import logging
import threading

from herdline.domain.errors import HerdlineError
from herdline.history.alerts import outbox
from herdline.service.core import Service
from herdline.worker.chore import Chore

log = logging.getLogger(__name__)

_EVENTS_PER_FLUSH = 2000


def run(service: Service, stop: threading.Event) -> None:
    """The embedded profile has no topic, so there is nothing to wait for."""
    outputs = service.pipeline.around.outputs
    for farm in outbox.farms_with_unsent(service.pipeline.history):
        if stop.is_set():
            return
        try:
            with farm.read() as tx:
                events = outbox.unsent(tx, _EVENTS_PER_FLUSH)
            if outputs:
                for message in events.values():
                    outputs.send(farm.farm.tenant, "alerts", message)
                outputs.flush()
            with farm.write() as tx:
                outbox.mark_sent(tx, list(events))
        except HerdlineError as error:
            log.error("alerts of %s/%s will be sent again: %s", farm.farm.tenant, farm.farm.name, error)


CHORE = Chore(run, every_s=0.25)
