"""Entailment trees as immutable values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import networkx as nx

from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, Step, is_fact, leaves_below, node_name

AnyStep = TypeVar("AnyStep", bound=Step)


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


def steps_towards(goal: str, steps: Sequence[AnyStep]) -> tuple[AnyStep, ...]:
    """The step that concludes `goal`, and those that it rests on."""
    needed = nodes_below(goal, steps) | {goal}
    return tuple(step for step in steps if step.id in needed)


def nodes_below(node: str, steps: Sequence[Step]) -> set[str]:
    graph = _graph(steps)
    return nx.ancestors(graph, node) if node in graph else set()


def nodes_above(node: str, steps: Sequence[Step]) -> set[str]:
    graph = _graph(steps)
    return nx.descendants(graph, node) if node in graph else set()


def premises_first(steps: Iterable[AnyStep]) -> tuple[AnyStep, ...]:
    """The steps in an order where premises come first, and otherwise by number, with the hypothesis last."""
    by_id = {step.id: step for step in steps}
    graph = _graph(list(by_id.values()))
    try:
        order = list(nx.lexicographical_topological_sort(graph, lambda node: (node in by_id, len(node), node)))
    except nx.NetworkXUnfeasible as error:
        looped = node_name(nx.find_cycle(graph)[0][0])
        raise WorkbenchError(f"That would make a cycle: {looped} would rest on itself.") from error
    return tuple(by_id[node] for node in order if node in by_id)


def _graph(steps: Sequence[Step]) -> nx.DiGraph:
    return nx.DiGraph((premise, step.id) for step in steps for premise in step.premises)
