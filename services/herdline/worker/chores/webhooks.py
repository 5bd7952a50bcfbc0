"""Alert events from the outbox to each farm's webhooks, at least once."""

import asyncio
import threading
import time

from herdline.domain.time import SECOND_US
from herdline.history.alerts import outbox
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Service
from herdline.worker.chore import Chore
from herdline.worker.webhook import Receiver

RETRIES_S = (5, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)
"""The wait after each failure. After the last, about 42 hours on, the event is given up on."""
_POLL_S = 0.25
_AT_ONCE = 64
_TURN_S, _TURN_EVENTS = 20, 200
_CLAIM_US = 90 * SECOND_US
"""Longer than a turn and its last attempt. If a worker dies, another goes on after this."""


def run(service: Service, stop: threading.Event) -> None:
    if outbox.due_webhooks(service.pipeline.history):
        asyncio.run(_until_idle(service, stop))


async def _until_idle(service: Service, stop: threading.Event) -> None:
    """Each webhook has a task of its own, so that a slow receiver holds up no other."""
    turns: dict[tuple[FarmHistory, int], asyncio.Task[None]] = {}
    while not stop.is_set():
        for hook in outbox.due_webhooks(service.pipeline.history):
            if hook not in turns and len(turns) < _AT_ONCE:
                turns[hook] = asyncio.create_task(_turn(service, *hook))
        if not turns:
            return
        await asyncio.wait(turns.values(), timeout=_POLL_S, return_when=asyncio.FIRST_COMPLETED)
        for hook in [hook for hook, task in turns.items() if task.done()]:
            turns.pop(hook).result()


async def _turn(service: Service, farm: FarmHistory, webhook_id: int) -> None:
    with farm.write() as tx:
        claimed = outbox.claim(tx, webhook_id, tx.now_us + _CLAIM_US)
        due = outbox.due(tx, webhook_id, _TURN_EVENTS)
    if not claimed:
        return
    ends, error = time.monotonic() + _TURN_S, ""
    try:
        async with Receiver(*claimed, service.settings) as receiver:
            for delivery in due:
                error = await receiver.post(f"msg_{webhook_id}_{delivery.event.sequence}", delivery.event)
                waits_s = RETRIES_S[delivery.attempts :]
                with farm.write() as tx:
                    next_us = tx.now_us + waits_s[0] * SECOND_US if waits_s else None
                    outbox.settle(tx, webhook_id, delivery.event.sequence, error, next_us)
                if error or time.monotonic() > ends:
                    break
    finally:
        # A receiver that is down gets a pause, not the rest of its backlog at once.
        with farm.write() as tx:
            outbox.release(tx, webhook_id, tx.now_us + bool(error) * RETRIES_S[0] * SECOND_US)


CHORE = Chore(run, every_s=_POLL_S)
