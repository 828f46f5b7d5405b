"""What every kind of model server is asked and answers, and how it fails."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from annotator.domain.cost import Usage
from annotator.domain.one_token import Alternatives
from annotator.domain.prompt import Prompt
from annotator.domain.task import Api, Endpoint

Fault = Literal[
    "passing",  # worth another try
    "throttled",  # worth another try after a wait, however often
    "unreachable",  # worth another try only if the server has answered before
    "too long",  # this item does not fit the model
    "item",  # this item cannot be judged
    "rejected",  # the server objects, perhaps to this item and perhaps to every one
    "fatal",  # no item can be judged
]


class ProviderError(Exception):
    def __init__(
        self, message: str, fault: Fault, *, retry_after: float = 0, detail: str = "", is_timeout: bool = False
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.detail = detail  # in the server's own words
        self.is_timeout = is_timeout

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from a cluster's worker."""
        return type(self), (str(self), self.fault), vars(self)


class Completion(NamedTuple):
    text: str
    usage: Usage | None = None
    alternatives: Alternatives = ()
    problem: str | None = None  # why the text is no verdict, though it is paid for
    queued_seconds: float = 0  # for its turn at the server, where that says


CUT_OFF = "The answer was cut off. Raise ai_config.max_tokens."
REFUSED = "The model refused to rate this item."


class Remote(NamedTuple):
    """What a cluster's worker makes its own connection from. It holds no key."""

    scheduler: str
    model: str
    endpoint: Endpoint


@dataclass(frozen=True, kw_only=True)
class Connection:
    name: str  # of the provider
    model: str
    api: Api
    url: str  # that calls are posted to
    api_key: str | None = field(repr=False)
    uses_cloud_credentials: bool
    region: str
    timeout: float
    concurrency: int | None
    requests_per_minute: float | None
    tokens_per_minute: float | None
    remote: Remote | None = None

    @property
    def address(self) -> str:
        """The URL for messages, without any credentials in it."""
        scheme, separator, rest = self.url.rpartition("://")
        return scheme + separator + rest.rpartition("@")[2].partition("?")[0]


class Adapter(Protocol):
    """One API's shapes. It learns what its model rejects, and so is kept for as long as the process runs."""

    headers: Mapping[str, str]
    notes: dict[str, str]  # by parameter, what the user should know of it

    def body(self, prompt: Prompt, parameters: Mapping[str, Any]) -> dict[str, Any]: ...

    def read(self, reply: Any, prompt: Prompt) -> Completion:
        """May raise LookupError, TypeError or AttributeError on a reply of another shape."""

    def adapt(self, error: ProviderError, body: dict[str, Any], prompt: Prompt) -> None:
        """Change later bodies, if the server's objection to this one can be met."""


def left_out(parameter: str) -> str:
    return f"The model does not take {parameter}, so it was left out."


def count(value: Any) -> int:
    """A number of tokens, which servers also give as null."""
    return value if isinstance(value, int) and 0 < value < 2**40 else 0


def alternatives(first_tokens: Any) -> Alternatives:
    """From the list that OpenAI and Ollama both give, with an entry for each token written."""
    if not first_tokens:
        return ()
    entries = first_tokens[0].get("top_logprobs") or [first_tokens[0]]
    # JSON has no minus infinity, so an impossible token comes as null.
    listed = [(str(entry["token"]), float(entry["logprob"])) for entry in entries if entry["logprob"] is not None]
    return () if any(math.isnan(logprob) for _, logprob in listed) else listed
