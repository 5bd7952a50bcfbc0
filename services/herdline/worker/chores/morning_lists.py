"""Queueing each person's morning list when the farm's clock reaches her time."""

import threading
from contextlib import suppress

from herdline.alerts.notify.planning import queues_of
from herdline.domain.errors import NotFoundError
from herdline.domain.notifications import Why, around_us
from herdline.history.alerts import recipients
from herdline.service.core import Service
from herdline.worker.chore import Chore


def run(service: Service, stop: threading.Event) -> None:
    history = service.pipeline.history
    for farm, person_id, minute, settled_us in recipients.mornings(history):
        time_us = around_us(minute, history.clock(), farm.farm.timezone)[0]
        if time_us > settled_us and not stop.is_set():
            with suppress(NotFoundError), farm.write() as tx:
                recipient = recipients.of_farm(tx).get(person_id)
                if recipients.claim_morning(tx, person_id, time_us) and recipient:
                    for queue in queues_of(recipient, service.settings):
                        queue.add(tx, {0: Why.MORNING})


CHORE = Chore(run, every_s=20)
