"""Give steps their pattern, cases, text and validity (CBD sections 3.1 to 3.3, HiSCG section 4.3)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workbench.cases import prompts
from workbench.cases.case import OWN_CASES
from workbench.proofs.step import PATTERNS, ROOT, is_fact
from workbench.proofs.tree import nodes_below
from workbench.reasoning import models
from workbench.reasoning.casework import same_premises, with_cases
from workbench.reasoning.conclusions import Request, Written, write
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import TracedStep, surprise

DOUBT_WEIGHT = 0.2  # beside a conclusion's merit, tuned on dev


def write_layers(tree: Explanation, planned: Sequence[TracedStep]) -> Iterator[Explanation]:
    """The tree after each layer of `planned` is added. Steps whose premises are ready are written together."""
    pending = list(planned)
    abduced: dict[str, Written] = {}
    while pending:
        waiting = {step.id for step in pending}
        ready = [step for step in pending if waiting.isdisjoint(step.premises)]
        abduced |= _abduce(tree, pending, abduced)
        forwards = traced(tree, [_with_abduced(step, abduced.get(step.id)) for step in ready], pending)
        tree = tree.with_steps(forwards)
        pending = [step for step in pending if step not in ready]
        yield tree


def traced(tree: Explanation, steps: Sequence[TracedStep], planned: Sequence[TracedStep] = ()) -> list[TracedStep]:
    """The steps with their patterns and cases, and a conclusion for each that has none. They are not yet verified."""
    embeddings = models.protonet().embed([tree.premises_of(step) for step in steps])
    probabilities = models.protonet().probabilities(embeddings).tolist()
    steps = [
        with_cases(tree, replace(step, patterns=dict(zip(PATTERNS, shares, strict=True))), embedding)
        for step, shares, embedding in zip(steps, probabilities, embeddings, strict=True)
    ]
    requests = {
        step.id: replace(
            _deduction(tree, step, tree.hypothesis, _leaves_outside(tree, step, planned)),
            doubt=partial(_doubt, tree, step, planned),
        )
        for step in steps
        if not step.conclusion
    }
    written = dict(zip(requests, _write(tree, list(requests.values())), strict=True))
    steps = [_with_text(tree, step, written[step.id]) if step.id in written else step for step in steps]
    return [replace(step, basis=tree.basis_of(step), validity=None) for step in steps]


def verified(tree: Explanation) -> Explanation:
    """With a validity for every up-to-date step that lacks one."""
    steps = [step for step in tree.steps if step.validity is None and step.id not in tree.outdated]
    claims = [(tree.premises_of(step), step.conclusion) for step in steps]
    validities = models.verifier().validity(claims) if claims else []
    judged = [replace(step, validity=validity) for step, validity in zip(steps, validities, strict=True)]
    uses_cases = any(step.retrieved for step in tree.steps)
    return tree.with_steps(judged, chosen=(), case_base=models.case_base().name if uses_cases else None)


def conclude_last_step(tree: Explanation) -> Written:
    """What the generator would have written where the tree has the hypothesis."""
    return _write(tree, [_deduction(tree, tree.step_of[ROOT], "", ())])[0]


def missing_premise(tree: Explanation, known: str, goal: str, below: Sequence[str] = ()) -> Written:
    """HiSCG's abduction: what, together with the sentence `known`, would give the sentence `goal`?"""
    request = Request((known, goal), lambda texts: prompts.abduction_prompt(texts[:1], texts[1]), "", tuple(below))
    return _write(tree, [request])[0]


def _with_text(tree: Explanation, step: TracedStep, written: Written) -> TracedStep:
    """If the user has taught this very step, their conclusion goes before the generator's."""
    cases = (found.case for found in step.cases if found.case.source == OWN_CASES)
    taught = [case.conclusion for case in cases if same_premises(case.premises, tree.premises_of(step))]
    best, *others = dict.fromkeys([*taught, written.text, *written.alternatives])
    return replace(step, conclusion=best, prompt=written.prompt, alternatives=tuple(others), abduced=False)


def _with_abduced(step: TracedStep, written: Written | None) -> TracedStep:
    if written is None:
        return step
    return replace(
        step, conclusion=written.text, prompt=written.prompt, alternatives=written.alternatives, abduced=True
    )


def _abduce(tree: Explanation, pending: Sequence[TracedStep], done: Mapping[str, Written]) -> dict[str, Written]:
    """Work back from the goal to each premise that an abductive step left open and nothing has reached yet."""
    abduced = dict(done)
    for step in reversed(pending):
        texts = tree.sentences | {node: written.text for node, written in abduced.items()}
        if step.missing is None or step.missing in texts:
            continue
        (known,) = set(step.premises) - {step.missing}
        if known in texts and step.id in texts:
            below = sorted(texts[node] for node in nodes_below(step.missing, pending) if is_fact(node))
            abduced[step.missing] = missing_premise(tree, texts[known], texts[step.id], below)
    return abduced


def _leaves_outside(tree: Explanation, step: TracedStep, planned: Sequence[TracedStep]) -> tuple[str, ...]:
    """The facts that this step's conclusion must go on to connect with."""
    leaves = set(tree.leaves)
    if ROOT not in tree.step_of and not planned:
        leaves |= {node for node, score in tree.fact_scores.items() if score > 0.5}
    below = nodes_below(step.id, [*tree.steps, step])
    return tuple(sorted(tree.facts[node] for node in leaves - below))


def _doubt(tree: Explanation, step: TracedStep, planned: Sequence[TracedStep], text: str) -> float:
    """Does `text` follow? And does it serve the steps that need it, where the rest of such a step is known?"""
    texts = tree.sentences | {step.id: text}
    needing = [above for above in (*planned, *tree.steps) if step.id in above.premises]
    known = [above for above in needing if above.id in tree.open_goals or above.id == ROOT]
    claims = [
        ([texts[node] for node in each.premises], texts[each.id])
        for each in (step, *known)
        if texts.keys() >= set(each.premises)
    ]
    return sum(
        DOUBT_WEIGHT * max(surprise(validity) - surprise(0.5), 0) for validity in models.verifier().validity(claims)
    )


def _deduction(tree: Explanation, step: TracedStep, hypothesis: str, elsewhere: tuple[str, ...]) -> Request:
    """Ask for a step's conclusion: with its cases if it has any, or else as HiSCG does."""
    cases = [found.case for found in step.cases]
    make_prompt = partial(prompts.case_prompt, cases=cases) if cases else prompts.connection_prompt
    return Request(tree.premises_of(step), make_prompt, hypothesis, elsewhere)


def _write(tree: Explanation, requests: Sequence[Request]) -> list[Written]:
    settings = tree.settings
    return write(requests, models.generator(), settings.candidates, settings.conclusions_checked) if requests else []
