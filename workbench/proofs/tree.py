"""Entailment trees as immutable values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, Step, is_fact, leaves_below


@dataclass(frozen=True)
class Tree:
    """Steps in an order where premises come first, all leading to the hypothesis. A node may feed several steps."""

    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        if not self.steps or self.steps[-1].id != ROOT:
            raise WorkbenchError("A proof must end with a step that concludes the hypothesis.")
        concluded: set[str] = set()
        for step in self.steps:
            if step.id in concluded or is_fact(step.id):
                raise WorkbenchError(f"The proof defines {step.id} twice.")
            if not step.premises or len(set(step.premises)) < len(step.premises):
                raise WorkbenchError(f"The premises of {step.id} must be one or more different nodes.")
            for premise in step.premises:
                if not is_fact(premise) and premise not in concluded:
                    raise WorkbenchError(f"The proof uses {premise} before concluding it.")
            concluded.add(step.id)
        if len(steps_towards(ROOT, self.steps)) < len(self.steps):
            raise WorkbenchError("The proof has a step that does not lead to the hypothesis.")

    @cached_property
    def leaves_of(self) -> dict[str, frozenset[str]]:
        return leaves_below(self.steps)

    @property
    def leaves(self) -> frozenset[str]:
        return self.leaves_of[ROOT]

    @cached_property
    def depth_of(self) -> dict[str, int]:
        """Each node's distance from the hypothesis."""
        return dict(nx.shortest_path_length(_graph(self.steps), target=ROOT))


def steps_towards(goal: str, steps: Sequence[Step]) -> tuple[Step, ...]:
    """The step that concludes `goal`, and those that it rests on."""
    needed = nx.ancestors(_graph(steps), goal) | {goal}
    return tuple(step for step in steps if step.id in needed)


def _graph(steps: Sequence[Step]) -> nx.DiGraph:
    return nx.DiGraph((premise, step.id) for step in steps for premise in step.premises)
