"""Make one attempt at one call to a model."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from annotator.domain.cost import Usage, likely_tokens
from annotator.domain.prompt import Prompt
from annotator.domain.text import storable
from annotator.outbound import faults
from annotator.outbound.anthropic import Anthropic
from annotator.outbound.chat_endpoint import ChatEndpoint
from annotator.outbound.cloud_credentials import cloud_signer
from annotator.outbound.ollama import GET_A_MODEL, Ollama
from annotator.outbound.openai_compatible import OpenAICompatible
from annotator.outbound.provider import Adapter, Completion, Connection, ProviderError
from annotator.outbound.transport import Transport

_ADAPTERS: dict[str, Callable[[Connection], Adapter]] = {
    "ollama": Ollama,
    "openai": OpenAICompatible,
    "anthropic": Anthropic,
    "chat": ChatEndpoint,
}
NO_CALLS_LEFT = "The budget of calls is used up. Allow more."
_THINKERS = re.compile(r"claude|gemini|gpt-(5|[6-9]|oss)|(^|/)o\d")
_MOST_ADAPTATIONS = 8
# No server has a smaller context, so a lower count is no sign of a cut.
_SMALLEST_WINDOW = 1_000


class Attempt(NamedTuple):
    body: dict[str, Any]  # as it was last sent
    result: Completion | ProviderError
    seconds: float


def longest_answer(connection: Connection, parameters: Mapping[str, Any]) -> int:
    """In tokens. A model that thinks first needs room for that too."""
    thinks = parameters.get("think") or connection.api == "anthropic" or _THINKERS.search(connection.model)
    return int(parameters.get("max_tokens") or (4_000 if thinks else 800))


class ModelClient:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.adapter = _ADAPTERS[connection.api](connection)
        self.has_answered = False
        self._transport = Transport(connection.url, connection.address, connection.timeout)
        self._sign = cloud_signer(connection) if connection.uses_cloud_credentials else None

    @property
    def notes(self) -> dict[str, str]:
        return self.adapter.notes

    def ask(
        self,
        prompt: Prompt,
        parameters: Mapping[str, Any],
        last_progress: Callable[[], float] = lambda: 0,
        may_send: Callable[[], bool] = lambda: True,
    ) -> Attempt:
        """The timeout runs from the call's start, or from `last_progress` if the calls ahead of it are still ending."""
        parameters = {**parameters, "max_tokens": longest_answer(self.connection, parameters)}
        body = self.adapter.body(prompt, parameters)
        for _ in range(_MOST_ADAPTATIONS):
            if not may_send():
                return Attempt(body, ProviderError(NO_CALLS_LEFT, "fatal"), 0)
            attempt = self._send(body, prompt, last_progress)
            if not isinstance(attempt.result, ProviderError) or attempt.result.fault in ("passing", "throttled"):
                break
            self.adapter.adapt(attempt.result, body, prompt)
            if (body := self.adapter.body(prompt, parameters)) == attempt.body:
                break
        return attempt

    def _send(self, body: dict[str, Any], prompt: Prompt, last_progress: Callable[[], float]) -> Attempt:
        connection, payload, started = self.connection, json.dumps(body).encode(), time.monotonic()
        result: Completion | ProviderError
        try:
            headers = {**self.adapter.headers, **self._sign(payload)} if self._sign else self.adapter.headers
            response = self._transport.send(
                payload, headers, lambda: max(started, last_progress()) + connection.timeout - time.monotonic()
            )
            if response.status != 200:
                raise faults.refusal(
                    connection, response.status, response.headers, response.body.decode(errors="replace")
                )
            result = self._read(response.body, prompt)
            self.has_answered = True
        except ProviderError as error:
            is_absent = error.fault == "unreachable" and connection.name == "ollama"
            result = ProviderError(f"{error} {GET_A_MODEL}", "unreachable") if is_absent else error
        return Attempt(body, result, time.monotonic() - started)

    def _read(self, content: bytes, prompt: Prompt) -> Completion:
        try:
            reply = json.loads(content)
            if within := faults.error_within(reply):
                raise faults.refusal(self.connection, within[0], {}, json.dumps(within[1]))
            completion = self.adapter.read(reply, prompt)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            message = f"{self.connection.address} did not answer as the {self.connection.api} API does. Check base_url."
            raise ProviderError(message, "passing") from error
        text, usage = storable(completion.text), completion.usage
        problem = completion.problem and storable(completion.problem)
        if usage is None:
            usage = Usage(1, likely_tokens(*prompt.texts), 0, 0, likely_tokens(text), guessed_calls=1)
        elif self.connection.api != "chat" and _was_cut(prompt, usage.input_tokens):
            problem = f"{faults.TOO_LONG} The server read only {usage.input_tokens:,} tokens of it."
        return completion._replace(text=text, usage=usage, problem=problem)


def _was_cut(prompt: Prompt, tokens_read: int) -> bool:
    """Some servers drop what does not fit and say nothing, but their count gives them away."""
    if tokens_read < _SMALLEST_WINDOW:
        return False
    text = " ".join(prompt.texts)
    # Every word and number is at least a token, as are every two characters of a script without spaces.
    fewest = len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_][^\s\u3040-\u9fff]*", text))
    fills_a_window = tokens_read >= 2_047 and any((tokens_read + spare).bit_count() == 1 for spare in (0, 1))
    return tokens_read < 0.9 * fewest or (fills_a_window and likely_tokens(text) > 1.15 * tokens_read)
