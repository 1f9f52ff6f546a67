"""Steps that the user takes, with the models' help."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.data.limits import check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, fresh_ids
from workbench.proofs.tree import nodes_above
from workbench.reasoning import edits, models
from workbench.reasoning.conclusions import Written
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.planner import next_turn
from workbench.reasoning.trace import Steering, TracedStep
from workbench.reasoning.writer import missing_premise, traced, verified

MOST_FOUND = 8


@dataclass(frozen=True)
class Draft:
    """A step that is not in the tree yet."""

    step: TracedStep
    candidates: dict[str, float]  # each conclusion that was written, with its validity
    goals: dict[str, float]  # each open goal that the premises could conclude instead, with its validity


@dataclass(frozen=True)
class Abduction:
    """What, together with `known`, might give `goal`."""

    goal: str
    known: str
    written: Written
    closest: dict[str, float]  # facts of the problem and the corpus, with their cosine to the best proposal


def draft(tree: Explanation, premises: Sequence[str], steering: Steering | None = None) -> Draft:
    edits.check_premises(tree, premises)
    step = _new_step(tree, premises, "", steering=steering or Steering())
    tree.with_steps([step])  # refuses an impossible step before any model runs
    (step,) = traced(tree, [step])
    texts = [step.conclusion, *step.alternatives]
    goals = [goal for goal in tree.open_goals if tree.sentences[goal] and _can_conclude(tree, premises, goal)]
    claims = [(tree.premises_of(step), text) for text in (*texts, *(tree.sentences[goal] for goal in goals))]
    validities = models.verifier().validity(claims)
    return Draft(
        step, dict(zip(texts, validities, strict=False)), dict(zip(goals, validities[len(texts) :], strict=True))
    )


def accept(tree: Explanation, proposal: Draft, conclusion: str | None = None) -> Explanation:
    """Add a drafted step, with its best conclusion, another of its candidates, or any text."""
    step = proposal.step
    if (
        step.id in tree.sentences
        or not tree.sentences.keys() >= set(step.premises)
        or step.basis != tree.basis_of(step)
    ):
        raise WorkbenchError("The tree has changed since this step was drafted. Pick its premises again.")
    if conclusion is not None and conclusion not in proposal.candidates:
        check_sentence(conclusion, "A conclusion")
    step = edits.worded(step, step.conclusion if conclusion is None else conclusion)
    step = replace(step, basis=tree.basis_of(step), validity=proposal.candidates.get(step.conclusion))
    return verified(tree.with_steps([step], beam=()))


def conclude(tree: Explanation, premises: Sequence[str], goal: str = ROOT) -> Explanation:
    """Close an open goal with a step from these premises."""
    _check_open(tree, goal)
    edits.check_premises(tree, premises)
    step = replace(_new_step(tree, premises, tree.sentences[goal]), id=goal)
    return _retraced(tree.with_steps([step], beam=()), goal)


def reword(tree: Explanation, node: str, text: str) -> Explanation:
    """Edit an intermediate and judge it at once. The steps above it go stale."""
    edited = edits.edit_conclusion(tree, node, text)
    return _retraced(edited, node) if node in edited.step_of.keys() - tree.stale - {ROOT} else edited


def steer(tree: Explanation, node: str, steering: Steering) -> Explanation:
    """Write a step's conclusion again with another pattern or other cases. The steps above it go stale."""
    step = edits.unlocked_step(tree, node)
    step = replace(step, steering=steering, conclusion=step.conclusion if node == ROOT else "")
    return verified(tree.with_steps(traced(tree, [step])))


def abduce(tree: Explanation, known: str, goal: str = ROOT, corpus: Corpus | None = None) -> Abduction:
    _check_open(tree, goal)
    edits.check_premises(tree, [known])
    tree.with_steps([replace(_new_step(tree, [known], ""), id=goal)])  # refuses a cycle before any model runs
    written = missing_premise(tree, tree.sentences[known], tree.sentences[goal])
    own = [tree.facts[node] for node in tree.enabled]
    barred = {tree.sentences[known], *(tree.facts[node] for node in tree.off)}
    found = closest_facts(written.text, corpus, own, MOST_FOUND + len(barred))
    closest = [(text, cosine) for text, cosine in found.items() if text not in barred][:MOST_FOUND]
    return Abduction(goal, known, written, dict(closest))


def assume(tree: Explanation, known: str, missing: str, goal: str = ROOT) -> Explanation:
    """Conclude `goal` from `known` and the sentence `missing`, which becomes an open goal, never a fact."""
    _check_open(tree, goal)
    edits.check_premises(tree, [known])
    assumed = next(fresh_ids("int", tree.sentences))
    step = replace(_new_step(tree, [known, assumed], tree.sentences[goal]), id=goal, missing=assumed)
    goals = {assumed: check_sentence(missing, "The missing premise")}
    return _retraced(tree.with_steps([step], goals=goals, beam=()), goal)


def conclude_with_fact(tree: Explanation, known: str, fact: str, goal: str = ROOT) -> Explanation:
    """Conclude `goal` from `known` and the sentence `fact`, which is added to the facts if it is new."""
    tree = edits.add_facts(tree, [fact])
    return conclude(tree, [known, _id_of(tree, fact)], goal)


def supply(tree: Explanation, goal: str, node: str) -> Explanation:
    """Let `node` stand wherever an open goal was assumed, and judge again the steps that needed it."""
    needing = [step.id for step in tree.steps if goal in step.premises and step.id not in tree.stale]
    tree = edits.supply_goal(tree, goal, node)
    for step in needing:
        tree = _retraced(tree.with_steps([replace(tree.step_of[step], prompt=None, alternatives=())]), step)
    return tree


def supply_fact(tree: Explanation, goal: str, fact: str) -> Explanation:
    """`supply` with the sentence `fact`, which is added to the facts if it is new."""
    tree = edits.add_facts(tree, [fact])
    return supply(tree, goal, _id_of(tree, fact))


def closest_facts(
    query: str, corpus: Corpus | None, others: Sequence[str] = (), count: int = MOST_FOUND
) -> dict[str, float]:
    """The facts of `corpus` and `others` nearest in meaning to `query`, with their cosines."""
    vector, *vectors = models.encoder(True).embed([check_sentence(query, "The search"), *others])
    found = {text: float(other @ vector) for text, other in zip(others, vectors, strict=True)}
    if corpus:
        index = models.fact_index(corpus, True)
        cosines, rows = (index.vectors @ vector).topk(min(count, len(index.facts)))
        found = {index.facts[row]: cosine for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True)} | found
    return dict(sorted(found.items(), key=lambda pair: -pair[1])[:count])


def _new_step(tree: Explanation, premises: Sequence[str], text: str, steering: Steering | None = None) -> TracedStep:
    node = next(fresh_ids("int", tree.sentences))
    return TracedStep(node, tuple(premises), text, turn=next_turn(tree), own=True, steering=steering or Steering())


def _id_of(tree: Explanation, fact: str) -> str:
    return next(node for node, text in tree.facts.items() if text == fact)


def _retraced(tree: Explanation, node: str) -> Explanation:
    return verified(tree.with_steps(traced(tree, [tree.step_of[node]])))


def _can_conclude(tree: Explanation, premises: Sequence[str], goal: str) -> bool:
    return {goal, *nodes_above(goal, tree.steps)}.isdisjoint(premises)


def _check_open(tree: Explanation, goal: str) -> None:
    if goal not in tree.open_goals:
        raise WorkbenchError("That is not an open goal. Delete the step that concludes it first.")
    check_sentence(tree.hypothesis, "The hypothesis")
