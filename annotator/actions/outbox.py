"""Deliver events by email and by webhook, and keep the log of that."""

import base64
import logging
import secrets
import time
from typing import Any

from annotator.actions import defined
from annotator.actions.project import Project
from annotator.domain.errors import NotFound, WorkFailed
from annotator.domain.webhook import Receiver, Webhook
from annotator.store import events
from annotator.store.events import Delivery

PAGE_SIZE = 50
# Before each further try. Together they bridge most of a day.
_WAITS = (2, 10, 60, 300, 1_800, 7_200, 18_000, 36_000)
_LONGEST_ATTEMPT_SECONDS = 120
_log = logging.getLogger(__name__)


def add_webhook(project: Project, receiver: Receiver) -> Webhook:
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook.read({**receiver.model_dump(), "secret": secret})
    defined.save(project, webhook.id, webhook, must_be_new=True)
    return webhook


def delete_webhook(project: Project, webhook_id: str) -> None:
    webhook = defined.delete(project, Webhook, webhook_id)
    with project.store.write() as db:
        events.give_up(db, webhook.address, "The webhook was deleted.")


def send_test(project: Project, webhook_id: str) -> None:
    with project.store.write() as db:
        events.add_event(db, "webhook.test", {}, webhook=[defined.find(project, Webhook, webhook_id).address])


def webhook_documents(project: Project) -> list[dict[str, Any]]:
    in_config = defined.configured(project.host, Webhook)
    return [
        {"id": key, "address": each.address, "events": each.events, "in_config": key in in_config}
        for key, each in defined.all_of(project, Webhook).items()
    ]


def log(project: Project, before: int | None) -> list[Delivery]:
    return events.latest_deliveries(project.store.db, PAGE_SIZE, before)


def delivery_document(delivery: Delivery) -> dict[str, Any]:
    plain = {
        name: getattr(delivery, name) for name in ("id", "channel", "address", "attempts", "delivered_at", "error")
    }
    state = "delivered" if delivery.delivered_at else "given up" if delivery.due is None else "pending"
    return {**plain, "state": state, "event_id": delivery.event.id, "type": delivery.event.type}


def resend(project: Project, delivery_id: int) -> None:
    with project.store.write() as db:
        if not (delivery_id < 2**63 and events.send_again(db, delivery_id)):
            raise NotFound(f"There is no delivery {delivery_id}.")


def due_addresses(project: Project) -> list[tuple[str, str]]:
    return events.due_addresses(project.store.db)


def deliver_to(project: Project, channel: str, address: str) -> str | None:
    """What is due, up to the first failure, which it returns. Only a kill after sending can send one twice."""
    while not project.stopping.is_set() and (delivery := events.next_due(project.store.db, channel, address)):
        with project.store.write() as db:
            if not events.claim_delivery(db, delivery, time.time() + _LONGEST_ATTEMPT_SECONDS):
                continue
        error, again_at = None, None
        try:
            (_mail if channel == "email" else _post)(project, delivery)
        except WorkFailed as problem:
            error = str(problem)
            again_at = time.time() + _WAITS[delivery.attempts] if delivery.attempts < len(_WAITS) else None
        with project.store.write() as db:
            events.end_attempt(db, delivery.id, error, again_at)
        if error:
            _log.info("Delivery %d to %r failed at try %d: %r", delivery.id, address, delivery.attempts + 1, error)
            return error
    return None


def _mail(project: Project, delivery: Delivery) -> None:
    # Loaded on use, like the webhooks' client, since few servers ever send any.
    from annotator.outbound.mail import send_mail

    smtp, (headline, facts, path) = project.host.online.smtp, delivery.event.wording
    if smtp is None:
        raise WorkFailed("The config names no mail server under smtp.")
    send_mail(smtp, delivery.address, headline, facts, project.link(path), f"<{delivery.token}@annotator>")


def _post(project: Project, delivery: Delivery) -> None:
    from annotator.outbound.webhooks import post_event

    event, known = delivery.event, defined.all_of(project, Webhook).values()
    webhook = next((each for each in known if each.address == delivery.address), None)
    if webhook is None or webhook.problem:
        raise WorkFailed((webhook and webhook.problem) or "The config no longer has this webhook.")
    payload = {
        "type": event.type,
        "timestamp": event.created_at,
        "data": event.data,
        "url": project.link(event.wording.path),
    }
    post_event(webhook, f"msg_{delivery.token}", payload)
