import pytest
from sklearn.metrics.pairwise import cosine_similarity

from workbench.cases.case import Case, RetrievedCase, case_entropy, curriculum, word_probabilities
from workbench.cases.prompts import case_prompt
from workbench.data import bank
from workbench.proofs.step import PATTERNS
from workbench.reasoning import models

PREMISES = ("A wren is a kind of bird.", "Birds lay eggs.")


def test_entropy_follows_equations_6_and_7():
    case = Case(("a a", "b"), "c", "test")
    # p(a) = 1/2 twice and p(b) = p(c) = 1/4 each add half a bit.
    assert case_entropy(case, word_probabilities([case])) == pytest.approx(2)


def test_the_hardest_cases_are_kept_and_ordered_easiest_first():
    retrieved = [RetrievedCase(Case((), "", "test"), 0.5, entropy) for entropy in (2, 5, 1, 4, 3)]
    assert [found.entropy for found in curriculum(retrieved, 3)] == [3, 4, 5]


def test_prompt():
    assert case_prompt(["x", "y"], [Case(("a", "b"), "c", "test")]) == (
        "case: a [AND] b [ENTAIL] c\nconclude: x [AND] y [ENTAIL]"
    )


@pytest.mark.parametrize("pattern", PATTERNS)
def test_retrieval_agrees_with_scikit_learn(pattern):
    base, embedding = models.case_base(), models.protonet().embed([PREMISES])
    cosines = cosine_similarity(embedding, base.embeddings)[0]
    expected = sorted((cosine for cosine, case in zip(cosines, base.cases, strict=True) if case.pattern == pattern))
    found = base.retrieve(embedding[0], pattern, 10, premises=PREMISES, hypothesis="")
    assert [case.similarity for case in found] == pytest.approx(expected[::-1][:10], abs=1e-5)


def test_a_problem_never_gets_its_own_steps(small_bank):
    base = models.case_base()
    assert base.name == "EntailmentBank train + starter pack"
    for problem in bank.load_split("train", 1):
        own = {conclusion for _, conclusion in problem.worked_steps()}
        assert own <= {case.conclusion for case in base.cases}
        for pattern in PATTERNS:
            found = base.retrieve(base.embeddings[0], pattern, 999, premises=(), hypothesis=problem.hypothesis.upper())
            assert not own & {each.case.conclusion for each in found}


def test_search_matches_inflections_within_the_chosen_patterns():
    base = models.case_base()
    rows = base.search("Kinds", ["substitution"])
    assert rows
    assert all(base.cases[row].pattern == "substitution" for row in rows)
    assert all("kind" in " ".join(base.cases[row].sentences) for row in rows)
    assert base.search("xylophonist") == []
