"""What every model provider offers, and how it fails."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from annotator.domain.prompt import Prompt

Fault = Literal[
    "passing",  # worth another try
    "unreachable",  # worth another try only if the server has answered before
    "item",  # this item cannot be judged
    "fatal",  # no item can be judged
]


class ProviderError(Exception):
    def __init__(self, message: str, fault: Fault, *, retry_after: float = 0, raw: str | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.raw = raw


@dataclass(frozen=True, kw_only=True)
class Connection:
    name: str
    base_url: str
    api_key: str | None = field(repr=False)
    timeout: float

    @property
    def address(self) -> str:
        """The URL for messages, without any credentials in it."""
        scheme, separator, rest = self.base_url.rpartition("://")
        return scheme + separator + rest.rpartition("@")[2].partition("?")[0]

    def timed_out(self) -> ProviderError:
        return ProviderError(
            f"{self.address} gave no answer in {self.timeout:g} seconds. "
            "Raise ai_config.timeout, or lower the concurrency.",
            "passing",
        )

    def refused(self, status: int, detail: str, retry_after: float = 0) -> ProviderError:
        # Servers quote a wrong key back, and this message is stored and shown.
        detail = (detail.replace(self.api_key, "[key]") if self.api_key else detail)[:500].strip().rstrip(".")
        message = f"{self.address} answered {status}: {detail}."
        if status in (401, 402, 403):
            return ProviderError(f"{message} Check the API key for {self.name}.", "fatal")
        if status in (404, 405) or 300 <= status < 400:
            return ProviderError(f"{message} Check the model's name and base_url.", "fatal")
        passing = status in (408, 409, 429) or status >= 500
        return ProviderError(message, "passing" if passing else "item", retry_after=retry_after)


def cut_off(raw: str) -> ProviderError:
    return ProviderError("The answer was cut off. Raise ai_config.max_tokens.", "item", raw=raw)


class Provider(Protocol):
    concurrency: int

    def complete(self, model: str, prompt: Prompt, parameters: Mapping[str, Any]) -> str:
        """Return the model's answer, or raise ProviderError."""
