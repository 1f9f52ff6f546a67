import pytest

from workbench import Reasoner


@pytest.fixture
def first_step(example):
    def prove(**settings):
        return Reasoner(**settings).prove(example.hypothesis, example.facts).steps[0]

    return prove


def test_without_entropy_the_most_similar_cases_are_kept(first_step):
    step = first_step(case_ranking="similarity")
    assert step.cases == step.retrieved[2::-1]


def test_without_a_curriculum_the_same_cases_are_kept(first_step):
    usual, shuffled = first_step(cases_kept=8), first_step(cases_kept=8, case_order="shuffled")
    assert shuffled.cases != usual.cases
    assert {found.case for found in shuffled.cases} == {found.case for found in usual.cases}


@pytest.mark.parametrize("retrieval", ["dense", "random"])
def test_without_the_protonet_other_cases_are_found_and_always_the_same(first_step, retrieval):
    step = first_step(case_retrieval=retrieval)
    assert len(step.retrieved) == 10
    assert step.retrieved != first_step().retrieved
    assert step.retrieved == first_step(case_retrieval=retrieval).retrieved
    assert all(found.case.conclusion in step.prompt for found in step.cases)
