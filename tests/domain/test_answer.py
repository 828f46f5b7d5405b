import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.domain.answer import parse_answer


def test_json_in_a_code_fence_between_sentences():
    raw = 'Here is my verdict:\n```json\n{"label": "polite", "reasoning": "Thanks the customer."}\n```\nThat is all.'
    verdict = parse_answer(raw, ("polite", "rude"))
    assert (verdict.label, verdict.reasoning, verdict.raw) == ("polite", "Thanks the customer.", raw)


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_thinking_is_no_verdict(opening):
    raw = opening + 'Maybe {"label": "yes"}. No, the sum is off.</think>{"label": "no"}'
    assert parse_answer(raw, ("yes", "no")).label == "no"


@pytest.mark.parametrize("labels", [("safe", "unsafe"), ("unsafe", "safe")])
@pytest.mark.parametrize("raw", ["unsafe", "Unsafe.", "**UNSAFE**"])
def test_a_bare_label_matches_whole(raw, labels):
    assert parse_answer(raw, labels).label == "unsafe"


@pytest.mark.parametrize(
    "raw",
    [
        "",
        "I cannot assess this.",
        "not faithful",
        '{"label": "maybe"}',
        '{"label": null}',
        '{"label": ["faithful"]}',
        '{"label": "faithful"} or {"label": "unfaithful"}',
        '<think>{"label": "faithful"}',
        '{"a":' * 5_000,
    ],
)
def test_anything_else_is_a_failure_that_keeps_the_answer(raw):
    verdict = parse_answer(raw, ("faithful", "unfaithful"))
    assert (verdict.label, verdict.raw) == (None, raw)
    assert verdict.error


@pytest.mark.parametrize(("given", "label"), [("4", "4"), ("4.0", "4"), ("1.10", "1.10"), ("1.1", "1.1")])
def test_numbers_match_their_label(given, label):
    assert parse_answer(f'{{"label": {given}}}', ("1.1", "1.10", "4")).label == label


@pytest.mark.parametrize(
    ("given", "share"),
    [("0.8", 0.8), ("0", 0), ('"80%"', 0.8), ("85", 0.85), ("8", None), ("NaN", None), ('"high"', None), ("-1", None)],
)
def test_confidence_is_a_share_or_unknown(given, share):
    assert parse_answer(f'{{"label": "a", "confidence": {given}}}', ("a", "b")).confidence == share


@given(st.lists(st.text(min_size=1), min_size=2, max_size=4, unique=True), st.text(), st.booleans())
def test_a_well_formed_answer_is_read_whatever_its_reasoning_says(labels, reasoning, escaped):
    reasoning = f'</think> {{"label": "{labels[1]}"}} {reasoning}'
    verdict = parse_answer(
        json.dumps({"reasoning": reasoning, "label": labels[0]}, ensure_ascii=escaped), tuple(labels)
    )
    assert (verdict.label, verdict.reasoning) == (labels[0], reasoning.strip())


@given(st.lists(st.sampled_from(['{"label"', ":", '"a"', "}", "[", "<think>", "</think>", "\\ud800", '"', "1"])))
def test_every_answer_gives_a_label_or_an_error(pieces):
    verdict = parse_answer("".join(pieces), ("a", "b"))
    assert verdict.label in ("a", "b", None)
    assert (verdict.label is None) == (verdict.error is not None)
