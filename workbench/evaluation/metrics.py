"""EntailmentBank's seven figures, computed as the official scorer computes them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from statistics import fmean

from workbench.proofs.notation import parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import Step, is_fact, leaves_below
from workbench.proofs.words import token_f1

Judge = Callable[[str, str], bool]  # whether a predicted conclusion says what the gold one does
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
    return Marking(proof, gold, own_facts).scores()


class Marking:
    """The scorer's working for one proof, from which both the figures and the reasons for them are read."""

    def __init__(
        self, proof: str, gold: Problem, own_facts: Mapping[str, str] | None = None, judge: Judge = token_judge
    ) -> None:
        predicted, reference = parse_steps(proof, gold.hypothesis), parse_steps(gold.proof, gold.hypothesis)
        if own_facts is not None:
            predicted, reference = _facts_by_text(predicted, own_facts), _facts_by_text(reference, gold.facts)
        self.predicted, self.reference, self.judge = predicted, reference, judge
        self.alignment = align(predicted, reference)
        self.our_leaves, self.gold_leaves = _leaves(predicted), _leaves(reference)

        # Task 3 names a gold conclusion by its text, so a retrieved fact with that text can stand in for it.
        name_of = {step.id: step.id if own_facts is None else _by_text(step.conclusion) for step in reference}
        renamed = {node: name_of[match.id] if match else "no match" for node, match in self.alignment.items()}
        self.our_steps, self.gold_steps = _signatures(predicted, renamed), _signatures(reference, name_of)

        self.texts = {step.id: normalised(step.conclusion) for step in predicted}
        aligned = {self.texts[node]: match for node, match in self.alignment.items()}
        self.pairs = [(text, normalised(match.conclusion)) for text, match in aligned.items() if match]

    @cached_property
    def accepted(self) -> dict[str, str]:
        """The pairs of a predicted and a gold conclusion that the judge accepts."""
        return {text: gold for text, gold in self.pairs if self.judge(text, gold)}

    @property
    def leaves_f1(self) -> float:
        return _f1(len(self.our_leaves & self.gold_leaves), self.our_leaves, self.gold_leaves)

    def scores(self) -> Scores:
        steps = _f1(len(set(self.our_steps) & set(self.gold_steps)), self.our_steps, self.gold_steps)
        leaves, intermediates = self.leaves_f1, self._intermediates_f1()
        perfect = [float(figure == 1) for figure in (leaves, steps, intermediates)]
        return Scores(leaves, perfect[0], steps, perfect[1], intermediates, perfect[2], min(perfect))

    def _intermediates_f1(self) -> float:
        if not self.accepted:
            return 0.0
        precision = len(self.accepted) / len(self.texts)
        recall = len(set(self.accepted.values())) / len(self.reference)
        return 2 * precision * recall / (precision + recall)


def align(predicted: Sequence[Step], reference: Sequence[Step]) -> dict[str, Step | None]:
    """For each predicted conclusion, the first gold step whose leaves overlap its own the most."""
    theirs = leaves_below(reference)
    alignment: dict[str, Step | None] = {}
    for node, leaves in leaves_below(predicted).items():
        overlaps = [len(leaves & theirs[step.id]) / max(len(leaves | theirs[step.id]), 1) for step in reference]
        alignment[node] = reference[overlaps.index(max(overlaps))] if any(overlaps) else None
    return alignment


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


def normalised(text: str) -> str:
    return text.lower().replace(".", "").replace("( ", "").replace(" )", "")


def _f1(matches: int, predicted: Collection[object], gold: Collection[object]) -> float:
    return 2 * matches / (len(predicted) + len(gold)) if matches else 0.0
