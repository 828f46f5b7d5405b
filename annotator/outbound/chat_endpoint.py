"""The user's own chatbot or generator, behind any address that takes a conversation as JSON."""

from collections.abc import Mapping
from typing import Any

from annotator.domain.item import as_text
from annotator.domain.prompt import Prompt
from annotator.outbound.openai_compatible import OpenAICompatible
from annotator.outbound.provider import Completion, ProviderError

_REPLY_KEYS = ("reply", "content", "text", "output", "profile")


class ChatEndpoint(OpenAICompatible):
    def body(self, prompt: Prompt, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """The endpoint's settings are its own."""
        return {"model": self._connection.name, "messages": prompt.messages}

    def read(self, reply: Any, prompt: Prompt) -> Completion:
        if "choices" in reply:
            return super().read(reply, prompt)
        if (key := next((key for key in _REPLY_KEYS if key in reply), None)) is None:
            raise ProviderError(
                f'{self._connection.name} must answer with JSON such as {{"reply": "Hello"}}.', "rejected"
            )
        return Completion(as_text(reply[key]))
