"""Read a verdict out of a model's answer, or say why there is none."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from annotator.domain.criterion import match_label
from annotator.domain.errors import listed, quoted
from annotator.domain.rating import Verdict, failure
from annotator.domain.text import folded, storable

_THINKING_STARTS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(r'\{\s*"')
_DECORATION = " \t\r\n*_`\"'“”.!"
_MOST_OBJECTS = 100
# Numbers stay text, so that the label 1.10 is not 1.1. Models put raw line breaks inside strings.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def parse_answer(raw: str, labels: tuple[str, ...]) -> Verdict:
    raw = storable(raw)
    text = _without_thinking(raw)
    if not text.strip():
        return failure("The model gave no answer.", raw)
    answers = [found for found in _objects(text) if "label" in found] or [{"label": text}]
    named = {_label(answer["label"], labels) for answer in answers}
    if len(named) > 1:
        return failure("The answer gives more than one label.", raw)
    label, answer = named.pop(), answers[-1]
    if label is None:
        return failure(f"{quoted(answer['label'])} is not one of the labels: {listed(labels)}.", raw)
    return Verdict(
        label=label,
        confidence=_confidence(answer.get("confidence")),
        reasoning=_reason(answer),
        raw=raw,
    )


def parse_reason(raw: str) -> str:
    text = _without_thinking(storable(raw)).strip()
    return next(map(_reason, _objects(text)), text)


def parse_text(raw: str, key: str) -> str:
    """Empty if the answer has no such text."""
    found = (each.get(key) for each in _objects(_without_thinking(storable(raw))))
    return next((storable(text).replace("\r\n", "\n").strip() for text in found if isinstance(text, str)), "")


def parse_reply(raw: str) -> Verdict:
    """A chat's reply, as the reasoning of a verdict with an empty label."""
    raw = storable(raw)
    text = (_without_thinking(raw) if _THINKING_STARTS.match(raw) else raw).strip()
    return Verdict(label="", reasoning=text) if text else failure("The reply was empty.", raw)


def _reason(answer: dict[str, Any]) -> str:
    return storable(str(answer.get("reasoning") or answer.get("reason") or answer.get("explanation") or "")).strip()


def _without_thinking(raw: str) -> str:
    if _THINKING_STARTS.match(raw):
        return "".join(_THINKING_ENDS.split(raw, maxsplit=1)[1:])
    try:
        _DECODER.decode(raw)
    except ValueError, RecursionError:
        # Some chat templates open the thinking block themselves, so only its end is in the answer.
        return _THINKING_ENDS.split(raw, maxsplit=1)[-1]
    return raw


def _objects(text: str) -> Iterator[dict[str, Any]]:
    end = 0
    for start in islice(_OBJECT_STARTS.finditer(text), _MOST_OBJECTS):
        if start.start() < end:
            continue
        try:
            found, end = _DECODER.raw_decode(text, start.start())
        except ValueError, RecursionError:
            continue
        yield {folded(key): value for key, value in found.items()}


def _label(value: Any, labels: tuple[str, ...]) -> str | None:
    if not isinstance(value, str | bool):
        return None
    text = str(value)
    return match_label(text, labels) or match_label(text.lstrip(_DECORATION[:-2]).rstrip(_DECORATION), labels)


def _confidence(value: Any) -> float | None:
    """A share from 0 to 1. Anything else is unknown: an 8 could be out of 10 or of 100."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        return None
    if text.endswith("%") or number > 10:
        number /= 100
    return number if 0 <= number <= 1 else None
