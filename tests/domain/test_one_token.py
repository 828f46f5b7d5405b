import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.domain.one_token import read_one_token

KEYS = {"acceptable": "acceptable", "unacceptable": "unacceptable"}


def read(shares, keys=KEYS):
    return read_one_token(next(iter(shares)), [(token, math.log(share)) for token, share in shares.items()], keys)


def test_spellings_and_first_pieces_are_merged_and_the_rest_left_out():
    verdict = read({"The": 0.5, "un": 0.2, " Unacceptable": 0.1, "accept": 0.1, "A": 0.1})
    assert (verdict.label, verdict.probabilities) == ("unacceptable", {"acceptable": 0.25, "unacceptable": 0.75})


def test_a_label_that_is_not_listed_is_unknown_and_not_impossible():
    verdict = read({"acceptable": 0.9})
    assert (verdict.confidence, verdict.probabilities) == (0.9, {"acceptable": 0.9})


def test_a_model_that_was_about_to_say_something_else_has_failed():
    assert read({"I": 0.95, "un": 0.01}).label is None


@pytest.mark.parametrize(
    ("text", "label"),
    [("B", "goofy"), ("b) goofy", "goofy"), ('{"label": "good", "confidence": 1}', "good"), ("go on", None)],
)
def test_without_log_probabilities_there_is_no_confidence(text, label):
    verdict = read_one_token(text, (), {"good": "A", "goofy": "B"})
    assert (verdict.label, verdict.confidence) == (label, None)


@given(st.lists(st.tuples(st.sampled_from(["un", "acc", "x", ""]), st.floats(-10_000, 1)), min_size=1))
def test_probabilities_are_shares_and_the_label_has_the_most(alternatives):
    verdict = read_one_token("x", alternatives, KEYS)
    if verdict.label:
        assert sum(verdict.probabilities.values()) <= 1.00001
        assert verdict.confidence == verdict.probabilities[verdict.label] == max(verdict.probabilities.values())
    else:
        assert verdict.error
