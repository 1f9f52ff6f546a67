"""The generator alone: dev's conclusions below the root, each written from its gold premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from scipy.stats import binomtest
from tqdm import tqdm

from workbench.data import bank
from workbench.evaluation.metrics import normalised, token_judge
from workbench.experiments.runs import starter_cases_only
from workbench.experiments.tables import table
from workbench.proofs.problem import Problem
from workbench.proofs.step import PATTERNS, ROOT
from workbench.proofs.words import canonical, glues_premises, repeats_a_premise
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.settings import Settings
from workbench.reasoning.trace import SUPPORTED_FROM, Steering, TracedStep
from workbench.reasoning.writer import traced, verified

HEADER = ["pass the judge", "pass the verifier", "repeat or restate", "glue premises"]


@dataclass(frozen=True)
class Rewritten:
    gold: Explanation
    step: TracedStep

    def again(self, settings: Settings, pattern: str | None = None) -> "Rewritten":
        tree = replace(self.gold, settings=settings)
        (step,) = traced(tree, [replace(self.step, conclusion="", steering=Steering(pattern))])
        return Rewritten(self.gold, verified(tree.with_steps([step])).step_of[step.id])

    @property
    def passes(self) -> bool:
        return token_judge(normalised(self.step.conclusion), normalised(self.gold.sentences[self.step.id]))


def gold_steps(problems: Sequence[Problem]) -> list[Rewritten]:
    found = []
    for problem in problems:
        steps = tuple(TracedStep(step.id, step.premises, step.conclusion) for step in problem.reference().steps)
        tree = Explanation(problem.hypothesis, problem.facts, steps=steps)
        found += [Rewritten(tree, step) for step in steps if step.id != ROOT]
    return found


def rewrite(steps: Sequence[Rewritten], settings: Settings) -> list[Rewritten]:
    return [step.again(settings) for step in tqdm(steps, "Writing", leave=False)]


def figures(written: Sequence[Rewritten]) -> list[str]:
    passed = binomtest(sum(each.passes for each in written), len(written))
    texts = [(each.step.conclusion, each.gold.premises_of(each.step), each.gold.hypothesis) for each in written]
    shares = (
        [(each.step.validity or 0) >= SUPPORTED_FROM for each in written],
        [repeats_a_premise(text, [*premises, hypothesis]) for text, premises, hypothesis in texts],
        [glues_premises(text, premises) for text, premises, _ in texts],
    )
    interval = "{:.0%} to {:.0%}".format(*passed.proportion_ci())
    return [f"{passed.statistic:.1%} ({interval})", *(f"{fmean(share):.1%}" for share in shares)]


def report() -> Iterator[str]:
    steps = gold_steps(bank.load_split("dev", 1))
    usual = rewrite(steps, Settings())
    runs = {
        "retrieved": usual,
        "random": rewrite(steps, Settings(case_retrieval="random")),
        "none": rewrite(steps, Settings(cases_kept=0)),
        "of the second likeliest pattern": [each.again(Settings(), _runner_up(each.step)) for each in usual],
    }
    with starter_cases_only():
        runs["retrieved from the starter pack"] = rewrite(steps, Settings())

    def changed(run: Sequence[Rewritten]) -> str:
        pairs = zip(run, usual, strict=True)
        return (
            f"{fmean(canonical(one.step.conclusion) != canonical(other.step.conclusion) for one, other in pairs):.0%}"
        )

    rows = ([name, *figures(run), changed(run)] for name, run in runs.items())
    yield from table(["cases", *HEADER, "differ from the first row"], rows)
    yield f"Each row has {len(steps)} steps."


def _runner_up(step: TracedStep) -> str:
    return sorted(PATTERNS, key=lambda pattern: -step.patterns[pattern])[1]
