import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.models.spelling import StandIns, match_spelling


@given(st.lists(st.sampled_from(["Zoë", "X1", "x2", "CO₂", "東京", "a\\b", "plain", "(é)", "é,", "é."])).map(" ".join))
def test_stand_ins_hide_what_cannot_be_spelled_and_bring_it_back(sentence):
    names = StandIns([sentence], str.isascii)
    assert names.hide(sentence).isascii()
    assert names.reveal(names.hide(sentence)) == sentence


@pytest.mark.parametrize(
    ("text", "premises", "expected"),
    [
        ("mcdonald works at nasa", ["McDonald is a pilot.", "Pilots work at NASA."], "McDonald works at NASA."),
        ("ice Melts", ["Ice is water.", "Water melts."], "Ice melts."),
        ("Iphone works", ["iPhone is a phone", "A phone works"], "iPhone works"),
        ("Ice melts.", ["ice is water", "water melts"], "ice melts"),
    ],
)
def test_a_conclusion_is_spelled_as_its_premises_are(text, premises, expected):
    assert match_spelling(text, premises) == expected


def test_a_name_that_only_opens_premises_is_known_from_the_context():
    assert match_spelling("Rex likes ana", ["Ana has Rex"], ["The dog likes Ana"]) == "Rex likes Ana"
