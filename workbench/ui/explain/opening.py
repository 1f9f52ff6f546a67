"""The example that the page opens on. Its tree is cached, so that the page need not wait for the models."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from workbench.data import bank
from workbench.errors import WorkbenchError
from workbench.evaluation.runs import fingerprints
from workbench.paths import cache_dir
from workbench.reasoning import automatic
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.session import Session
from workbench.reasoning.workspace import Workspace
from workbench.ui.examples import examples


def opening_workspace() -> Workspace:
    """If a model can't be reached it has no tree, and Explain gives the reason."""
    key, example = next(iter(examples().items()))
    problem = example.problem
    tree = Explanation(problem.hypothesis, problem.facts)
    session = Session(Workspace(tree, question=problem.question, answer=problem.answer, example=key))
    owners = {name: value for name, value in os.environ.items() if name.startswith("WORKBENCH_")}
    # The code itself, as a Space runs it uninstalled, with no version number.
    code = [file.read_bytes() for file in sorted(Path(__file__).parents[2].rglob("*.py"))]
    inputs = (session.workspace.to_json(), fingerprints(), bank.is_installed(), code)
    digest = hashlib.sha256(repr((inputs, sorted(owners.items()))).encode()).hexdigest()[:24]
    file = cache_dir() / "opening" / f"{digest}.json"
    with suppress(WorkbenchError):
        return Session.open(file).workspace
    with suppress(WorkbenchError):
        session.do(automatic.explain)
        file.parent.mkdir(parents=True, exist_ok=True)
        session.save(file)
    return session.workspace
