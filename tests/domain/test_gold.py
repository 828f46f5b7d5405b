import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.domain.gold import GoldRule, Ruling, decide_gold
from annotator.domain.rating import Label

SCALE = tuple("12345")


def gold(history, *, median=False, basis="all", rulings=()):
    rule = GoldRule(labels=SCALE, answers=(*SCALE, "bad_text"), median_breaks_ties=median, required=True)
    return next((each for each in decide_gold(history, rulings, rule) if each.basis == basis), None)


def votes(labels):
    return [Label(person, label, "blind") for person, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("labels", "strict", "with_median"), [("4", "4", "4"), ("115", "1", "1"), ("25", None, "2"), ("135", None, "3")]
)
def test_plurality_and_ties(labels, strict, with_median):
    assert (gold(votes(labels)).label, gold(votes(labels), median=True).label) == (strict, with_median)


def test_a_way_out_is_never_gold():
    assert gold(votes(["bad_text"])) is None
    assert gold(votes(["bad_text", "bad_text", "3"])).label == "3"


def test_a_change_after_a_verdict_leaves_the_blind_label_standing():
    history = [Label(1, "1", "blind"), Label(1, "2", "blind"), Label(1, "5", "accepted")]
    assert (gold(history, basis="blind").label, gold(history).label) == ("2", "5")


def test_an_answer_taken_back_is_no_vote():
    assert gold([Label(1, "1", "blind"), Label(1, None, "blind")]) is None


@given(st.lists(st.sampled_from(SCALE), min_size=1), st.randoms(), st.booleans())
def test_the_order_of_people_does_not_matter(labels, random, median):
    assert gold(votes(labels), median=median) == gold(votes(random.sample(labels, len(labels))), median=median)


def test_a_blind_ruling_counts_on_both_bases_and_an_assisted_one_only_on_all():
    rulings = [Ruling(9, "3", is_blind=True), Ruling(9, "4", is_blind=False)]
    found = [gold(votes("12"), rulings=rulings, basis=basis) for basis in ("blind", "all")]
    assert [(each.label, each.preferred, each.dispute) for each in found] == [("3", False, None), ("4", True, "tie")]
    assert gold(votes("12"), rulings=[*rulings, Ruling(9, None, is_blind=False)], basis="blind").label is None


def test_votes_for_a_lost_label_do_not_let_a_minority_win():
    assert gold(votes(["old", "old", "1"])) is None
