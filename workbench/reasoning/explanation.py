"""A problem with as much of its tree as exists. It is an immutable value, and can't be constructed ill-formed."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from workbench.cases.case import Case
from workbench.errors import WorkbenchError
from workbench.proofs.notation import write_proof
from workbench.proofs.step import ROOT, is_fact, node_name
from workbench.proofs.tree import Tree, premises_first, steps_towards
from workbench.reasoning.settings import Settings
from workbench.reasoning.trace import Outline, TracedStep, verdict_of

MAX_STEPS = 100
MAX_PREMISES = 40
_FACT_ID = re.compile(r"sent[0-9]{1,18}")
_STEP_ID = re.compile(r"int[0-9]{1,18}")


@dataclass(frozen=True)
class Explanation:
    hypothesis: str
    facts: Mapping[str, str]  # every fact given or retrieved, by id
    settings: Settings = field(default_factory=Settings)
    use_all: bool = False  # Task 1: every fact is required
    steps: tuple[TracedStep, ...] = ()  # premises first; some may not lead to the hypothesis yet
    goals: Mapping[str, str] = field(default_factory=dict)  # premises that a step assumes and none concludes
    off: frozenset[str] = frozenset()  # facts that may not be used
    deleted: frozenset[str] = frozenset()  # those of them that remain only because a step still rests on them
    required: frozenset[str] = frozenset()
    own_cases: tuple[Case, ...] = ()
    retrieval: Mapping[str, float] = field(default_factory=dict)  # the ranker's score of each retrieved fact
    fact_scores: Mapping[str, float] = field(default_factory=dict)  # of the facts that the controller chose among
    beam: tuple[Outline, ...] = ()  # of the last search, best first
    chosen: tuple[str, ...] = ()  # while steps are being written, the facts that they will use
    case_base: str | None = None

    def __post_init__(self) -> None:
        if len(self.steps) > MAX_STEPS:
            raise WorkbenchError(f"A tree can have at most {MAX_STEPS} steps.")
        inner = [node for node in (*self.goals, *(step.id for step in self.steps)) if node != ROOT]
        if not all(map(_FACT_ID.fullmatch, self.facts)) or not all(map(_STEP_ID.fullmatch, inner)):
            raise WorkbenchError("Facts must be named like sent1, and steps like int1.")
        marked = {*self.off, *self.required, *self.chosen, *self.retrieval, *self.fact_scores}
        if not marked <= self.facts.keys() or not self.deleted <= self.off:
            raise WorkbenchError("A fact that does not exist is marked as off, required or scored.")
        known, used = {*self.facts, *self.goals}, set[str]()
        for step in self.steps:
            _check_step(step, known)
            known.add(step.id)
            used.update(step.premises)
        if not used >= self.goals.keys():
            raise WorkbenchError("An open goal is not a premise of any step.")

    def with_steps(self, steps: Iterable[TracedStep], without: Iterable[str] = (), **changes: Any) -> "Explanation":
        """With these steps added or replaced. A removed conclusion that is still needed becomes an open goal."""
        removed = set(without)
        by_id = {step.id: step for step in self.steps if step.id not in removed} | {step.id: step for step in steps}
        used = {premise for step in by_id.values() for premise in step.premises}
        texts = {**self.sentences, **changes.pop("goals", {})}
        goals = {node: texts[node] for node in texts if node in used - by_id.keys() - {ROOT} and not is_fact(node)}
        changed = replace(self, steps=premises_first(by_id.values()), goals=goals, **changes)
        return changed.without_facts(changed.deleted - used)

    def without_facts(self, gone: frozenset[str]) -> "Explanation":
        if not gone:
            return self

        def rest(by_fact: Mapping[str, Any]) -> dict[str, Any]:
            return {node: value for node, value in by_fact.items() if node not in gone}

        return replace(
            self,
            facts=rest(self.facts),
            retrieval=rest(self.retrieval),
            fact_scores=rest(self.fact_scores),
            off=self.off - gone,
            deleted=self.deleted - gone,
            required=self.required - gone,
            chosen=tuple(node for node in self.chosen if node not in gone),
        )

    @cached_property
    def sentences(self) -> dict[str, str]:
        """The text of every node, by id."""
        return {**self.facts, **self.goals, **{step.id: step.conclusion for step in self.steps}, ROOT: self.hypothesis}

    @cached_property
    def step_of(self) -> dict[str, TracedStep]:
        return {step.id: step for step in self.steps}

    @cached_property
    def used(self) -> frozenset[str]:
        """The nodes that are a premise of some step."""
        return frozenset(premise for step in self.steps for premise in step.premises)

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        return tuple(node for node in self.facts if node in self.used or node in self.chosen)

    @property
    def enabled(self) -> list[str]:
        return [node for node in self.facts if node not in self.off]

    @property
    def owed(self) -> list[str]:
        """The facts that must be used and are not."""
        return [node for node in self.enabled if node not in self.used and (self.use_all or node in self.required)]

    @property
    def open_goals(self) -> list[str]:
        return [*self.goals, *([] if ROOT in self.step_of else [ROOT])]

    @cached_property
    def proof_steps(self) -> tuple[TracedStep, ...]:
        """The steps that lead to the hypothesis, or all of them while none concludes it."""
        return steps_towards(ROOT, self.steps) or self.steps

    @property
    def assumed(self) -> list[str]:
        """The premises of the proof that are not facts: open goals, and facts that are switched off."""
        premises = dict.fromkeys(premise for step in self.proof_steps for premise in step.premises)
        return [node for node in premises if node in self.goals or node in self.off]

    def premises_of(self, step: TracedStep) -> tuple[str, ...]:
        return tuple(self.sentences[node] for node in step.premises)

    def basis_of(self, step: TracedStep) -> str:
        inputs = [self.premises_of(step), [node in self.off for node in step.premises], step.conclusion]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]

    @cached_property
    def outdated(self) -> frozenset[str]:
        """The steps whose own sentences have changed since they were traced."""
        changed = {step.id for step in self.steps if step.basis != self.basis_of(step)}
        root = self.step_of.get(ROOT)
        return frozenset(changed | ({ROOT} if root and not root.kept and self.owed and not self.goals else set()))

    @cached_property
    def stale(self) -> frozenset[str]:
        """The outdated steps, and all that depend on them."""
        stale = set(self.outdated)
        for step in self.steps:
            if stale.intersection(step.premises):
                stale.add(step.id)
        return frozenset(stale)

    @property
    def finished(self) -> bool:
        """Whether verified, up-to-date steps lead from facts alone to the hypothesis."""
        checked = all(step.validity is not None and step.id not in self.stale for step in self.proof_steps)
        return ROOT in self.step_of and checked and not self.assumed

    @property
    def tree(self) -> Tree:
        return Tree(self.proof_steps)

    @property
    def proof(self) -> str:
        return write_proof(self.proof_steps)

    @property
    def weakest_step(self) -> TracedStep:
        return min(self.proof_steps, key=lambda step: step.validity or 0.0)

    @property
    def verdict(self) -> str:
        """Whether the hypothesis follows from the facts, not whether they are true. Only a finished tree can."""
        return verdict_of((self.weakest_step.validity or 0.0) if self.finished else 0.0)

    def kind_of(self, node: str) -> str:
        if node in self.goals or (node in self.off and node in self.used):
            return "assumption"
        if is_fact(node):
            return "used fact" if node in self.leaves else "distractor"
        return "hypothesis" if node == ROOT else "intermediate"

    def to_dict(self) -> dict[str, Any]:
        steps = [replace(step, validity=None) if step.id in self.stale else step for step in self.proof_steps]
        return {
            "hypothesis": self.hypothesis,
            "facts": {node: self.facts[node] for node in self.enabled},
            "assumed": {node: self.sentences[node] for node in self.assumed},
            "proof": self.proof,
            "verdict": self.verdict,
            "weakest_step": self.weakest_step.id if self.finished else None,
            "steps": [step.to_dict() for step in steps],
        }


def _check_step(step: TracedStep, known: set[str]) -> None:
    if step.id in known:
        raise WorkbenchError(f"{node_name(step.id)} is concluded twice.")
    if not 0 < len(set(step.premises)) == len(step.premises) <= MAX_PREMISES:
        raise WorkbenchError(f"A step needs from 1 to {MAX_PREMISES} different premises.")
    if ROOT in step.premises:
        raise WorkbenchError("The hypothesis can't be a premise: it is what the tree must reach.")
    if unknown := [node for node in step.premises if node not in known]:
        raise WorkbenchError(f"There is no fact or step called {unknown[0][:40]!r}.")
