"""News of alerts from the outbox to people's mail, phones and chats, at least once."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress

from herdline.alerts.notify import channels, delivery, planning
from herdline.domain.errors import NotFoundError
from herdline.history.alerts import news, notification_queues
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Service
from herdline.worker.chore import Chore

_POLL_S = 1


def run(service: Service, stop: threading.Event) -> None:
    """Each queue has a thread of its own, so that a slow service holds up no other."""
    history, settings = service.pipeline.history, service.settings
    sending: dict[tuple[FarmHistory, notification_queues.Queue], Future[None]] = {}
    with ThreadPoolExecutor(channels.AT_ONCE, "notifications") as pool:
        while not stop.is_set():
            for farm in news.farms_with_due(history):
                with suppress(NotFoundError), farm.write() as tx:
                    planning.plan(tx, settings)
            for due in notification_queues.due(history):
                if due not in sending and len(sending) < channels.AT_ONCE:
                    sending[due] = pool.submit(delivery.deliver, *due, settings)
            if not sending:
                return
            wait(sending.values(), _POLL_S, FIRST_COMPLETED)
            for due in [due for due, future in sending.items() if future.done()]:
                with suppress(NotFoundError):  # Its farm was deleted.
                    sending.pop(due).result()


CHORE = Chore(run, every_s=_POLL_S)
