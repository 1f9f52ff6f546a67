"""EntailmentBank's seven figures, computed as the official scorer computes them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from statistics import fmean

from workbench.proofs.notation import parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import Step, is_fact, leaves_below
from workbench.proofs.words import token_f1

JUDGE_NAME = "token F1 of at least 0.6"


def token_judge(predicted: str, gold: str) -> bool:
    return token_f1(predicted, gold) >= 0.6


@dataclass(frozen=True)
class Scores:
    """Each from 0 to 1."""

    leaves_f1: float
    leaves_all_correct: float
    steps_f1: float
    steps_all_correct: float
    intermediates_f1: float
    intermediates_all_correct: float
    overall_all_correct: float


def mean_percentages(scores: Sequence[Scores]) -> dict[str, float]:
    columns = zip(*map(astuple, scores), strict=True)
    return {field.name: 100 * fmean(column) for field, column in zip(fields(Scores), columns, strict=True)}


def score_tree(proof: str, gold: Problem, own_facts: Mapping[str, str] | None = None) -> Scores:
    """Score a proof. In Task 3 its ids refer to `own_facts`, and leaves are compared by their text."""
    predicted, reference = parse_steps(proof, gold.hypothesis), parse_steps(gold.proof, gold.hypothesis)
    if own_facts is not None:
        predicted, reference = _facts_by_text(predicted, own_facts), _facts_by_text(reference, gold.facts)
    alignment = align(predicted, reference)
    our_leaves, their_leaves = _leaves(predicted), _leaves(reference)
    leaves = _f1(len(our_leaves & their_leaves), our_leaves, their_leaves)

    # Task 3 names a gold conclusion by its text, so a retrieved fact with that text can stand in for it.
    name_of = {step.id: step.id if own_facts is None else _by_text(step.conclusion) for step in reference}
    renamed = {node: name_of[match.id] if match else "no match" for node, match in alignment.items()}
    our_steps, their_steps = _signatures(predicted, renamed), _signatures(reference, name_of)
    steps = _f1(len(set(our_steps) & set(their_steps)), our_steps, their_steps)

    intermediates = _intermediates_f1(predicted, reference, alignment)
    perfect = [float(figure == 1) for figure in (leaves, steps, intermediates)]
    return Scores(leaves, perfect[0], steps, perfect[1], intermediates, perfect[2], min(perfect))


def align(predicted: Sequence[Step], reference: Sequence[Step]) -> dict[str, Step | None]:
    """For each predicted conclusion, the first gold step whose leaves overlap its own the most."""
    theirs = leaves_below(reference)
    alignment: dict[str, Step | None] = {}
    for node, leaves in leaves_below(predicted).items():
        overlaps = [len(leaves & theirs[step.id]) / max(len(leaves | theirs[step.id]), 1) for step in reference]
        alignment[node] = reference[overlaps.index(max(overlaps))] if any(overlaps) else None
    return alignment


def _intermediates_f1(
    predicted: Sequence[Step], reference: Sequence[Step], alignment: Mapping[str, Step | None]
) -> float:
    texts = {step.id: _normalised(step.conclusion) for step in predicted}
    pairs = {texts[node]: _normalised(match.conclusion) if match else None for node, match in alignment.items()}
    accepted = [gold for text, gold in pairs.items() if gold is not None and token_judge(text, gold)]
    if not accepted:
        return 0.0
    precision, recall = len(accepted) / len(texts), len(set(accepted)) / len(reference)
    return 2 * precision * recall / (precision + recall)


def _facts_by_text(steps: Sequence[Step], facts: Mapping[str, str]) -> list[Step]:
    def name(node: str) -> str:
        return _by_text(facts.get(node, "NULL")) if is_fact(node) else node

    return [Step(step.id, tuple(map(name, step.premises)), step.conclusion) for step in steps]


def _by_text(text: str) -> str:
    return f"sent {text}"


def _leaves(steps: Sequence[Step]) -> set[str]:
    return {premise for step in steps for premise in step.premises if is_fact(premise)}


def _signatures(steps: Sequence[Step], names: Mapping[str, str]) -> list[tuple[str, ...]]:
    return [(*sorted(names.get(node, node) for node in step.premises), names[step.id]) for step in steps]


def _normalised(text: str) -> str:
    return text.lower().replace(".", "").replace("( ", "").replace(" )", "")


def _f1(matches: int, predicted: Collection[object], gold: Collection[object]) -> float:
    return 2 * matches / (len(predicted) + len(gold)) if matches else 0.0
