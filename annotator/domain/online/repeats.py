"""Have each of an agent's replies stand once in what a judge reads. A pointer keeps the place of a repeat."""

from collections.abc import Mapping
from typing import Any

from annotator.domain.item import unpacked

AGENT_ROLES = ("assistant", "agent", "ai", "bot", "gpt", "model")
_THE_OUTPUT = "(the same as the output)"
# Elsewhere the same text is no reply: a step's name, or what a tool was given.
_ANSWER_KEYS = frozenset(
    ("output", "outputs", "result", "response", "reply", "completion", "choices", "message", "content", "text", "value")
)
_DEEPEST = 8


def without_repeats(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Of a run's fields. A reply that the agent itself gave twice stays twice."""
    output, messages, shorter = _plain(fields.get("output")), list(fields.get("messages", ())), dict(fields)
    replies = [place for place, message in enumerate(messages) if _is_reply(message)]
    pointers = {
        text.strip(): f"(the same as message {place + 1})"
        for place in replies
        if isinstance(text := _content(messages[place]), str) and text.strip()
    }
    if replies:
        messages[replies[-1]] = _with_pointers(messages[replies[-1]], output, {})
        shorter["messages"] = messages
    if "traces" in fields:
        shorter["traces"] = [_with_pointers(trace, output, pointers) for trace in fields["traces"]]
    return shorter


def _content(message: Mapping[str, Any]) -> Any:
    return message.get("content", message.get("value"))


def _is_reply(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and str(message.get("role") or message.get("from")).lower() in AGENT_ROLES
        and bool(_content(message))
    )


def _plain(value: Any) -> Any:
    """A reply in JSON is often an object in one place and text in another."""
    return unpacked(value.strip()) if isinstance(value, str) else value


def _with_pointers(whole: Any, output: Any, pointers: Mapping[str, str], depth: int = 0) -> Any:
    def answer(part: Any) -> Any:
        if output and isinstance(part, str | dict | list) and _plain(part) == output:
            return _THE_OUTPUT
        if isinstance(part, str):
            return pointers.get(part.strip(), part)
        return _with_pointers(part, output, pointers, depth + 1) if depth < _DEEPEST else part

    if isinstance(whole, dict):
        return {key: answer(part) if key in _ANSWER_KEYS else part for key, part in whole.items()}
    return list(map(answer, whole)) if isinstance(whole, list) else whole
