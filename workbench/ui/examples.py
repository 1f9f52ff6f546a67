"""The problems and corpora that the page offers: the starter pack's, and EntailmentBank's once it is installed."""

from dataclasses import dataclass
from functools import cache

from workbench.data import bank, starter
from workbench.proofs.problem import Problem


@dataclass(frozen=True)
class Example:
    label: str
    problem: Problem

    def facts(self, task: int) -> dict[str, str]:
        """Task 1 has only the leaves, and Task 3 no facts until it retrieves them."""
        wanted = {1: self.problem.reference().leaves, 2: self.problem.facts, 3: ()}[task]
        return {node: text for node, text in self.problem.facts.items() if node in wanted}


def examples() -> dict[str, Example]:
    return _examples(bank.is_installed())


@cache
def _examples(with_bank: bool) -> dict[str, Example]:
    found = [
        Example(f"{problem.id.split('-')[0].title()}: {problem.question}", problem) for problem in starter.examples()
    ]
    if with_bank:
        found += [Example(f"Dev: {problem.question} ({problem.id})", problem) for problem in bank.load_split("dev", 2)]
    return {example.problem.id: example for example in found}


def example_choices() -> list[tuple[str, str]]:
    return [(example.label, key) for key, example in examples().items()]


def corpus_choices() -> list[tuple[str, str]]:
    worldtree = [("WorldTree", "worldtree")] if bank.is_installed() else []
    return [("Starter facts", "starter"), *worldtree, ("My corpus", "upload")]
