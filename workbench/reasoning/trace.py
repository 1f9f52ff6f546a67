"""What really happened at each step. Every view draws from these values alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.cases.case import OWN_CASES, Case, RetrievedCase
from workbench.errors import WorkbenchError
from workbench.proofs.step import PATTERNS, Step
from workbench.reasoning.settings import check_setting

SUPPORTED_FROM = 0.35  # the validity of a tree's weakest step, chosen on the verdict problems' tune rows
DOUBTFUL_FROM = 0.1


def verdict_of(validity: float) -> str:
    return "supported" if validity >= SUPPORTED_FROM else "doubtful" if validity >= DOUBTFUL_FROM else "unsupported"


def surprise(probability: float) -> float:
    return -math.log(max(probability, 1e-6))


@dataclass(frozen=True)
class Rival:
    """A step that the controller could have taken instead. Each premise is given as the nodes under it."""

    premises: tuple[tuple[str, ...], ...]
    probability: float


@dataclass(frozen=True)
class Steering:
    """What the user asks of a step's cases."""

    pattern: str | None = None  # None: the ProtoNet's likeliest
    count: int | None = None  # None: the `cases_kept` setting
    pinned: tuple[Case, ...] = ()
    dropped: tuple[Case, ...] = ()

    def __post_init__(self) -> None:
        if self.pattern not in (None, *PATTERNS):
            raise WorkbenchError(f"There is no pattern {self.pattern!r}. Choose from {', '.join(PATTERNS)}.")
        check_setting("cases_kept", len(self.pinned))
        if self.count is not None:
            check_setting("cases_kept", self.count)


@dataclass(frozen=True)
class TracedStep(Step):
    """A step and its trace. One that is only planned has an empty conclusion."""

    probability: float | None = None  # the controller's, among the steps then possible; None if it did not choose
    rivals: tuple[Rival, ...] = ()
    missing: str | None = None  # in an abductive step, the premise that was still to be proved
    turn: int = 0  # its place in the order in which steps were taken
    patterns: Mapping[str, float] = field(default_factory=dict)
    retrieved: tuple[RetrievedCase, ...] = ()  # most similar first
    cases: tuple[RetrievedCase, ...] = ()  # those kept, in prompt order
    prompt: str | None = None  # None where the conclusion was not generated
    alternatives: tuple[str, ...] = ()  # conclusions that were written and not chosen
    abduced: bool = False  # whether the conclusion was written backwards, from the step that needs it
    validity: float | None = None  # None until it is verified
    basis: str = ""  # a digest of the sentences that all this was computed from
    steering: Steering = field(default_factory=Steering)
    own: bool = False  # taken or worded by the user
    locked: bool = False

    @property
    def kept(self) -> bool:
        """Whether regenerating must leave its premises and conclusion alone."""
        return self.own or self.locked

    @property
    def pattern(self) -> str:
        """The pattern that its cases come from."""
        return self.steering.pattern or max(PATTERNS, key=lambda pattern: self.patterns.get(pattern, 0))

    @property
    def recalled(self) -> bool:
        """Whether its conclusion is that of one of the user's own cases."""
        return any(found.case.source == OWN_CASES and found.case.conclusion == self.conclusion for found in self.cases)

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
class Outline:
    """One of the trees that a beam search ended with, before any text is written."""

    steps: tuple[TracedStep, ...]
    probability: float  # among the beam's trees


def _case_dict(found: RetrievedCase) -> dict[str, Any]:
    return {
        "premises": list(found.case.premises),
        "conclusion": found.case.conclusion,
        "similarity": round(found.similarity, 4),
        "entropy": round(found.entropy, 4),
    }
