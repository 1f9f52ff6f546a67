"""A hypothesis, the facts that may explain it, and perhaps a reference tree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from workbench.proofs.notation import parse_steps
from workbench.proofs.step import ROOT
from workbench.proofs.tree import Tree, steps_towards


@dataclass(frozen=True)
class Problem:
    id: str
    hypothesis: str
    facts: Mapping[str, str]  # by node id
    proof: str = ""  # the reference, in the proof notation
    question: str = ""
    answer: str = ""

    def reference(self) -> Tree:
        """The reference tree, less any step that leads nowhere and any premise listed twice."""
        steps = steps_towards(ROOT, parse_steps(self.proof, self.hypothesis))
        return Tree(tuple(replace(step, premises=tuple(dict.fromkeys(step.premises))) for step in steps))

    def sentences(self) -> dict[str, str]:
        """The text of every fact and reference conclusion, by node id."""
        conclusions = {step.id: step.conclusion for step in parse_steps(self.proof, self.hypothesis)}
        return {**self.facts, **conclusions}

    def worked_steps(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """The premises and conclusion of each reference step, as text, in the proof's order."""
        sentences = self.sentences()
        for step in parse_steps(self.proof, self.hypothesis):
            yield tuple(sentences[premise] for premise in step.premises), step.conclusion
