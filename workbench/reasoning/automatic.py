"""What the reasoner does by itself. Each function yields the tree as it grows, and last of all the result."""

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.data.limits import check_facts, check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, fresh_ids, is_fact
from workbench.reasoning import edits, models, planner
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.selection import Leaves, Selector
from workbench.reasoning.trace import SUPPORTED_FROM, TracedStep, surprise
from workbench.reasoning.writer import traced, verified, write_layers

Growth = Generator[Explanation, None, Explanation]  # yields the stages, and returns the result
SHAPES_CHECKED = 2  # at most, for one set of leaves
VALIDITY_WEIGHT = 0.6  # beside the controller's log-probabilities, tuned on dev


def grown(stages: Iterator[Explanation]) -> Explanation:
    return deque(stages, maxlen=1).pop()


def explain(tree: Explanation, corpus: Corpus | None = None) -> Iterator[Explanation]:
    """A full new search, around the locked steps. With a corpus, it starts by retrieving afresh."""
    check_sentence(tree.hypothesis, "The hypothesis")
    tree = edits.clear_steps(tree)
    if corpus:
        tree = _with_retrieved(tree, corpus)
    tree = yield from _bring_up_to_date(tree)
    yield verified((yield from _close_goals(tree, tree.open_goals)))


def finish(tree: Explanation) -> Iterator[Explanation]:
    """Close every open goal, building on the steps that are there."""
    tree = yield from _bring_up_to_date(tree)
    yield verified((yield from _close_goals(tree, tree.open_goals)))


def regenerate(tree: Explanation) -> Iterator[Explanation]:
    """Redo only the stale steps. The user's own and locked ones keep their premises and text, and are judged again."""
    already_open = set(tree.open_goals)
    tree = yield from _bring_up_to_date(tree)
    reopened = [goal for goal in tree.open_goals if goal not in already_open]
    yield verified((yield from _close_goals(tree, reopened)))


def take_step(tree: Explanation) -> Iterator[Explanation]:
    """The first step of the way that `finish` would go."""
    if not tree.open_goals:
        raise WorkbenchError("Nothing is open: the tree already reaches the hypothesis. Delete a step to redo it.")
    closed = grown(_close_first_goal(tree))
    new = {step.id: step for step in closed.steps if step.id not in tree.step_of}
    if ready := [step for step in new.values() if new.keys().isdisjoint(step.premises)]:
        first = replace(min(ready, key=lambda step: step.turn), turn=planner.next_turn(tree))
        closed = tree.with_steps([first], fact_scores=closed.fact_scores, beam=())
    yield verified(closed)


def switch_to(tree: Explanation, rank: int) -> Iterator[Explanation]:
    """Write another of the beam's trees, counted from 0, in place of the one shown."""
    shown = shown_outline(tree)
    if shown is None or not 0 <= rank < len(tree.beam):
        raise WorkbenchError("The last search has no such tree. Press Explain to search again.")
    written = [edits.unlocked_step(tree, step.id).id for step in tree.beam[shown].steps]
    tree = tree.with_steps((), without=written, chosen=tree.leaves)
    yield verified((yield from _write(tree, tree.beam[rank].steps)))


def shown_outline(tree: Explanation) -> int | None:
    """Which of the beam's trees the steps follow."""
    shape = {(step.id, step.premises) for step in tree.steps}
    matches = (all((step.id, step.premises) in shape for step in outline.steps) for outline in tree.beam)
    return next((rank for rank, match in enumerate(matches) if match), None)


@dataclass(frozen=True)
class Removal:
    """What becomes of a tree without one of its facts."""

    fact: str
    result: Explanation | None  # None if no fact is left


def remove_each_leaf(tree: Explanation) -> Iterator[Removal]:
    """Which facts matter? Each leaf is switched off in turn, and the tree regenerated."""
    if not tree.finished:
        raise WorkbenchError("Finish or regenerate the tree first.")
    for leaf in (node for node in tree.facts if node in tree.tree.leaves):
        without = edits.enable_fact(tree, leaf, False)
        yield Removal(leaf, grown(regenerate(without)) if without.enabled else None)


