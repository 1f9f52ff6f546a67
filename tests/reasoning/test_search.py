import random
from itertools import combinations

import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.reasoning.search import Plan, search
from workbench.reasoning.settings import Settings


def step_score(premises, seed):
    return random.Random(f"{seed} {sorted(map(sorted, premises))}").gauss(0, 1)


def random_scorer(seed):
    def score(states, moves):
        return torch.tensor(
            [[step_score(Plan(nodes, ()).premises_of(move), seed) for move in moves.moves] for nodes in states]
        )

    return score


def height(node, steps):
    return 0 if len(node) == 1 else 1 + max(height(premise, steps) for premise in steps[node].premises)


@given(
    leaves=st.integers(2, 9),
    seed=st.integers(0, 99),
    settings=st.builds(
        Settings,
        top_p=st.floats(0.01, 1),
        abductive_top_p=st.sampled_from([0.0, 0.1, 1.0]),
        beam_size=st.integers(1, 4),
        max_depth=st.integers(1, 6),
        max_premises=st.integers(2, 3),
    ),
)
def test_every_plan_is_a_tree_over_all_leaves_within_the_limits(leaves, seed, settings):
    assume(leaves <= 2**settings.max_depth)
    plans = search(Plan.start(leaves), random_scorer(seed), settings)
    assert plans
    for plan in plans:
        steps = {step.conclusion: step for step in plan.steps}
        used = [premise for step in plan.steps for premise in step.premises]
        root = frozenset(range(leaves))
        assert sorted(map(sorted, [*used, root])) == sorted([*map(sorted, steps), *([leaf] for leaf in root)])
        assert height(root, steps) <= settings.max_depth
        assert all(2 <= len(step.premises) <= settings.max_premises for step in plan.steps)


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_best_tree(seed):
    def best(nodes):
        if len(nodes) == 1:
            return 0
        steps = [set(step) for width in (2, 3) for step in combinations(nodes, width)]
        return max(step_score(step, seed) + best(nodes - step | {frozenset().union(*step)}) for step in steps)

    start = Plan.start(4)
    assert search(start, random_scorer(seed), Settings(beam_size=50))[0].score == pytest.approx(
        best(set(start.open_nodes)), abs=1e-5
    )


def test_abduction_works_back_from_the_goal():
    plans = search(Plan.start(4), random_scorer(0), Settings(top_p=0.01, abductive_top_p=1.0))
    assert any(plan.steps[0].missing and len(plan.steps[0].conclusion) == 4 for plan in plans)


def test_too_many_leaves_for_the_depth_are_refused():
    with pytest.raises(WorkbenchError, match="depth"):
        search(Plan.start(5), random_scorer(0), Settings(max_depth=2))
