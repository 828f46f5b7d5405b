"""Write a gold set's datasheet as Markdown."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from annotator.domain.assignment import sample_remark
from annotator.domain.figures import decimal, interval
from annotator.domain.text import counted

_MARKUP = re.compile(r"[\\`*_\[\]<>&|#~!]")


def write_datasheet(facts: Mapping[str, Any]) -> str:
    return "\n".join(_lines(facts))


def _lines(facts: Mapping[str, Any]) -> Iterator[str]:
    choice = facts["choice"]
    filters = [
        choice["basis"] and f"{choice['basis']} labels",
        choice["min_agreement"] and f"agreement of at least {choice['min_agreement']:g}",
        choice["min_votes"] and f"at least {counted(choice['min_votes'], 'vote')}",
    ]
    yield f"# Gold set: {_text(facts['task'])}\n"
    if facts["description"]:
        yield f"About the task: {_text(facts['description'])}\n"
    if "snapshot" in facts:
        yield f"- Snapshot: {_text(facts['snapshot'])}"
    # A snapshot of an earlier format has no credit, and no scheme's only_for or items.
    for name, text in facts.get("credit", {}).items():
        yield f"- {name.capitalize()}: {_text(text)}"
    yield f"- Made: {facts['made_at']}"
    yield f"- Rows: {facts['rows']:,}, one for each item and scheme, out of {counted(facts['task_items'], 'item')}"
    yield f"- Filters: {', '.join(filter(None, filters)) or 'none'}"
    yield f"- Raters: {'under pseudonyms' if choice['pseudonymous'] else 'under their names'}"
    yield f"- SHA-256 of the rows as JSON Lines: `{facts['sha256']}`\n"
    yield "Gold is the adjudicated label, else the plurality of the votes. `blind` means that it was decided without"
    yield "sight of a model's verdict, and `assisted` that it was not.\n"
    if facts["instructions"]:
        yield f"## Instructions to the raters\n\n{_block(facts['instructions'])}\n"
    if choice["min_agreement"]:
        yield "Items on which people disagreed are filtered out, so these are easier than the task's.\n"
    for name, scheme in facts["schemes"].items():
        yield from _scheme(name, scheme, scheme.get("items", facts["task_items"]))


def _scheme(name: str, scheme: Mapping[str, Any], items: int) -> Iterator[str]:
    yield f"## Scheme: {_text(name)}\n"
    yield f"- Question: {_text(scheme['question'])}"
    for field, values in scheme.get("only_for", {}).items():
        yield f"- Asked only where {_text(field)} is {' or '.join(map(_text, values))}"
    yield f"- Rows: {scheme['rows']:,}; ties left out: {scheme['ties_left_out']:,}"
    for title, key in (("Labels", "labels"), ("Decided by", "decided_by"), ("Basis", "basis"), ("Picked", "picked")):
        yield f"- {title}: {_counts(scheme[key])}"
    yield f"- Votes of {counted(len(scheme['raters']), 'rater')}: {_counts(scheme['raters'])}"
    if "median" in scheme["decided_by"]:
        yield "- `median`: the votes were tied, and the lower median on the scale was taken"
    if alpha := scheme["alpha"]:
        yield (
            f"- Krippendorff's α ({alpha['metric']}): {decimal(alpha['value'])} (95%: {interval(alpha['interval'])}), "
            f"on {alpha['basis']} labels of the {counted(alpha['n'], 'item')} with two or more, "
            "before any filter or ruling"
        )
    else:
        yield "- Krippendorff's α: undefined, for want of items with two votes or of any variation"
    if remark := sample_remark(scheme["picked"], scheme["rows"] + scheme["ties_left_out"], items):
        yield f"- {remark}"
    # Without a rubric of its own, a judge is asked the question.
    yield f"\nThe judge's rubric:\n\n{_block(scheme['rubric'])}\n" if scheme["rubric"] != scheme["question"] else ""


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{_text(name)} ({count:,})" for name, count in counts.items()) or "none"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _block(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.strip().splitlines())
