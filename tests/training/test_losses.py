import math
import random

import pytest
import torch

from workbench.training.controller.facts import fact_loss
from workbench.training.controller.problems import _used_once
from workbench.training.controller.steps import all_moves, step_loss, tree_loss
from workbench.training.encoder import connection_loss, mutual_loss
from workbench.training.synthetic import synthetic_steps

X, Y, Z = torch.eye(3)


def test_equation_1_is_zero_only_when_the_premises_add_up_to_the_conclusion():
    premises, negatives = torch.stack([X, Y]), Z[None]
    assert connection_loss(premises, (X + Y) / 2**0.5, negatives) == 0
    assert connection_loss(premises, Z, negatives) > 0


def test_equation_2_is_zero_only_when_the_premises_are_nearest_each_other():
    assert mutual_loss(torch.stack([X, X]), Z[None]) == 0
    assert mutual_loss(torch.stack([X, Y]), Z[None]) == pytest.approx(0.1)


def test_equation_5_prefers_leaves_near_the_root():
    depths = torch.tensor([[1, 2, 0]])
    assert fact_loss(torch.tensor([[3.0, 1, -3]]), depths) < fact_loss(torch.tensor([[1.0, 3, -3]]), depths)


def test_equation_7_wants_the_right_step_higher_and_nearer():
    right, high_first, low_first = torch.tensor([[True, False]]), torch.tensor([[1.0, 0]]), torch.tensor([[0.0, 1]])
    assert step_loss(high_first, low_first, right) == 0
    assert step_loss(low_first, low_first, right) > 0
    assert step_loss(high_first, high_first, right) > 0


@pytest.mark.parametrize(("nodes", "trees"), [(2, 1), (3, 4), (4, 25), (5, 220)])
def test_the_tree_loss_counts_every_tree_of_two_and_three_premise_steps(nodes, trees):
    moves = all_moves(nodes)
    scores = torch.zeros(1, len(moves.moves))
    assert tree_loss(scores, scores.bool(), moves).item() == pytest.approx(math.log(trees), abs=1e-5)


def test_a_reused_fact_stays_with_its_deepest_use():
    assert _used_once({0: [1, 9], 9: [1, 2], 8: []}) == {0: (1, 2)}
    assert _used_once({0: [9, 8], 9: [1, 2], 8: [2, 3]}) == {9: (1, 2), 0: (9, 3)}


def test_synthetic_steps_chain_causes():
    (step,) = synthetic_steps(["rain causes floods", "floods causes damage"], 5, random.Random(0))
    assert (step.conclusion, step.pattern) == ("rain causes damage", "if_then")
