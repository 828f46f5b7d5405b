"""Ollama's own API."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from annotator.domain.cost import Usage, likely_tokens
from annotator.domain.errors import WorkFailed
from annotator.domain.one_token import MOST_OPTIONS
from annotator.domain.prompt import Prompt
from annotator.outbound.provider import Completion, Connection, ProviderError, alternatives, count

GET_A_MODEL = "Install Ollama from ollama.com, start it with `ollama serve`, and run `ollama pull llama3.2`."
_CUT_OFF = "The answer was cut off. Raise ai_config.max_tokens, or num_ctx if the item nearly fills the context."
_LISTING_SECONDS = 3
_USUAL_WINDOW = 4_096
# A larger one can take more memory than the machine has, so that is the user's to ask for.
_LARGEST_WINDOW = 32_768


class Ollama:
    def __init__(self, connection: Connection) -> None:
        self._model = connection.model
        self.headers = _headers(connection)
        self.notes: dict[str, str] = {}
        self._window: int | None = None

    def body(self, prompt: Prompt, parameters: Mapping[str, Any]) -> dict[str, Any]:
        options = {name: parameters[name] for name in ("temperature", "top_p", "seed", "num_ctx") if name in parameters}
        if self._window:
            options.setdefault("num_ctx", self._window)
        answer = {"format": prompt.schema} if prompt.schema else {}
        one_token = {"logprobs": True, "top_logprobs": MOST_OPTIONS} if prompt.wants_one_token else {}
        return {
            "model": self._model,
            "messages": prompt.messages,
            **answer,
            **one_token,
            "stream": False,
            "think": bool(prompt.schema and parameters.get("think")),
            "options": options | {"num_predict": 1 if one_token else parameters["max_tokens"]},
            # Otherwise Ollama drops what does not fit, the rubric first, and says nothing.
            "truncate": False,
            "shift": False,
        }

    def read(self, reply: Any, prompt: Prompt) -> Completion:
        read, written = count(reply.get("prompt_eval_count")), count(reply.get("eval_count"))
        return Completion(
            text=str(reply["message"].get("content") or ""),
            usage=Usage(calls=1, input_tokens=read, output_tokens=written) if read or written else None,
            alternatives=alternatives(reply.get("logprobs")),
            problem=_CUT_OFF if not prompt.wants_one_token and reply.get("done_reason") == "length" else None,
            queued_seconds=_queued_seconds(reply),
        )

    def adapt(self, error: ProviderError, body: dict[str, Any], prompt: Prompt) -> None:
        """A window only grows, since each change reloads the model."""
        tried = body["options"].get("num_ctx")
        needed = likely_tokens(*prompt.texts) + body["options"]["num_predict"]
        if error.fault == "too long" and tried == self._window and needed <= _LARGEST_WINDOW:
            self._window = min(max(1 << needed.bit_length(), 2 * (tried or _USUAL_WINDOW)), _LARGEST_WINDOW)
            self.notes["num_ctx"] = f"A context of {self._window:,} tokens was asked for, to fit a long item."


def installed_models(connection: Connection) -> list[str]:
    # Loaded on use: it takes longer than a few hundred calls do.
    import httpx
    import ollama

    root = connection.url.removesuffix("/api/chat")
    try:
        client = ollama.Client(root, timeout=_LISTING_SECONDS, follow_redirects=False, headers=_headers(connection))
        names = [entry.model or "" for entry in client.list().models]
    except (ConnectionError, httpx.HTTPError, ollama.ResponseError, ValueError, TypeError) as error:
        remedy = "It is running, but busy or stuck." if isinstance(error, httpx.ReadTimeout) else GET_A_MODEL
        raise WorkFailed(
            f"Ollama does not answer at {connection.address.removesuffix('/api/chat')}. {remedy}"
        ) from error
    return list(dict.fromkeys(name.removesuffix(":latest") for name in names if "embed" not in name))


def weights_digest(connection: Connection) -> str | None:
    """Pulling a model again can bring other weights under the same name. None: the server does not say."""
    from annotator.outbound.transport import Transport

    deadline = time.monotonic() + _LISTING_SECONDS
    with suppress(ProviderError, ValueError, LookupError, TypeError):
        tags = Transport(connection.url.removesuffix("chat") + "tags", connection.address, _LISTING_SECONDS)
        for entry in json.loads(tags.send(None, _headers(connection), lambda: deadline - time.monotonic()).body)[
            "models"
        ]:
            if entry["model"] in (connection.model, f"{connection.model}:latest"):
                return str(entry["digest"])
    return None


def _queued_seconds(reply: Any) -> float:
    """What is left of a call's time once loading, reading and writing are taken off."""
    total, load, reading, writing = (
        value if isinstance(value := reply.get(f"{part}_duration"), int) and 0 < value < 2**63 else 0
        for part in ("total", "load", "prompt_eval", "eval")
    )
    return max(total - load - reading - writing, 0) / 1e9 if reading or writing else 0


def _headers(connection: Connection) -> Mapping[str, str]:
    return {"Authorization": f"Bearer {connection.api_key}"} if connection.api_key else {}
