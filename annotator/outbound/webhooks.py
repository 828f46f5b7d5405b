"""Post an event, signed as Standard Webhooks."""

import json
from datetime import UTC, datetime
from typing import Any

import requests
from standardwebhooks import Webhook as Signer

from annotator.domain.errors import WorkFailed
from annotator.domain.webhook import Webhook

_TIMEOUT_SECONDS = 15


def post_event(webhook: Webhook, message_id: str, payload: dict[str, Any]) -> None:
    """`message_id` is the same on each try. The receiver's answer is not read, so it cannot be shown."""
    body, now = json.dumps(payload), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "annotator",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, body),
    }
    try:
        with requests.post(
            webhook.url, body, headers=headers, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
        ) as answer:
            status = answer.status_code
    except requests.Timeout as error:
        raise WorkFailed(f"It gave no answer in {_TIMEOUT_SECONDS} seconds.") from error
    except (OSError, ValueError) as error:
        # The error's own words would give the whole address away.
        raise WorkFailed(f"It could not be reached ({type(error).__name__}).") from error
    if not 200 <= status < 300:
        raise WorkFailed(f"It answered {status}." + " Redirects are not followed." * (300 <= status < 400))