def _with_retrieved(tree: Explanation, corpus: Corpus) -> Explanation:
    """The last retrieval's facts are replaced, except those that the user has used or marked."""
    found = Selector(tree.settings).retrieve(tree.hypothesis, models.fact_index(corpus, tree.settings.hierarchical))
    tree = tree.without_facts(frozenset(tree.retrieval) - tree.used - tree.off - tree.required)
    new = [text for text in found if text not in tree.facts.values()]
    facts = {**tree.facts, **dict(zip(fresh_ids("sent", tree.facts), new, strict=False))}
    check_facts(facts.values())
    scores = {node: found[text] for node, text in facts.items() if text in new}
    return replace(tree, facts=facts, retrieval={**tree.retrieval, **scores})


def _bring_up_to_date(tree: Explanation) -> Growth:
    """Remove the automatic steps that have lost a premise, and trace the other outdated ones again, bottom up."""
    lost = set(tree.off)
    for step in tree.steps:
        if not step.kept and (lost.intersection(step.premises) or (step.id == ROOT and tree.owed and not tree.goals)):
            lost.add(step.id)
    if removed := lost & tree.step_of.keys():
        tree = tree.with_steps((), without=removed, beam=())
    while ready := [step for step in tree.steps if _is_next_to_redo(tree, step)]:
        tree = tree.with_steps(traced(tree, [_reopened(step) for step in ready]))
        yield tree
    return tree


def _is_next_to_redo(tree: Explanation, step: TracedStep) -> bool:
    return step.basis != tree.basis_of(step) and tree.stale.isdisjoint(step.premises)


def _reopened(step: TracedStep) -> TracedStep:
    conclusion = step.conclusion if step.kept or step.id == ROOT else ""
    return replace(step, conclusion=conclusion, prompt=None, alternatives=(), abduced=False)


def _close_goals(tree: Explanation, goals: Sequence[str]) -> Growth:
    for goal in goals:
        tree = yield from _close_goal(tree, goal)
    # A fact that took a goal's place has changed the steps that needed it.
    return (yield from _bring_up_to_date(tree)) if goals else tree


def _close_first_goal(tree: Explanation) -> Iterator[Explanation]:
    yield (yield from _close_goal(tree, tree.open_goals[0]))


def _close_goal(tree: Explanation, goal: str) -> Growth:
    choices, scores = planner.choose_leaves(tree, goal, tree.settings.trees_checked)
    if goal == ROOT:
        tree = replace(tree, fact_scores={**tree.fact_scores, **scores})
    elif node := _stand_in(tree, goal, choices[0].nodes, scores):
        yield (tree := edits.supply_goal(tree, goal, node))
        return tree
    return (yield from _best_written(tree, goal, choices))


def _best_written(tree: Explanation, goal: str, choices: Sequence[Leaves]) -> Growth:
    """Write the likeliest tree, and show it grow. Then write any that its doubtful steps leave in the running."""
    best, least_cost, left = tree, math.inf, tree.settings.trees_checked
    for leaves in choices:
        if not left or surprise(leaves.probability) >= least_cost:
            break
        beam = planner.outlines(tree, goal, leaves)
        for outline in beam[:SHAPES_CHECKED]:
            cost = surprise(leaves.probability) + surprise(outline.probability)
            if not left or cost >= least_cost:
                break
            stages = _write(replace(tree, chosen=tuple(filter(is_fact, leaves.nodes)), beam=beam), outline.steps)
            written = verified((yield from stages) if best is tree else grown(stages))
            cost += VALIDITY_WEIGHT * sum(surprise(written.step_of[step.id].validity or 0) for step in outline.steps)
            best, least_cost, left = (written if cost < least_cost else best), min(cost, least_cost), left - 1
    return best


def _stand_in(tree: Explanation, goal: str, leaves: Sequence[str], scores: dict[str, float]) -> str | None:
    best = max(leaves, key=lambda node: scores.get(node, 1.0))
    needing = [step for step in tree.steps if goal in step.premises]
    others_needed = any(node != best and (node in tree.owed or not is_fact(node)) for node in leaves)
    if others_needed or any(step.locked or best in step.premises for step in needing):
        return None
    (validity,) = models.verifier().validity([([tree.sentences[best]], tree.goals[goal])])
    return best if validity >= SUPPORTED_FROM else None


def _write(tree: Explanation, planned: Sequence[TracedStep]) -> Growth:
    yield tree
    for stage in write_layers(tree, planned):
        yield (tree := stage)
    return tree
