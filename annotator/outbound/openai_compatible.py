"""OpenAI's chat completions, which most providers and servers speak."""

import re
from collections.abc import Mapping
from typing import Any

from annotator.domain.cost import Usage
from annotator.domain.one_token import MOST_OPTIONS
from annotator.domain.prompt import Prompt
from annotator.outbound.provider import (
    CUT_OFF,
    REFUSED,
    Completion,
    Connection,
    ProviderError,
    alternatives,
    count,
    left_out,
)

_SAMPLING = ("temperature", "top_p", "seed")
_OPTIONAL = (*_SAMPLING, "logprobs", "reasoning_effort", "prompt_cache", "response_format", "json_schema")
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
# OpenAI's models count the tokens that frame an answer too, and refuse a limit of one.
_FEWEST_COMPLETION_TOKENS = 5
_THINKS_FIRST = "The answer was cut off: the model seems to think before it answers. Use reasoned mode."


class OpenAICompatible:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        key, model = connection.api_key, connection.model
        self.headers: Mapping[str, str] = {}
        if key:
            # An Entra token is a JWT.
            is_azure_key = connection.name == "azure" and not key.startswith("eyJ")
            self.headers = {"api-key": key} if is_azure_key else {"Authorization": f"Bearer {key}"}
        self.notes: dict[str, str] = {}
        generation = float(found[1]) if (found := re.match(r"gpt-(\d+(?:\.\d+)?)", model)) else 0
        self._thinks = bool(5 <= generation < 35 or re.match(r"o\d", model))
        self._marks_cache = 5.6 <= generation < 35
        is_openais = generation or self._thinks or connection.name == "azure" or "//api.openai.com/" in connection.url
        self._token_limit = _TOKEN_LIMITS[bool(is_openais)]
        self._rejected: set[str] = set()
        self._rejected_efforts: set[str] = set()

    def body(self, prompt: Prompt, parameters: Mapping[str, Any]) -> dict[str, Any]:
        rejected = self._rejected
        body: dict[str, Any] = {"model": self._connection.model, "messages": prompt.messages}
        effort = "none" if self._thinks and prompt.wants_one_token else parameters.get("reasoning_effort")
        if effort in self._rejected_efforts:
            self.notes["reasoning_effort"] = left_out(f"reasoning_effort: {effort}")
        elif effort:
            body["reasoning_effort"] = effort
        will_think = self._thinks and body.get("reasoning_effort") != "none"
        for name in filter(parameters.__contains__, _SAMPLING):
            if name in rejected or (will_think and name != "seed"):
                self.notes[name] = left_out(name)
            else:
                body[name] = parameters[name]
        body[self._token_limit] = parameters["max_tokens"]
        if prompt.schema:
            body |= self._format(prompt.schema)
        elif prompt.wants_one_token and not will_think and "logprobs" not in rejected:
            fewest = 1 if self._token_limit == "max_tokens" else _FEWEST_COMPLETION_TOKENS
            body |= {"logprobs": True, "top_logprobs": MOST_OPTIONS, self._token_limit: fewest}
        if self._marks_cache and prompt.system and "prompt_cache" not in rejected:
            # Left to itself, it would pay to cache each item too.
            shared = {"type": "text", "text": prompt.system, "prompt_cache_breakpoint": {"mode": "explicit"}}
            body["messages"][0]["content"] = [shared]
            body["prompt_cache_options"] = {"mode": "explicit"}
        if self._connection.name == "openrouter":
            # Otherwise it drops the schema for a model that cannot follow one, and says nothing.
            body["provider"] = {"require_parameters": True}
        return body

    def read(self, reply: Any, prompt: Prompt) -> Completion:
        choice = reply["choices"][0]
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        problem = None
        if message.get("refusal") or ending == "content_filter":
            problem = REFUSED
        elif ending == "length" and not (prompt.wants_one_token and content):
            problem = _THINKS_FIRST if prompt.wants_one_token else CUT_OFF
        first_tokens = (choice.get("logprobs") or {}).get("content")
        return Completion(str(content), _usage(reply.get("usage")), alternatives(first_tokens), problem)

    def adapt(self, error: ProviderError, body: dict[str, Any], prompt: Prompt) -> None:
        if self._connection.name == "openrouter" and "requested parameters" in error.detail:
            # It does not say which, so they go one by one, the least needed first.
            self._leave_out(set([name for name in _OPTIONAL if name in body][:1]), body)
        if error.fault != "rejected":
            return
        if self._token_limit in body and self._token_limit in error.detail and "limit" not in self._rejected:
            self._token_limit = _TOKEN_LIMITS[self._token_limit == "max_tokens"]
            self._rejected.add("limit")
            return
        self._leave_out({name for name in _OPTIONAL if re.search(rf"(?<![a-z]){name}", error.detail.lower())}, body)

    def _leave_out(self, named: set[str], body: dict[str, Any]) -> None:
        if "reasoning_effort" in named & body.keys():
            self._rejected_efforts.add(body["reasoning_effort"])
        if named & {"response_format", "json_schema"}:
            # One step down: from a schema to any JSON, and from that to none.
            named -= {"response_format", "json_schema"}
            named.add("json_schema" if "json_schema" in body.get("response_format", {}) else "response_format")
            self.notes["response_format"] = left_out("a JSON schema")
        self._rejected |= named

    def _format(self, schema: dict[str, Any]) -> dict[str, Any]:
        if "response_format" in self._rejected:
            return {}
        if "json_schema" in self._rejected:
            return {"response_format": {"type": "json_object"}}
        return {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": schema},
            }
        }


def _usage(given: Any) -> Usage | None:
    if not given or not count(given.get("prompt_tokens")):
        return None
    cache, read = given.get("prompt_tokens_details") or {}, count(given["prompt_tokens"])
    return Usage(
        calls=1,
        input_tokens=read,
        cache_read_tokens=count(cache.get("cached_tokens")),
        cache_write_tokens=count(cache.get("cache_write_tokens")),
        # Where thinking is missing from the completion's count, it is still in the total, and on the bill.
        output_tokens=max(count(given.get("completion_tokens")), count(given.get("total_tokens")) - read),
    )
