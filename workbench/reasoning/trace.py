"""What really happened in a run. Every view draws from these values alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.cases.case import RetrievedCase
from workbench.proofs.notation import write_proof
from workbench.proofs.step import ROOT, Step, is_fact
from workbench.proofs.tree import Tree
from workbench.reasoning.settings import Settings

SUPPORTED_FROM = 0.5  # the validity of a tree's weakest step
DOUBTFUL_FROM = 0.1


def verdict_of(validity: float) -> str:
    return "supported" if validity >= SUPPORTED_FROM else "doubtful" if validity >= DOUBTFUL_FROM else "unsupported"


@dataclass(frozen=True)
class Rival:
    """A step that the controller could have taken instead. Each premise is given as the facts under it."""

    premises: tuple[tuple[str, ...], ...]
    probability: float


@dataclass(frozen=True)
class TracedStep(Step):
    probability: float  # the controller's, among the steps possible at that point
    rivals: tuple[Rival, ...]
    patterns: Mapping[str, float]
    retrieved: tuple[RetrievedCase, ...]  # most similar first
    cases: tuple[RetrievedCase, ...]  # those kept, in prompt order
    prompt: str | None  # None where no text was generated
    alternatives: tuple[str, ...] = ()  # conclusions that were written and not chosen
    abduced: bool = False  # whether the conclusion was written backwards, from the step that needs it
    validity: float | None = None  # None until the finished tree is verified

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "premises": list(self.premises),
            "conclusion": self.conclusion,
            "validity": None if self.validity is None else round(self.validity, 4),
            "patterns": {pattern: round(probability, 4) for pattern, probability in self.patterns.items()},
            "cases": [_case_dict(found) for found in self.cases],
            "retrieved": [_case_dict(found) for found in self.retrieved],
            "prompt": self.prompt,
            "alternatives": list(self.alternatives),
        }


@dataclass(frozen=True)
class Explanation:
    """A tree and its trace. While the reasoner is still at work it holds the steps written so far."""

    hypothesis: str
    facts: Mapping[str, str]  # every fact given or retrieved, by id
    fact_scores: Mapping[str, float]  # of the facts that the controller chose among
    leaves: tuple[str, ...]
    settings: Settings
    case_base: str | None  # None where no cases were used
    steps: tuple[TracedStep, ...] = ()

    @property
    def finished(self) -> bool:
        return bool(self.steps) and self.steps[-1].id == ROOT and self.steps[-1].validity is not None

    @property
    def tree(self) -> Tree:
        return Tree(self.steps)

    @property
    def proof(self) -> str:
        return write_proof(self.steps)

    @property
    def weakest_step(self) -> TracedStep:
        return min(self.steps, key=lambda step: step.validity or 0.0)

    @property
    def verdict(self) -> str:
        """Whether the hypothesis follows from the facts, not whether they are true."""
        return verdict_of(self.weakest_step.validity or 0.0)

    @property
    def sentences(self) -> dict[str, str]:
        """The text of every node, by id."""
        return {**self.facts, **{step.id: step.conclusion for step in self.steps}, ROOT: self.hypothesis}

    def kind_of(self, node: str) -> str:
        if is_fact(node):
            return "used fact" if node in self.leaves else "distractor"
        return "hypothesis" if node == ROOT else "intermediate"

    def to_dict(self) -> dict[str, Any]:
        return {
            "hypothesis": self.hypothesis,
            "facts": dict(self.facts),
            "proof": self.proof,
            "verdict": self.verdict,
            "steps": [step.to_dict() for step in self.steps],
        }


def _case_dict(found: RetrievedCase) -> dict[str, Any]:
    return {
        "premises": list(found.case.premises),
        "conclusion": found.case.conclusion,
        "similarity": round(found.similarity, 4),
        "entropy": round(found.entropy, 4),
    }
