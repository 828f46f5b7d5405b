"""One run of an agent, and what a judge is shown of it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from annotator.domain.errors import BadInput
from annotator.domain.item import as_text
from annotator.domain.online.repeats import AGENT_ROLES, without_repeats
from annotator.domain.request import Request

COMPLETED = "completed"
FAILED = ("failed", "error", "cancelled", "canceled", "timeout")
MOST_TRACES = 100
RUN_FIELDS = ("input", "output", "messages", "error", "context", "status", "duration_ms", "usage", "traces")
AGENT_PROMPT = "agent_system_prompt"
_SPEAKERS = ("user", "customer", "human", "teammate", *AGENT_ROLES)

_NUMBER_AS_TEXT = BeforeValidator(lambda given: str(given) if type(given) is int else given)
Key = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), _NUMBER_AS_TEXT]
AgentName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class AgentRun(Request):
    id: Key | None = None
    agent: AgentName
    input: Any = None
    output: Any = None
    error: Any = None
    context: dict[str, Any] | None = None
    status: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=40)] = (
        COMPLETED
    )
    duration_ms: Annotated[int | float, Field(ge=0, le=10**15)] | None = None
    usage: dict[str, Any] | None = None
    system_prompt: str | None = None
    messages: list[Any] | None = None
    traces: list[Any] | None = None

    @property
    def opening(self) -> Any:
        """What the agent was asked."""
        return (
            self.input if self.input is not None else next(iter(without_events(self.messages or ())), {}).get("content")
        )

    def shown(self) -> dict[str, Any]:
        """As an item's fields. Whether the agent's prompt is shown is up to each judge."""
        return without_repeats(self._in_full())

    def reads_as(self, fields: Mapping[str, Any]) -> bool:
        """Whether an item is of this run as it is now. Those that earlier releases made have its repeats."""
        return fields in (self.shown(), self._in_full())

    def _in_full(self) -> dict[str, Any]:
        instructions = [as_text(each.get("content")) for each in self.messages or () if _instructs(each)]
        fields = {name: getattr(self, name) for name in RUN_FIELDS}
        fields[AGENT_PROMPT] = self.system_prompt or "\n\n".join(instructions)
        fields["messages"] = [each for each in self.messages or () if not _instructs(each)]
        fields["traces"] = (self.traces or [])[-MOST_TRACES:]
        return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _instructs(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") in ("system", "developer")


def without_events(messages: Sequence[Any]) -> list[dict[str, Any]]:
    """What the two sides said to each other: no instructions, tool calls, results or events."""
    said = []
    for message in messages:
        if isinstance(message, dict) and message.get("type", "message") == "message":
            role, content = message.get("role") or message.get("from"), message.get("content", message.get("value"))
            if isinstance(content, list):
                parts = (part.get("text") if isinstance(part, dict) else part for part in content)
                content = "\n".join(part for part in parts if isinstance(part, str))
            if str(role).lower() in _SPEAKERS and content not in (None, ""):
                said.append({"role": role, "content": content})
    return said


def _has_speech(messages: list[Any]) -> list[Any]:
    if not without_events(messages):
        raise ValueError("no message has both a role, such as user or assistant, and content")
    return messages


class Conversation(Request):
    id: Key
    messages: Annotated[list[Any], AfterValidator(_has_speech)]
    checks: Annotated[dict[str, bool], Field(max_length=50)] = Field(default_factory=dict)  # whether each one passed


def check_distinct(conversations: Sequence[Conversation]) -> None:
    seen: set[str] = set()
    for each in conversations:
        if each.id in seen:
            raise BadInput(f"Two conversations have the id {each.id!r}. Give each its own.")
        seen.add(each.id)
