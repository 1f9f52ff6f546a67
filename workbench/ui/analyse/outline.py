"""A proof as nested nodes to draw, however malformed, each marked against the other tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workbench.evaluation.metrics import Marking
from workbench.evaluation.predictions import Attempt
from workbench.proofs.notation import parse_steps
from workbench.proofs.step import ROOT, Step, is_fact
from workbench.proofs.words import canonical, word_changes


@dataclass
class Node:
    kind: str  # "fact", "step", "hypothesis", "again" (a step drawn elsewhere) or "unknown"
    text: str
    mark: str = ""  # a fact is shared, extra, missed or unretrieved; a step is matched or unmatched
    link: str = ""  # the same for nodes that belong together in the two trees
    step: int | None = None  # its position in the proof
    aligned: int | None = None  # the position of the gold step that the scorer holds it against
    diff: Sequence[tuple[str, str]] = ()
    premises: list["Node"] = field(default_factory=list)


def predicted_outline(attempt: Attempt, marking: Marking) -> list[Node]:
    steps, scored = parse_steps(attempt.proof, attempt.gold.hypothesis), bool(attempt.gold.proof)
    leaves = _leaf_marks(steps, marking.predicted, marking, "extra" if scored else "")
    conclusions = _conclusions(steps)
    for at, (step, node) in enumerate(zip(steps, conclusions, strict=True)):
        if scored:
            node.mark = "matched" if marking.our_steps[at] in marking.gold_steps else "unmatched"
        if match := marking.alignment[step.id]:
            node.aligned = marking.reference.index(match)
            node.link = f"step{node.aligned}"
            if canonical(step.conclusion) != canonical(match.conclusion):
                node.diff = word_changes(step.conclusion, match.conclusion, key=canonical)
    return _nested(steps, conclusions, attempt.facts, leaves)


def gold_outline(attempt: Attempt, marking: Marking) -> list[Node]:
    gold = attempt.gold
    steps = parse_steps(gold.proof, gold.hypothesis)
    leaves, offered = (
        _leaf_marks(steps, marking.reference, marking, "missed"),
        set(map(canonical, attempt.facts.values())),
    )
    leaves |= {node: ("unretrieved", "") for node in leaves if canonical(gold.facts[node]) not in offered}
    conclusions = _conclusions(steps)
    for at, node in enumerate(conclusions):
        node.mark, node.link = "matched" if marking.gold_steps[at] in marking.our_steps else "unmatched", f"step{at}"
    return _nested(steps, conclusions, gold.facts, leaves)


def _conclusions(steps: Sequence[Step]) -> list[Node]:
    return [
        Node("hypothesis" if step.id == ROOT else "step", step.conclusion, step=at) for at, step in enumerate(steps)
    ]


def _leaf_marks(
    written: Sequence[Step], marked: Sequence[Step], marking: Marking, unshared: str
) -> dict[str, tuple[str, str]]:
    """Each fact's mark and link, by whether the scorer finds it in both trees."""
    shared = {key: f"leaf{at}" for at, key in enumerate(sorted(marking.our_leaves & marking.gold_leaves))}
    return {
        node: ("shared", shared[key]) if key in shared else (unshared, "")
        for ours, scorers in zip(written, marked, strict=True)
        for node, key in zip(ours.premises, scorers.premises, strict=True)
        if is_fact(node)
    }


def _nested(
    steps: Sequence[Step], conclusions: Sequence[Node], facts: Mapping[str, str], leaves: Mapping[str, tuple[str, str]]
) -> list[Node]:
    """The roots, last first: the hypothesis, and any step that leads nowhere."""
    latest: dict[str, int] = {}
    placed: set[int] = set()
    for at, (step, node) in enumerate(zip(steps, conclusions, strict=True)):
        for name in step.premises:
            if is_fact(name) and name in facts:
                node.premises.append(Node("fact", facts[name], *leaves[name]))
            elif is_fact(name) or name not in latest:
                node.premises.append(Node("unknown", name))
            elif (earlier := latest[name]) in placed:
                node.premises.append(Node("again", steps[earlier].conclusion, step=earlier))
            else:
                node.premises.append(conclusions[earlier])
                placed.add(earlier)
        latest[step.id] = at
    return [node for at, node in enumerate(conclusions) if at not in placed][::-1]
