"""Anthropic's Messages, also on Bedrock and Vertex AI."""

import re
from collections.abc import Mapping
from typing import Any

from annotator.domain.cost import Usage
from annotator.domain.prompt import Prompt
from annotator.outbound.faults import TOO_LONG
from annotator.outbound.provider import CUT_OFF, REFUSED, Completion, Connection, ProviderError, count, left_out

API_VERSION = "2026-10-21"
_PROBLEMS = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": TOO_LONG,
    "refusal": REFUSED,
    "schema_enforcement_failed": "The model could not keep to the answer's schema.",
}


class Anthropic:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        headers = {"anthropic-version": API_VERSION}
        if key := connection.api_key:
            headers |= (
                {"Authorization": f"Bearer {key}"} if connection.name in ("bedrock", "vertex") else {"x-api-key": key}
            )
        self.headers: Mapping[str, str] = headers
        self.notes: dict[str, str] = {}
        self._rejected: set[str] = set()

    def body(self, prompt: Prompt, parameters: Mapping[str, Any]) -> dict[str, Any]:
        # This version of the API has no sampling parameters.
        self.notes |= {name: left_out(name) for name in ("temperature", "top_p", "seed") if name in parameters}
        output = {
            "format": prompt.schema and {"type": "json_schema", "schema": prompt.schema},
            "effort": parameters.get("reasoning_effort"),
        }
        output = {name: value for name, value in output.items() if value and name not in self._rejected}
        cached = {} if "cache_control" in self._rejected else {"cache_control": {"type": "ephemeral"}}
        is_vertex = self._connection.name == "vertex"
        return {
            **({"anthropic_version": API_VERSION} if is_vertex else {"model": self._connection.model}),
            # Even for one character, since the limit takes in any thinking.
            "max_tokens": parameters["max_tokens"],
            **({"system": [{"type": "text", "text": prompt.system, **cached}]} if prompt.system else {}),
            "messages": prompt.turns,
            **({"output_config": output} if output else {}),
        }

    def read(self, reply: Any, prompt: Prompt) -> Completion:
        text = "".join(block["text"] for block in reply["content"] or () if block["type"] == "text")
        problem = _PROBLEMS.get(reply.get("stop_reason"))
        if problem and (category := (reply.get("stop_details") or {}).get("category")):
            problem = f"{problem} Category: {category}."
        return Completion(text, _usage(reply.get("usage")), (), problem)

    def adapt(self, error: ProviderError, body: dict[str, Any], prompt: Prompt) -> None:
        if error.fault == "rejected":
            named = set(re.findall(r"\b(?:format|effort|cache_control)\b", error.detail))
            named = named or ({"format", "effort"} if "output_config" in error.detail else set())
            self._rejected |= named
            self.notes |= {name: left_out(name) for name in named}


def _usage(given: Any) -> Usage | None:
    if not given:
        return None
    read, written = count(given.get("cache_read_input_tokens")), count(given.get("cache_creation_input_tokens"))
    return Usage(1, count(given.get("input_tokens")) + read + written, read, written, count(given.get("output_tokens")))
