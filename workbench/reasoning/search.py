"""Beam search for a tree's shape (HiSCG section 4.4). Leaves are numbered, and a node is the set of leaves under it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from torch import Tensor

from workbench.errors import WorkbenchError
from workbench.models.controller.controller import MoveScorer
from workbench.models.controller.steps import Group, Move, Moves, is_abductive, next_moves
from workbench.reasoning.settings import Settings

RIVALS_KEPT = 3


@dataclass(frozen=True)
class PlannedStep:
    premises: frozenset[Group]
    probability: float  # among the steps of its direction that were possible when it was chosen
    rivals: tuple[tuple[frozenset[Group], float], ...] = ()  # the likeliest of those others
    missing: Group | None = None  # in an abductive step, the premise that was still to be proved

    @property
    def conclusion(self) -> Group:
        return frozenset().union(*self.premises)


@dataclass(frozen=True)
class Plan:
    """A partial tree. It is finished when one node is left open."""

    open_nodes: tuple[Group, ...]
    heights: tuple[int, ...]
    steps: tuple[PlannedStep, ...] = ()
    goal_depth: int = 0  # how far below the hypothesis abduction has moved the goal
    depth: int = 0  # that the steps so far commit the tree to
    score: float = 0.0

    @classmethod
    def start(cls, leaves: int) -> "Plan":
        return cls(tuple(frozenset([leaf]) for leaf in range(leaves)), (0,) * leaves)

    def fits(self, max_depth: int) -> bool:
        """Kraft's inequality: can two-premise steps still join the open nodes within the depth limit?"""
        return sum(2**height for height in self.heights) <= 2 ** (max_depth - self.goal_depth)

    def premises_of(self, move: Move) -> frozenset[Group]:
        return frozenset(frozenset().union(*(self.open_nodes[node] for node in group)) for group in move)

    def after(self, move: Move, step: PlannedStep, score: float) -> "Plan":
        backwards = is_abductive(move)
        used = min(move, key=len) if backwards else frozenset().union(*move)
        nodes = [pair for at, pair in enumerate(zip(self.open_nodes, self.heights, strict=True)) if at not in used]
        height = 1 + max(self.heights[node] for node in used)
        if not backwards:
            nodes.append((step.conclusion, height))
        open_nodes, heights = zip(*sorted(nodes, key=lambda pair: min(pair[0])), strict=True)
        depth = max(self.depth, self.goal_depth + height)
        return Plan(open_nodes, heights, (*self.steps, step), self.goal_depth + backwards, depth, self.score + score)


def search(start: Plan, score_moves: MoveScorer, settings: Settings) -> list[Plan]:
    """The best ways to finish `start`, best first."""
    count = len(start.open_nodes)
    if not start.fits(settings.max_depth):
        raise WorkbenchError(f"{count} facts don't fit in a tree of depth {settings.max_depth}. Raise the depth limit.")
    if count == 1:
        return [Plan(start.open_nodes, (1,), (PlannedStep(frozenset(start.open_nodes), 1.0),))]
    # Only plans with equally many open nodes compete, as a wide step closes more of them.
    beams: dict[int, dict[frozenset[frozenset[Group]], Plan]] = defaultdict(dict)
    beams[count][frozenset()] = start

    def best(open_nodes: int) -> list[Plan]:
        return sorted(beams[open_nodes].values(), key=lambda plan: -plan.score)[: settings.beam_size]

    for open_nodes in range(count, 1, -1):
        plans, moves = best(open_nodes), next_moves(open_nodes)
        if not plans:
            continue
        for plan, scores in zip(plans, score_moves([plan.open_nodes for plan in plans], moves), strict=True):
            for successor in _successors(plan, moves, scores, settings):
                shape = frozenset(step.premises for step in successor.steps)
                beams[len(successor.open_nodes)].setdefault(shape, successor)
    return best(1)


def _successors(plan: Plan, moves: Moves, scores: Tensor, settings: Settings) -> Iterator[Plan]:
    for backwards, share in ((False, settings.top_p), (True, settings.abductive_top_p)):
        rows = moves.rows(backwards, settings.max_premises)
        if not (count := min(math.ceil(share * len(rows)), settings.beam_size)):
            continue
        values, order = scores[rows].sort(descending=True, stable=True)
        ranked = [moves.moves[row] for row in rows[order].tolist()]
        possible = (
            successor
            for successor in _take_each(plan, ranked, values)
            if successor.fits(settings.max_depth) and successor.depth <= settings.max_depth
        )
        yield from islice(possible, count)


def _take_each(plan: Plan, ranked: list[Move], scores: Tensor) -> Iterator[Plan]:
    probabilities = scores.softmax(0).tolist()
    likeliest = list(zip(map(plan.premises_of, ranked[: RIVALS_KEPT + 1]), probabilities, strict=False))
    for move, score, probability in zip(ranked, scores.tolist(), probabilities, strict=True):
        premises = plan.premises_of(move)
        rivals = tuple(rival for rival in likeliest if rival[0] != premises)[:RIVALS_KEPT]
        missing = next(iter(premises - set(plan.open_nodes)), None)
        yield plan.after(move, PlannedStep(premises, probability, rivals, missing), score)
