"""Changes that need no model. Each returns a new explanation, or raises and so changes nothing."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.cases.case import OWN_CASES, Case
from workbench.data.limits import check_facts, check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, fresh_ids, node_name
from workbench.proofs.tree import nodes_below
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.settings import Settings
from workbench.reasoning.trace import TracedStep

MAX_OWN_CASES = 500


def add_facts(tree: Explanation, texts: Iterable[str]) -> Explanation:
    """A sentence that is already a fact is switched on instead."""
    wanted = dict.fromkeys(check_facts(texts))
    known = frozenset(node for node, text in tree.facts.items() if text in wanted)
    new = [text for text in wanted if text not in tree.facts.values()]
    facts = {**tree.facts, **dict(zip(fresh_ids("sent", tree.facts), new, strict=False))}
    check_facts(facts.values())
    return replace(tree, facts=facts, off=tree.off - known, deleted=tree.deleted - known)


def edit_fact(tree: Explanation, node: str, text: str) -> Explanation:
    if check_sentence(text, node_name(_fact(tree, node))) == tree.facts[node]:
        return tree
    return replace(
        tree,
        facts={**tree.facts, node: text},
        retrieval={other: score for other, score in tree.retrieval.items() if other != node},
        fact_scores={other: score for other, score in tree.fact_scores.items() if other != node},
        beam=(),
    )


def enable_fact(tree: Explanation, node: str, on: bool = True) -> Explanation:
    fact = {_fact(tree, node)}
    if on:
        return replace(tree, off=tree.off - fact, deleted=tree.deleted - fact)
    return replace(tree, off=tree.off | fact, required=tree.required - fact, beam=())


def require_fact(tree: Explanation, node: str, required: bool = True) -> Explanation:
    if required:
        return replace(enable_fact(tree, node), required=tree.required | {node})
    return replace(tree, required=tree.required - {_fact(tree, node)})


def delete_fact(tree: Explanation, node: str) -> Explanation:
    """It stays, as an assumption, for as long as a step rests on it."""
    return enable_fact(tree, node, False).with_steps((), deleted=tree.deleted | {node})


def edit_hypothesis(tree: Explanation, text: str) -> Explanation:
    if check_sentence(text, "The hypothesis") == tree.hypothesis:
        return tree
    root = [replace(step, conclusion=text) for step in tree.steps if step.id == ROOT]
    return tree.with_steps(root, hypothesis=text, fact_scores={}, beam=())


def edit_conclusion(tree: Explanation, node: str, text: str) -> Explanation:
    """Reword an intermediate or an open goal. The step becomes the user's own."""
    if node == ROOT:
        return edit_hypothesis(tree, text)
    if check_sentence(text, "A conclusion") == tree.sentences.get(node):
        return tree
    if node in tree.goals:
        return replace(tree, goals={**tree.goals, node: text}, beam=())
    return tree.with_steps([worded(unlocked_step(tree, node), text)], beam=())


def worded(step: TracedStep, text: str) -> TracedStep:
    """The step as the user's own, with this conclusion. It keeps its prompt only if that prompt gave the text."""
    written = (step.conclusion, *step.alternatives)
    if text not in written:
        return replace(step, conclusion=text, own=True, prompt=None, alternatives=(), abduced=False)
    return replace(step, conclusion=text, own=True, alternatives=tuple(other for other in written if other != text))


def lock(tree: Explanation, node: str, locked: bool = True) -> Explanation:
    return tree.with_steps([replace(step_named(tree, node), locked=locked)])


def delete_step(tree: Explanation, node: str) -> Explanation:
    """Its conclusion becomes an open goal if another step needs it."""
    return tree.with_steps((), without=[unlocked_step(tree, node).id], beam=())


def clear_steps(tree: Explanation) -> Explanation:
    """Remove every step but the locked ones and those under them."""
    held = {node for step in tree.steps if step.locked for node in (step.id, *nodes_below(step.id, tree.steps))}
    return tree.with_steps((), without=tree.step_of.keys() - held, beam=(), chosen=())


def supply_goal(tree: Explanation, goal: str, node: str) -> Explanation:
    """Let a fact or a conclusion stand wherever an open goal was assumed."""
    if goal not in tree.goals or node == goal:
        raise WorkbenchError("Choose an open goal, and another node to take its place.")
    check_premises(tree, [node])
    needing = [unlocked_step(tree, step.id) for step in tree.steps if goal in step.premises]
    swapped = [
        replace(step, premises=tuple(dict.fromkeys(node if premise == goal else premise for premise in step.premises)))
        for step in needing
    ]
    return tree.with_steps(swapped, beam=())


def teach(tree: Explanation, node: str) -> Explanation:
    """Save a step as one of the user's own cases, in place of any with the same premises."""
    step = step_named(tree, node)
    if step.basis != tree.basis_of(step):
        raise WorkbenchError("This step's sentences have changed since it was judged. Regenerate, then save it.")
    case = Case(tree.premises_of(step), step.conclusion, OWN_CASES, step.pattern)
    others = [other for other in tree.own_cases if set(other.premises) != set(case.premises)]
    return with_own_cases(tree, [*others, case])


def with_own_cases(tree: Explanation, cases: Iterable[Case]) -> Explanation:
    if len(own_cases := tuple(dict.fromkeys(cases))) > MAX_OWN_CASES:
        raise WorkbenchError(f"You can keep at most {MAX_OWN_CASES} cases of your own. Remove some first.")
    return replace(tree, own_cases=own_cases)


def configure(tree: Explanation, settings: Settings) -> Explanation:
    """The settings apply to what is searched and written from now on."""
    return replace(tree, settings=settings)


def step_named(tree: Explanation, node: str) -> TracedStep:
    if node not in tree.step_of:
        raise WorkbenchError(f"No step concludes {_known_name(tree, node)}.")
    return tree.step_of[node]


def unlocked_step(tree: Explanation, node: str) -> TracedStep:
    if (step := step_named(tree, node)).locked:
        raise WorkbenchError(f"{'The last step' if node == ROOT else node_name(node)} is locked. Unlock it first.")
    return step


def check_premises(tree: Explanation, nodes: Iterable[str]) -> None:
    for node in nodes:
        name = _known_name(tree, node)
        if node in tree.off:
            raise WorkbenchError(f"{name} is switched off. Switch it on to use it.")


def _fact(tree: Explanation, node: str) -> str:
    if node not in tree.facts:
        raise WorkbenchError(f"{_known_name(tree, node)} is not a fact.")
    return node


def _known_name(tree: Explanation, node: str) -> str:
    if node not in tree.sentences:
        raise WorkbenchError(f"There is no fact or step called {str(node)[:40]!r}.")
    return node_name(node)
