"""Task 1 outside science, beside joining the two most word-alike nodes until one is left."""

from collections.abc import Iterator
from itertools import combinations

from workbench.data import starter
from workbench.evaluation.predictions import Attempt, copying_note
from workbench.experiments.runs import FIGURES, attempts, change, figures, scores_of
from workbench.experiments.tables import table
from workbench.proofs.notation import write_proof
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT, Step
from workbench.proofs.words import content_stems
from workbench.reasoning.settings import Settings


def greedy_proof(problem: Problem) -> str:
    """Likeness is the Jaccard overlap of stems, and a joined node has the stems of both."""
    nodes = {node: content_stems(text) for node, text in problem.facts.items()}
    steps: list[Step] = []

    def likeness(pair: tuple[str, str]) -> float:
        return len(nodes[pair[0]] & nodes[pair[1]]) / len(nodes[pair[0]] | nodes[pair[1]])

    while len(nodes) > 1:
        first, second = max(combinations(nodes, 2), key=likeness)
        steps.append(Step(f"int{len(steps) + 1}" if len(nodes) > 2 else ROOT, (first, second), "joined"))
        nodes[steps[-1].id] = nodes.pop(first) | nodes.pop(second)
    return write_proof(steps)


def report() -> Iterator[str]:
    problems = starter.everyday_problems()
    run = attempts(problems, 1, Settings())
    ours, greedy = scores_of(run), scores_of([Attempt(greedy_proof(each), each, None) for each in problems])
    rows = [["`full`", *figures(ours)[1:]], ["greedy", figures(greedy)[1], "", ""]]
    yield from table([f"{len(problems)} trees", *FIGURES[1:]], rows)
    yield f"Gain in Steps F1: {change(ours, greedy, 'steps_f1')}. {copying_note(run)}"
