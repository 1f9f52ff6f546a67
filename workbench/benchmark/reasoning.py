"""The reasoner, warm, in this process. The models forget their remembered results before each timing."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import psutil

from workbench.benchmark.timing import Timings, problems, seconds, time_each
from workbench.data import bank, starter
from workbench.figures.sentence_map import sentence_map
from workbench.proofs.problem import Problem
from workbench.reasoning import automatic, edits, manual, models, planner
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner

FEW = 12  # runs of the slower rows
LARGE_CORPUS = 120_000
SOAK = 500


def time_reasoning() -> Timings:
    reasoner, dev = Reasoner(), problems()
    corpus = Corpus.worldtree() if bank.is_installed() else Corpus.of(starter.corpus())
    reasoner.prove("Every model and index is loaded.", corpus)
    trees: list[Explanation] = []

    def among_250(problem: Problem) -> object:
        return reasoner.prove(problem.hypothesis, [*problem.facts.values(), *starter.corpus()][:250])

    timings = {"Task 2 tree": _unseen(lambda each: trees.append(reasoner.prove(each.hypothesis, each.facts)), dev)}
    some = trees[:: -(-len(trees) // 50)]
    return timings | {
        "Task 3 tree": _unseen(lambda each: reasoner.prove(each.hypothesis, corpus), some),
        "suggested next steps": _unseen(_suggest, some),
        "the same, once the facts are embedded": [time_each(_suggest, [tree, tree])[1] for tree in some],
        "one manual step": _unseen(lambda tree: manual.draft(edits.clear_steps(tree), tree.steps[0].premises), some),
        "regenerate after editing a fact": _unseen(_edit_and_regenerate, trees),
        "t-SNE of a query": _unseen(lambda tree: sentence_map(tree, models.encoder(True)), trees[:FEW]),
        "a tree from 250 facts": _unseen(among_250, dev[:FEW]),
    }


def time_large_corpus() -> Timings:
    """Its facts are made by splicing the halves of the starter facts."""
    halves = [(words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, starter.corpus())]
    spliced = sorted({" ".join(start + end) for start, _ in halves for _, end in halves})
    corpus, reasoner = Corpus.of(random.Random(0).sample(spliced, min(LARGE_CORPUS, len(spliced)))), Reasoner()
    size = f"{len(corpus.facts):,} facts"
    return {
        f"index {size}, or load the index": [seconds(lambda: models.fact_index(corpus, True))],
        f"a tree from {size}": _unseen(lambda each: reasoner.prove(each.hypothesis, corpus), starter.examples()),
    }


def memory_over_many_trees() -> tuple[float, float]:
    """Gigabytes held after the first fifth of the trees, and after all. No two have the same hypothesis."""
    reasoner, dev, held = Reasoner(), problems(), []
    for number in range(SOAK):
        problem = dev[number % len(dev)]
        reasoner.prove(f"{problem.hypothesis} {number}", [f"{text} {number}" for text in problem.facts.values()])
        held.append(psutil.Process().memory_info().rss / 2**30)
    return held[SOAK // 5], held[-1]


def _unseen(run: Callable[[Any], object], items: Sequence[Any]) -> list[float]:
    return time_each(run, items, models.forget)


def _suggest(tree: Explanation) -> object:
    return planner.suggest(edits.clear_steps(tree))


def _edit_and_regenerate(tree: Explanation) -> Explanation:
    leaf = random.Random(tree.hypothesis).choice(tree.leaves)
    return automatic.grown(automatic.regenerate(edits.edit_fact(tree, leaf, f"usually {tree.facts[leaf]}")))
