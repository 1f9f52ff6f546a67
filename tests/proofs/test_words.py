from hypothesis import given
from hypothesis import strategies as st

from workbench.proofs.words import canonical, word_changes

SENTENCES = st.lists(st.sampled_from(["a", "A", "wren", "eggs.", "/"])).map(" ".join)


@given(SENTENCES, SENTENCES)
def test_word_changes_hold_both_sentences(old, new):
    changes = word_changes(old, new)
    assert " ".join(run for mark, run in changes if mark != "added") == old
    assert " ".join(run for mark, run in changes if mark != "removed") == new


def test_a_key_says_which_words_are_the_same():
    changes = word_changes("Wrens lay eggs.", "wrens hatch eggs", key=canonical)
    assert changes == [("same", "Wrens"), ("removed", "lay"), ("added", "hatch"), ("same", "eggs.")]
