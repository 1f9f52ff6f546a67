"""One entailment step, and the names of nodes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

ROOT = "hypothesis"
PATTERNS = ("substitution", "conjunction", "if_then")


@dataclass(frozen=True)
class Step:
    id: str  # `int1`, `int2`, ... or ROOT
    premises: tuple[str, ...]  # node ids
    conclusion: str


def is_fact(node: str) -> bool:
    return node.startswith("sent")


def node_name(node: str) -> str:
    if node == ROOT:
        return "Hypothesis"
    return f"Fact {node.removeprefix('sent')}" if is_fact(node) else f"Step {node.removeprefix('int')}"


def fresh_ids(prefix: str, taken: Iterable[str]) -> Iterator[str]:
    """`sent` or `int` ids, numbered on from the highest taken."""
    highest = max((int(node.removeprefix(prefix)) for node in taken if node.startswith(prefix)), default=0)
    return (f"{prefix}{number}" for number in count(highest + 1))


def number_facts(facts: Iterable[str]) -> dict[str, str]:
    return {f"sent{number}": text for number, text in enumerate(facts, 1)}


def leaves_below(steps: Iterable[Step]) -> dict[str, frozenset[str]]:
    """The facts under each conclusion. A premise that is not concluded yet adds none."""
    leaves: dict[str, frozenset[str]] = {}
    for step in steps:
        leaves[step.id] = frozenset(
            leaf for premise in step.premises for leaf in ([premise] if is_fact(premise) else leaves.get(premise, ()))
        )
    return leaves
