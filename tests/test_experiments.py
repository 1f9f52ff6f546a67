import json

import pytest

from workbench.cli import main
from workbench.evaluation.predictions import Attempt
from workbench.experiments.everyday import greedy_proof
from workbench.experiments.runs import on_dev
from workbench.experiments.tasks import recall
from workbench.proofs.problem import Problem


def rows_of(capsys, *arguments):
    on_dev.cache_clear()
    assert main(["experiment", *map(str, arguments)]) == 0
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ") and "---" not in line]
    return [line.strip("| ").split(" | ") for line in lines]


def test_the_greedy_baseline_joins_the_most_alike_first():
    facts = {"sent1": "Bats hunt moths.", "sent2": "Wrens lay eggs.", "sent3": "Wrens lay in spring."}
    assert greedy_proof(Problem("a", "So.", facts)).startswith("sent2 & sent3 -> int1")


def test_every_task_is_run_by_every_method(small_bank, capsys):
    _, *rows, fresh_install, raw = rows_of(capsys, "tasks")
    assert [fresh_install[1], raw[1]] == ["`full`, starter cases only", "`full`, raw spelling"]
    assert [row[:2] for row in rows] == [[task, f"`{method}`"] for task in "123" for method in ("full", "hiscg", "cbd")]
    assert {row[2] for row in rows[:3]} == {"100.0 / 100.0"}


def test_recall_counts_the_reference_leaves_that_were_retrieved():
    facts = {"sent1": "a wren is a bird", "sent2": "birds lay eggs", "sent3": "fish swim"}
    gold = Problem("a", "a wren lays eggs", facts, proof="sent1 & sent2 -> hypothesis;")
    assert recall(Attempt("", gold, {"sent1": "fish swim", "sent2": "Birds lay eggs."})) == 0.5


def test_eobqa_ranks_the_valid_chain_first_and_chance_gets_half(tmp_path, capsys):
    rows = ["QID\tFact1\tFact2\tDF\tTurk"]
    for number, bird in enumerate(["wren", "robin"]):
        rows.append(f"{number}\ta {bird} is a bird\tbirds lay eggs\ta {bird} lays eggs\tyes")
        rows.append(f"{number}\tiron is a metal\tmetals conduct heat\ta {bird} lays eggs\tno")
    (file := tmp_path / "chains.tsv").write_text("\n".join(rows))
    figures = {name: first.split()[0] for name, first, _ in rows_of(capsys, "transfer", "--eobqa", file)[1:]}
    assert figures == {"controller": "100.0", "verifier": "100.0", "chance": "50.0"}


@pytest.mark.parametrize(("option", "named"), [("--eobqa", "not eOBQA"), ("--qasc", "not QASC")])
def test_another_file_is_refused_by_name(option, named, tmp_path, capsys):
    (file := tmp_path / "other.jsonl").write_text(f"{json.dumps({'a': 1})}\n" * 2)
    assert main(["experiment", "transfer", option, str(file)]) != 0
    assert named in capsys.readouterr().err
