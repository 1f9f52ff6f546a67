import json
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from workbench import WorkbenchError
from workbench.evaluation import runs
from workbench.models.checkpoint import Checkpoint
from workbench.proofs.problem import Problem
from workbench.reasoning.settings import METHODS

PROBLEMS = [Problem(f"p{number}", f"claim {number}", {"sent1": "a fact"}) for number in range(6)]


class Prover:
    """Stands in for the reasoner, and notes what it is asked."""

    def __init__(self, before=lambda hypothesis: None, **changes):
        self.settings, self.before, self.asked = replace(METHODS["full"], **changes), before, []

    def prove(self, hypothesis, facts, use_all):
        self.before(hypothesis)
        self.asked.append(hypothesis)
        return SimpleNamespace(proof=f"sent1 -> int1: {hypothesis};", facts=facts)


@pytest.fixture(autouse=True)
def generator(monkeypatch):
    generator = SimpleNamespace(description="model A")
    monkeypatch.setenv("WORKBENCH_LLM", "a model")
    monkeypatch.setattr(runs.models, "generator", lambda: generator)
    monkeypatch.setattr(runs.models, "case_base", lambda: SimpleNamespace(name="cases"))
    return generator


def dies_at_three(hypothesis):
    if hypothesis == "claim 3":
        raise WorkbenchError("The server is gone.")


@pytest.fixture
def stopped(tmp_path):
    with pytest.raises(WorkbenchError, match=r"The server is gone\. 3 of 6 trees are saved"):
        runs.write_predictions(Prover(dies_at_three), PROBLEMS, 2, tmp_path / "out.jsonl")
    return tmp_path / "out.jsonl"


def ids(out):
    return [json.loads(line)["id"] for line in out.read_text().splitlines()]


def test_a_stopped_run_resumes_past_a_line_cut_short(stopped):
    (journal,) = stopped.parent.iterdir()
    journal.write_text(journal.read_text() + '[3, {"proof": "sen')
    runs.write_predictions(prover := Prover(), PROBLEMS, 2, stopped)
    assert prover.asked == ["claim 3", "claim 4", "claim 5"]
    assert ids(stopped) == [problem.id for problem in PROBLEMS]
    assert list(stopped.parent.iterdir()) == [stopped]


@pytest.mark.parametrize("other", ["problems", "task", "settings", "generator", "weights", "precision"])
def test_another_run_neither_resumes_nor_loses_the_rows(stopped, generator, monkeypatch, other):
    (journal,) = stopped.parent.iterdir()
    prover = Prover(beam_size=2) if other == "settings" else Prover()
    problems = [replace(problem, facts={"sent1": "new"}) for problem in PROBLEMS] if other == "problems" else PROBLEMS
    if other == "generator":
        generator.description = "model B"
    if other == "precision":
        monkeypatch.setenv("WORKBENCH_PRECISION", "fp32")
    if other == "weights":
        retrained = runs.fingerprints() | {"encoder": "retrained"}
        monkeypatch.setattr(runs, "fingerprints", retrained.copy)
    runs.write_predictions(prover, problems, 1 if other == "task" else 2, stopped)
    assert len(prover.asked) == 6
    assert journal.exists()


def test_a_run_records_the_generator_that_it_uses(monkeypatch):
    assert runs.recipe(Prover())["weights"]["generator"] == "model A, up to 200 tokens"
    monkeypatch.delenv("WORKBENCH_LLM")
    assert runs.recipe(Prover())["weights"]["generator"] == Checkpoint.find("generator").fingerprint


def test_a_remote_generator_gets_several_problems_at_once_and_the_order_holds(generator, tmp_path):
    generator.concurrency = 3
    together = threading.Barrier(3, timeout=20)
    runs.write_predictions(Prover(lambda _: together.wait()), PROBLEMS, 2, tmp_path / "out.jsonl")
    assert ids(tmp_path / "out.jsonl") == [problem.id for problem in PROBLEMS]


def test_trees_finished_beside_a_failure_are_kept(generator, tmp_path):
    generator.concurrency = 6
    together = threading.Barrier(6, timeout=20)
    with pytest.raises(WorkbenchError, match="5 of 6 trees are saved"):
        runs.write_predictions(Prover(lambda h: (together.wait(), dies_at_three(h))), PROBLEMS, 2, tmp_path / "o.tsv")
    runs.write_predictions(prover := Prover(), PROBLEMS, 2, tmp_path / "o.tsv")
    assert prover.asked == ["claim 3"]


def test_two_runs_do_not_write_one_file(tmp_path):
    def rival(_):
        runs.write_predictions(Prover(), PROBLEMS, 2, tmp_path / "out.tsv")

    with pytest.raises(WorkbenchError, match="Another run is writing"):
        runs.write_predictions(Prover(rival), PROBLEMS, 2, tmp_path / "out.tsv")
