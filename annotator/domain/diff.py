"""What differs between two versions."""

import json
import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from annotator.domain.version import Recipe

# Past this many words, common ones are not matched, since that takes quadratic time.
_MOST_WORDS_MATCHED_IN_FULL = 2_000


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    before, after = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > _MOST_WORDS_MATCHED_IN_FULL)
    pieces = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
        is_same = kind == "equal"
        pieces += [Piece("same", added)] if is_same else [Piece("removed", removed), Piece("added", added)]
    return [piece for piece in pieces if piece.text]


def differences(old: Recipe, new: Recipe) -> dict[str, list[Piece]]:
    """By the name of each part that differs."""
    before, after = _parts(old), _parts(new)
    if "derived" in (old.kind, new.kind):
        # It has no prompt of its own.
        before, after = {"judge": before["judge"]}, {"judge": after["judge"]}
    elif old.mode != new.mode:
        # Each mode has a template of its own.
        del before["template"]
    return {name: word_diff(before[name], after[name]) for name in before if before[name] != after[name]}


def marked(pieces: list[Piece]) -> str:
    """As `git diff --word-diff` prints it."""
    return "".join({"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}[kind].format(text) for kind, text in pieces)


def _parts(recipe: Recipe) -> dict[str, str]:
    return {
        "judge": recipe.judge,
        "rubric": recipe.rubric,
        "examples": " ".join(f"{example.item_key}={example.label}" for example in recipe.examples),
        "instructions": recipe.instructions,
        "mode": recipe.mode or "",
        "samples": str(recipe.calls_a_verdict),
        "parameters": json.dumps(recipe.parameters, sort_keys=True) if recipe.parameters else "",
        "question": recipe.question,
        "labels": "\n".join(f"{label} {meaning}" for label, meaning in recipe.options.items()),
        "fields": " ".join(recipe.fields),
        "template": recipe.template,
        "weights": recipe.weights,
        "training set": recipe.training[:12],
    }
