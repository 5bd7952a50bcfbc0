"""A farm's webhooks, and what could not be delivered to them."""

import base64
import secrets

from sqlalchemy import func

from herdline.alerts.addresses import check_url
from herdline.domain.errors import LimitError, NotFoundError
from herdline.history.alerts.outbox import deliveries, webhooks
from herdline.history.farm_history import Tx
from herdline.runtime import encryption
from herdline.service.alerts.worklist import ID_MAX
from herdline.service.core import Call, handles
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.times import stamp

WEBHOOKS_MAX = 10
_FAILURES_SHOWN = 100


@handles("Alerts.CreateWebhook")
def create_webhook(call: Call, request: pb.CreateWebhookRequest) -> pb.Webhook:
    farm = call.farm(request.farm)
    url = str(check_url(request.url, call.service.settings.webhook_allowed_networks))
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    stored = encryption.encrypt(call.service.settings, secret)
    with farm.write() as tx:
        if len(_described(tx)) >= WEBHOOKS_MAX:
            raise LimitError(f"a farm may have {WEBHOOKS_MAX} webhooks at most")
        # Never a deleted one's, whose last attempt may still be under way.
        webhook_id = secrets.randbelow(ID_MAX) + 1
        fresh = {"created_us": tx.now_us, "busy_until_us": 0, "last_error": ""}
        tx.insert(webhooks, id=webhook_id, url=url, secret=stored, **fresh)
        return pb.Webhook(id=webhook_id, url=url, secret=secret, created=stamp(tx.now_us))


@handles("Alerts.ListWebhooks")
def list_webhooks(call: Call, request: pb.ListWebhooksRequest) -> pb.ListWebhooksResponse:
    with call.farm(request.farm).read() as tx:
        return pb.ListWebhooksResponse(webhooks=_described(tx).values())


@handles("Alerts.DeleteWebhook")
def delete_webhook(call: Call, request: pb.WebhookRequest) -> pb.DeleteWebhookResponse:
    with call.farm(request.farm).write() as tx:
        webhook_id = _webhook(tx, request.id).id
        tx.run(tx.delete(deliveries).where(deliveries.c.webhook_id == webhook_id))
        tx.run(tx.delete(webhooks).where(webhooks.c.id == webhook_id))
    return pb.DeleteWebhookResponse()


@handles("Alerts.ListWebhookFailures")
def list_webhook_failures(call: Call, request: pb.WebhookRequest) -> pb.ListWebhookFailuresResponse:
    c = deliveries.c
    with call.farm(request.farm).read() as tx:
        query = tx.select(deliveries, "sequence", "attempts", "error", "tried_us", "next_us")
        query = query.where(c.webhook_id == _webhook(tx, request.id).id, c.error != "")
        rows = tx.run(query.order_by(c.sequence.desc()).limit(_FAILURES_SHOWN)).all()
    return pb.ListWebhookFailuresResponse(
        failures=[
            pb.WebhookFailure(
                sequence=row.sequence,
                attempts=row.attempts,
                error=row.error,
                last_attempt=stamp(row.tried_us),
                next_attempt=row.next_us and stamp(row.next_us),
            )
            for row in rows
        ]
    )


@handles("Alerts.RetryWebhook")
def retry_webhook(call: Call, request: pb.WebhookRequest) -> pb.Webhook:
    with call.farm(request.farm).write() as tx:
        own = deliveries.c.webhook_id == _webhook(tx, request.id).id
        tx.run(tx.update(deliveries).where(own).values(attempts=0, next_us=tx.now_us))
        return _webhook(tx, request.id)


def _webhook(tx: Tx, webhook_id: int) -> pb.Webhook:
    if webhook_id not in (described := _described(tx)):
        raise NotFoundError(f"this farm has no webhook {webhook_id}")
    return described[webhook_id]


def _described(tx: Tx) -> dict[int, pb.Webhook]:
    query = tx.select(webhooks, "id", "url", "created_us", "last_error", "delivered_us")
    found = {
        row.id: pb.Webhook(
            id=row.id,
            url=row.url,
            created=stamp(row.created_us),
            last_error=row.last_error,
            last_delivered=row.delivered_us and stamp(row.delivered_us),
        )
        for row in tx.run(query.order_by("created_us", "id"))
    }
    counts = tx.select(deliveries, "webhook_id", func.count(deliveries.c.next_us), func.count())
    for webhook_id, waiting, undelivered in tx.tuples(counts.group_by("webhook_id")):
        if webhook_id in found:
            found[webhook_id].waiting, found[webhook_id].failed = waiting, undelivered - waiting
    return found
