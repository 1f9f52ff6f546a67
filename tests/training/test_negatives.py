import random

import pytest

from workbench.data import starter
from workbench.training.verifier.negatives import BREAKS, Example, examples_of

STEP = Example(("a wren is a kind of bird", "birds lay 4 eggs"), "a wren lays 4 eggs", ("salmon swim upstream",))


def outcomes(kind, step=STEP):
    return {BREAKS[kind](step, random.Random(seed)).sentences for seed in range(40)}


def test_a_premise_is_swapped_for_a_distractor_or_dropped():
    first, second, conclusion = STEP.sentences
    assert outcomes("dropped premise") == {(first, conclusion), (second, conclusion)}
    assert outcomes("swapped premise") == {
        ("salmon swim upstream", second, conclusion),
        (first, "salmon swim upstream", conclusion),
    }


def test_a_relation_is_negated_or_turned_round():
    assert ("a wren is not a kind of bird", *STEP.sentences[1:]) in outcomes("negation")
    assert ("bird is a kind of a wren", *STEP.sentences[1:]) in outcomes("reversed relation")


def test_a_number_changes_in_one_sentence_only():
    assert all(sum(" 4 " in text for text in sentences) == 1 for sentences in outcomes("changed number"))


@pytest.mark.parametrize("kind", BREAKS)
def test_a_broken_step_is_never_the_step_itself(kind):
    rng = random.Random(0)
    steps = [step for problem in starter.training_problems() for step in examples_of(problem)]
    pairs = [(step, broken) for step in steps if (broken := BREAKS[kind](step, rng))]
    assert pairs
    assert all(broken.premises and broken.sentences != step.sentences for step, broken in pairs)
