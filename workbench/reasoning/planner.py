"""How might an open goal be reached from the tree so far? A conclusion that is not used yet counts as a leaf."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from workbench.data.limits import check_leaf_count, check_sentence
from workbench.errors import WorkbenchError
from workbench.models.controller.steps import Group, next_moves
from workbench.proofs.step import ROOT, fresh_ids
from workbench.proofs.tree import nodes_above
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.search import Plan, PlannedStep, search
from workbench.reasoning.selection import Leaves, Selector
from workbench.reasoning.trace import Outline, Rival, TracedStep

SETS_SUGGESTED_FROM = 3
MOST_SUGGESTIONS = 8


@dataclass(frozen=True)
class Suggestion:
    premises: tuple[str, ...]
    probability: float  # that its set of leaves is right, times that of the step among them
    closes: str | None  # the goal that it would conclude


def suggest(tree: Explanation) -> list[Suggestion]:
    """The likeliest next steps towards the first open goal."""
    if not tree.open_goals:
        return []
    goal = tree.open_goals[0]
    totals: Counter[tuple[tuple[str, ...], str | None]] = Counter()
    for leaves in choose_leaves(tree, goal, SETS_SUGGESTED_FROM)[0]:
        for premises, probability in _next_steps(leaves, tree.settings.max_premises):
            closes = goal if len(premises) == len(leaves.nodes) else None
            totals[premises, closes] += leaves.probability * probability  # type: ignore[assignment]
    # The same premises may end one tree and begin another. Only the likelier use is listed.
    listed: dict[tuple[str, ...], Suggestion] = {}
    for (premises, closes), share in totals.most_common():
        listed.setdefault(premises, Suggestion(premises, share, closes))
    return list(listed.values())[:MOST_SUGGESTIONS]


def choose_leaves(tree: Explanation, goal: str, count: int) -> tuple[list[Leaves], dict[str, float]]:
    """Sets of leaves for `goal`, and facts' scores. The last open goal must take up whatever is left to be used."""
    check_sentence(tree.hypothesis, "The hypothesis")
    barred = {ROOT, *nodes_above(goal, tree.steps)}
    loose = [step.id for step in tree.steps if step.id not in tree.used | barred]
    # A fact is used a second time only if nothing else is left.
    nodes = [*loose, *(node for node in tree.enabled if node not in tree.used)] or tree.enabled
    if not nodes:
        raise WorkbenchError("There are no facts to use. Add at least one, or switch one on.")
    required = {*loose, *tree.owed} if tree.open_goals == [goal] else set()
    check_leaf_count(len(required))
    options = {node: tree.sentences[node] for node in nodes}
    choices, scores = Selector(tree.settings).choose(tree.sentences[goal], options, required, tree.retrieval, count)
    return choices, {node: score for node, score in scores.items() if node in tree.facts}


def outlines(tree: Explanation, goal: str, leaves: Leaves) -> tuple[Outline, ...]:
    """The best ways to join `leaves` into a proof of `goal`, best first."""
    plans = search(Plan.start(len(leaves.nodes)), leaves.panel.move_scorer(), tree.settings)
    shares = torch.tensor([plan.score for plan in plans]).softmax(0).tolist()
    return tuple(
        Outline(_named(plan, tree, goal, leaves.nodes), share) for plan, share in zip(plans, shares, strict=True)
    )


def next_turn(tree: Explanation) -> int:
    return 1 + max((step.turn for step in tree.steps), default=0)


def _next_steps(leaves: Leaves, max_premises: int) -> Iterator[tuple[tuple[str, ...], float]]:
    if (count := len(leaves.nodes)) <= 2:
        yield leaves.nodes, 1.0
        return
    moves = next_moves(count)
    rows = moves.rows(False, max_premises)
    scores = leaves.panel.move_scorer()([Plan.start(count).open_nodes], moves)[0, rows]
    for row, probability in zip(rows.tolist(), scores.softmax(0).tolist(), strict=True):
        yield tuple(leaves.nodes[min(group)] for group in _in_order(moves.moves[row])), probability


def _named(plan: Plan, tree: Explanation, goal: str, leaves: Sequence[str]) -> tuple[TracedStep, ...]:
    """The plan's steps with node ids, premises first."""
    ordered = list(_premises_first(plan))
    names = dict(zip(ordered[:-1], fresh_ids("int", tree.sentences), strict=False))
    ids = {frozenset([number]): leaf for number, leaf in enumerate(leaves)}
    ids |= {step.conclusion: name for step, name in names.items()}

    def nodes_under(premises: frozenset[Group]) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(leaves[leaf] for leaf in sorted(group)) for group in _in_order(premises))

    return tuple(
        TracedStep(
            id=names.get(step, goal),
            premises=tuple(ids[group] for group in _in_order(step.premises)),
            conclusion="" if step in names else tree.sentences[goal],
            probability=step.probability,
            rivals=tuple(Rival(nodes_under(premises), share) for premises, share in step.rivals),
            missing=None if step.missing is None else ids[step.missing],
            turn=next_turn(tree) + plan.steps.index(step),
        )
        for step in ordered
    )


def _in_order(premises: frozenset[Group]) -> list[Group]:
    return sorted(premises, key=lambda node: (-len(node), min(node)))


def _premises_first(plan: Plan) -> Iterator[PlannedStep]:
    concluding = {step.conclusion: step for step in plan.steps}

    def visit(step: PlannedStep) -> Iterator[PlannedStep]:
        for premise in _in_order(step.premises):
            if len(premise) > 1:
                yield from visit(concluding[premise])
        yield step

    return visit(concluding[max(concluding, key=len)])
