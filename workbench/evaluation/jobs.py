"""The work on a run that needs the reasoner's models: proving its problems, and checking its steps."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from workbench.data import starter
from workbench.errors import WorkbenchError
from workbench.evaluation import runs, sources
from workbench.evaluation.predictions import Attempt
from workbench.evaluation.record import Checks, Recipe, Row, Run, Source
from workbench.proofs.problem import Problem
from workbench.proofs.step import PATTERNS
from workbench.reasoning import models
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner
from workbench.reasoning.settings import CHOICES, RANGES

LONGEST_VERIFIED = 2500  # characters in a step; a degenerate proof could otherwise exhaust the memory
VERIFIED_AT_ONCE = 8


def new_run(source: Source, task: int, method: str, settings: Mapping[str, Any], name: str = "") -> Run:
    if task == 3 and source.kind != "starter" and not sources.installed_splits():
        raise WorkbenchError("Task 3 searches WorldTree. Download EntailmentBank, or run `workbench data`.")
    return Run.model_validate(
        {
            "id": f"run-{secrets.token_hex(8)}",
            "name": name or " ".join([method, *(f"{setting}={value}" for setting, value in settings.items())])[:100],
            "task": task,
            "source": source,
            "method": method,
            "recipe": runs.recipe(_reasoner(method, settings)),
            "rows": [None] * len(sources.problems_of(source, task)),
        }
    )


def prove(run: Run, problems: Mapping[int, Problem], keep: Callable[[int, Row], None]) -> None:
    if run.method is None or run.recipe is None:
        raise WorkbenchError("These predictions were imported, so there is no run to go on with.")
    reasoner = _reasoner(run.method, run.recipe.settings)
    now = Recipe(**runs.recipe(reasoner))
    if changed := [part.replace("_", " ") for part, value in now if value != getattr(run.recipe, part)]:
        raise WorkbenchError(f"The app no longer has the {changed[0]} that this run began with. Start a new run.")

    def finish(position: int, result: Explanation) -> None:
        checks = _checks([step.validity for step in result.steps], problems[position])
        keep(position, Row(proof=result.proof, facts=dict(result.facts) if run.task == 3 else None, checks=checks))

    corpus = None if run.task != 3 else _starter_corpus() if run.source.kind == "starter" else Corpus.worldtree()
    runs.prove_each(reasoner, problems, run.task, corpus, finish)


def check(attempt: Attempt) -> Checks:
    """The verifier's view of each predicted step, and the ProtoNet's of each gold one."""
    worked = list(attempt.worked_steps())
    readable = {
        at: (list(filter(None, premises)), step.conclusion)
        for at, (step, premises) in enumerate(worked)
        if all(premises) and step.conclusion and len(f"{premises}{step.conclusion}") <= LONGEST_VERIFIED
    }
    steps, validity = list(readable.values()), []
    for start in range(0, len(steps), VERIFIED_AT_ONCE):
        validity += models.verifier().validity(steps[start : start + VERIFIED_AT_ONCE])
    figures = dict(zip(readable, validity, strict=True))
    return _checks([figures.get(at) for at in range(len(worked))], attempt.gold)


@cache
def checker() -> str:
    weights = runs.fingerprints()
    return ", ".join(f"{name} {weights[name]}" for name in ("verifier", "protonet"))


def _checks(validity: Sequence[float | None], gold: Problem) -> Checks:
    patterns = []
    if steps := [premises for premises, _ in gold.worked_steps()]:
        protonet = models.protonet()
        patterns = [PATTERNS[at] for at in protonet.probabilities(protonet.embed(steps)).argmax(-1).tolist()]
    rounded = [figure and round(figure, 4) for figure in validity]
    return Checks.model_validate({"validity": rounded, "patterns": patterns, "by": checker()})


def _reasoner(method: str, settings: Mapping[str, Any]) -> Reasoner:
    """Only numbers and switches pass, so that no visitor can name a model or a path."""
    defaults = vars(Reasoner(method).settings)
    allowed = {name for name, value in defaults.items() if name in RANGES or name in CHOICES or isinstance(value, bool)}
    for name, value in settings.items():
        if isinstance(defaults.get(name), bool) and not isinstance(value, bool):
            raise WorkbenchError(f"The setting {name} must be on or off, not {value!r}.")
    return Reasoner(method, **{name: value for name, value in settings.items() if name in allowed})


@cache
def _starter_corpus() -> Corpus:
    return Corpus.of(starter.corpus())
