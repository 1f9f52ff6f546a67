"""Train a step scorer: HiSCG equation 7 on single states, and the likelihood of whole trees."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import torch
from torch import Tensor

from workbench.models.controller.controller import node_masks
from workbench.models.controller.reading import Reading, stack
from workbench.models.controller.steps import MAX_PREMISES, Group, Move, Moves, StepScorer, next_moves
from workbench.training.controller.problems import Worked
from workbench.training.job import Job
from workbench.training.loop import fit, in_batches

MARGIN = 0.1  # HiSCG's gamma 4 and 5
MOST_NODES_FOR_WHOLE_TREES = 6  # 651 possible steps; 7 nodes have four times as many


@dataclass(frozen=True)
class State:
    """A partly built reference tree, and the steps that would finish it."""

    leaves: Reading
    nodes: tuple[Group, ...]  # the leaves under each open node
    remaining: frozenset[Move]


def step_loss(scores: Tensor, distances: Tensor, right: Tensor) -> Tensor:
    """HiSCG equation 7: a right step scores higher, and lies nearer the hypothesis, than a wrong one."""
    probability = scores.softmax(-1)
    pairs = right[:, :, None] & ~right[:, None]  # [b, right step, wrong step]
    ranking = (probability[:, None] - probability[:, :, None] + MARGIN).relu()
    correlation = (distances[:, :, None] - distances[:, None] + MARGIN).relu()
    return (((ranking + correlation) * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)).mean()


def next_step_loss(scores: Tensor, right: Tensor) -> Tensor:
    """Cross-entropy of each right step against the wrong ones."""
    rivals = scores.masked_fill(right, -1e4).logsumexp(-1, keepdim=True)
    return ((torch.nn.functional.softplus(rivals - scores) * right).sum(-1) / right.sum(-1).clamp(min=1)).mean()


def tree_loss(scores: Tensor, right: Tensor, moves: Moves) -> Tensor:
    """The reference tree's negative log-probability among all trees, a tree's score being the sum of its steps'."""
    sizes = moves.groups.sum(1)
    inside = torch.zeros(len(scores), len(sizes))  # per group: log-sum of the scores of the trees over it
    for size in range(2, int(sizes.max()) + 1):
        groups, steps = (sizes == size).nonzero()[:, 0], (sizes[moves.conclusions] == size).nonzero()[:, 0]
        steps = steps[moves.conclusions[steps].argsort(stable=True)].view(len(groups), -1)
        totals = scores[:, steps] + inside[:, moves.premises[steps]].sum(-1)
        inside = inside.index_copy(1, groups, totals.logsumexp(-1))
    return (inside[:, int(sizes.argmax())] - (scores * right).sum(-1)).mean()


@cache
def all_moves(nodes: int) -> Moves:
    """Every step of every tree over this many open nodes."""
    groups = [group for size in range(2, nodes + 1) for group in combinations(range(nodes), size)]
    return Moves.of([frozenset(parts) for group in groups for parts in _splits(group) if len(parts) > 1], nodes)


def _splits(items: Sequence[int]) -> Iterator[list[Group]]:
    if not items:
        yield []
        return
    first = frozenset(items[:1])
    for parts in _splits(items[1:]):
        yield from ([*parts[:at], part | first, *parts[at + 1 :]] for at, part in enumerate(parts))
        if len(parts) < MAX_PREMISES:
            yield [*parts, first]


def batch_loss(scorer: StepScorer, states: Sequence[State]) -> Tensor:
    count = len(states[0].nodes)
    whole = count <= MOST_NODES_FOR_WHOLE_TREES
    moves = all_moves(count) if whole else next_moves(count)
    reading = stack([state.leaves for state in states])
    nodes = node_masks([state.nodes for state in states], reading.vectors.shape[1] - 1)
    scores, distances = scorer(scorer.reader(reading), nodes, moves)
    right = torch.tensor([[move in state.remaining for move in moves.moves] for state in states])
    now = moves.rows(False, MAX_PREMISES)
    loss = step_loss(scores[:, now], distances[:, now], right[:, now])
    loss = loss + 0.5 * next_step_loss(scores[:, now], right[:, now])
    return loss + tree_loss(scores, right, moves) if whole else loss


def draw_states(trees: Sequence[Worked], rng: random.Random) -> Iterator[State]:
    """Each tree as it is, one of its subtrees, and the tree with one conclusion given as a fact."""
    for tree in trees:
        problems: list[tuple[int, list[int]]] = [(0, [])]
        if (subgoal := tree.some_subgoal(rng, least_leaves=3)) is not None:
            problems.append((subgoal, []))
        if tree.intermediates() and rng.random() < 0.5:
            problems.append((0, [rng.choice(tree.intermediates())]))
        for goal, given in problems:
            count = len(tree.frontier(goal, given))
            if count > MOST_NODES_FOR_WHOLE_TREES:
                yield from _state(tree, goal, given, rng.randint(MOST_NODES_FOR_WHOLE_TREES + 1, count), rng)
            yield from _state(tree, goal, given, MOST_NODES_FOR_WHOLE_TREES, rng)


def _state(tree: Worked, goal: int, given: list[int], most_nodes: int, rng: random.Random) -> Iterator[State]:
    leaves = list(tree.frontier(goal, given))
    taken = list(given)
    while len(open_nodes := list(tree.frontier(goal, taken))) > most_nodes:
        ready = [node for node in tree.intermediates(goal) if set(tree.premises[node]) <= set(open_nodes)]
        if not ready:
            return
        taken.append(rng.choice(ready))

    def under(node: int, among: list[int]) -> Group:
        below = [node] if node in among else tree.frontier(node, among)
        return frozenset(among.index(member) for member in below)

    done = {node for top in taken for node in (top, *tree.intermediates(top))}
    pending = [node for node in (goal, *tree.intermediates(goal)) if node not in done]
    remaining = frozenset(frozenset(under(premise, open_nodes) for premise in tree.premises[node]) for node in pending)
    if len(open_nodes) > 2 and all(len(move) <= MAX_PREMISES for move in remaining):
        yield State(tree.reading.select([goal, *leaves]), tuple(under(node, leaves) for node in open_nodes), remaining)


def train(scorer: StepScorer, trees: Sequence[Worked], job: Job, name: str) -> None:
    def make_batches(rng: random.Random) -> list[list[State]]:
        by_count = defaultdict(list)
        for state in draw_states(trees, rng):
            by_count[len(state.nodes)].append(state)
        batches = [
            batch
            for states in by_count.values()
            for batch in in_batches(states, 16, rng, lambda state: len(state.leaves.vectors))
        ]
        return rng.sample(batches, len(batches))

    fit(
        scorer,
        make_batches,
        lambda batch: batch_loss(scorer, batch) * len(batch) / 16,
        job=job,
        name=name,
        epochs=6,
        learning_rate=3e-3,
        weight_decay=0.1,
    )
