"""Trees that come from elsewhere, in the proof notation."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from workbench.data.limits import check_fact_ids, check_facts, check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.notation import PROOF_PREFIX, parse_context, parse_steps
from workbench.proofs.step import ROOT
from workbench.proofs.tree import premises_first
from workbench.reasoning.explanation import MAX_STEPS, Explanation
from workbench.reasoning.trace import TracedStep
from workbench.reasoning.writer import traced, verified

MAX_PROOF_CHARACTERS = 500_000
# A line that starts like a step is one, even if the line before it lacks its semicolon.
_BETWEEN_STEPS = re.compile(r";|(?<!&)\n(?=[ \t]*(?:sent|int)\d+[\w &]{0,1000}->)")


def paste(tree: Explanation, text: str) -> Explanation:
    """A proof over this tree's facts, or a JSON object with `hypothesis`, `proof`, and `facts` or `context`."""
    if len(text) > MAX_PROOF_CHARACTERS:
        raise WorkbenchError(f"That is {len(text):,} characters; the limit for a proof is {MAX_PROOF_CHARACTERS:,}.")
    if text.lstrip().startswith("{"):
        hypothesis, facts, text = _from_json(text)
        tree = problem_like(tree, hypothesis, facts)
    elif any(step.locked for step in tree.steps):
        raise WorkbenchError("A pasted proof replaces every step, and some are locked. Unlock them first.")
    result, faults = with_proof(tree, text, own=True)
    if faults or not result.steps:
        raise WorkbenchError(faults[0] if faults else "Paste a proof, like `sent1 & sent2 -> hypothesis;`.")
    return result


def problem_like(tree: Explanation, hypothesis: str, facts: Mapping[str, str]) -> Explanation:
    """Another problem, with this one's settings and the user's own cases."""
    checked = dict(zip(check_fact_ids(facts), check_facts(facts.values()), strict=True))
    return Explanation(check_sentence(hypothesis, "The hypothesis"), checked, tree.settings, own_cases=tree.own_cases)


def with_proof(tree: Explanation, proof: str, own: bool) -> tuple[Explanation, list[str]]:
    """The tree with every well-formed step of `proof`, judged, and what is wrong with each of the others."""
    check_sentence(tree.hypothesis, "The hypothesis")
    parts = _BETWEEN_STEPS.split(proof.strip().removeprefix(PROOF_PREFIX.strip()))
    segments = [" ".join(part.split()) for part in parts]
    if len(segments := list(filter(None, segments))) > MAX_STEPS:
        raise WorkbenchError(f"A tree can have at most {MAX_STEPS} steps.")
    start, steps, faults = replace(tree, steps=(), goals={}, beam=()), list[TracedStep](), []
    for turn, segment in enumerate(_in_order(segments, tree.hypothesis) if own else segments, 1):
        try:
            step = replace(_step(segment, tree.hypothesis), turn=turn, own=own)
            replace(start, steps=(*steps, step))
            steps.append(step)
        except WorkbenchError as error:
            faults.append(f"Can't read `{segment[:60]}`. {error}")
    tree = start.with_steps(steps)
    return verified(tree.with_steps(traced(tree, steps))) if steps else tree, faults


def _in_order(segments: list[str], hypothesis: str) -> list[str]:
    """People write proofs from the top down too. Those with a malformed or repeated step stay as they are."""
    try:
        steps = [_step(segment, hypothesis) for segment in segments]
    except WorkbenchError:
        return segments
    ordered = premises_first(steps)
    return [segments[steps.index(step)] for step in ordered] if len(ordered) == len(steps) else segments


def _step(segment: str, hypothesis: str) -> TracedStep:
    # People space the arrow as they like, and use colons in conclusions. The official parser allows neither.
    head, _, text = segment.partition(":")
    parsed = parse_steps(head.replace("->", " -> "), hypothesis)
    if not parsed:
        raise WorkbenchError("A step looks like `sent1 & sent2 -> int1: its conclusion;`.")
    step = parsed[0]
    conclusion = hypothesis if step.id == ROOT else check_sentence(text.strip(), "Its conclusion")
    return TracedStep(step.id, step.premises, conclusion)


def _from_json(text: str) -> tuple[str, dict[str, str], str]:
    try:
        row = json.loads(text)
        facts = dict(row["facts"]) if "facts" in row else parse_context(row["context"])
        return row["hypothesis"], facts, row["proof"].strip()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise WorkbenchError("Paste one JSON object with `hypothesis`, `proof`, and `facts` or `context`.") from error
