"""Decide what a server's error means: try again, wait, give up on the item, or stop."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from annotator.domain.text import storable
from annotator.outbound.provider import REFUSED, Connection, Fault, ProviderError

TOO_LONG = "The item is too long for the model's context."
_OUT_OF_MONEY = re.compile(
    r"credit_balance_exhausted|billing_not_active|_spend_limit_(exceeded|reached)|organization_usage_limit_exceeded"
    r"|insufficient_quota|credit balance is too low"
)
# Servers written in Go also call a request's deadline its context.
_CONTEXT = "context(?! deadline| cancel)"
_TOO_LONG = re.compile(
    rf"{_CONTEXT}.{{0,60}}(exceed|longer|too )|(exceed|longer|maximum).{{0,60}}{_CONTEXT}|(prompt|input) is too long",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|moderation|flagged", re.IGNORECASE)
_BAD_KEY = re.compile(r"API.key.(not.valid|invalid)|valid API key", re.IGNORECASE)
_BAD_MODEL = re.compile(
    r"model_not_found|not a valid model|(invalid|unknown) model|model identifier is invalid", re.IGNORECASE
)


def error_within(reply: Any) -> tuple[int, Any] | None:
    """The status and the error of a 200 that holds one."""
    with suppress(LookupError, TypeError, AttributeError):
        reply = reply[0] if isinstance(reply, list) else reply
        if error := reply.get("error") or reply["choices"][0].get("error"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return int(code) if re.fullmatch("[45][0-9]{2}", code) else 502, {"error": error}
    return None


def refusal(connection: Connection, status: int, headers: Mapping[str, str], body: str) -> ProviderError:
    # Servers quote a wrong key back, and this message is stored and shown.
    body = (body.replace(connection.api_key, "[key]") if connection.api_key else body)[:10_000]
    wait = _retry_after(headers)
    fault, remedy = _meaning(connection, status, body, has_wait=wait is not None)
    if (told := headers.get("x-should-retry")) == "true" and fault != "throttled":
        fault = "passing"
    elif told == "false" and fault in ("passing", "throttled"):
        fault = "fatal" if fault == "throttled" else "rejected"
    message = f"{connection.address} answered {status}: {_words(body)[:400].strip().rstrip('.')}. {remedy}"
    return ProviderError(storable(message.strip()), fault, retry_after=wait or 0, detail=body, is_timeout=status == 504)


def _meaning(connection: Connection, status: int, body: str, *, has_wait: bool) -> tuple[Fault, str]:
    if _OUT_OF_MONEY.search(body) or (status == 402 and not has_wait):
        return "fatal", f"Check the credit and the spending limit at {connection.name}."
    if status in (402, 429):
        return "throttled", ""
    if status == 413 or _TOO_LONG.search(body):
        return "too long", TOO_LONG
    if status in (400, 403) and _FILTERED.search(body):
        return "item", REFUSED
    if status == 403 and connection.api == "chat":
        # A chatbot's guard may turn away one message, and take the next.
        return "rejected", ""
    if status in (401, 403) or _BAD_KEY.search(body):
        return "fatal", f"Check the API key for {connection.name}."
    if status == 404 and connection.api == "ollama" and "model" in body:
        return "fatal", f"Run `ollama pull {connection.model}`, or choose a model that is there."
    if status in (404, 405) or status < 400 or _BAD_MODEL.search(body):
        return "fatal", "Check the model's name and base_url."
    return "passing" if status in (408, 409, 424) or status >= 500 else "rejected", ""


def _words(body: str) -> str:
    """The message inside an error's JSON, or else all of it."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        reply = json.loads(body)
        error = (reply[0] if isinstance(reply, list) else reply)["error"]
        return error if isinstance(error, str) else str(error["message"])
    return body or "no reason given"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,10}(\.[0-9]+)?", text := headers.get(name, "").strip()):
            return float(text) * unit
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return None
