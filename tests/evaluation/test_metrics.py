import csv
from dataclasses import astuple

import pytest

from workbench.data import starter
from workbench.evaluation.metrics import score_tree
from workbench.evaluation.predictions import read_attempts
from workbench.proofs.problem import Problem

GOLD = Problem(
    "id",
    "ice floats",
    {"sent1": "one", "sent2": "two", "sent3": "three"},
    "sent1 & sent2 -> int1: ice is less dense; int1 & sent3 -> hypothesis;",
)


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        ("sent2 & sent1 -> int7: Ice is less dense.; sent3 & int7 -> hypothesis;", (1, 1, 1, 1, 1, 1, 1)),
        ("sent1 & sent2 -> int1: unrelated words; int1 & sent3 -> hypothesis;", (1, 1, 1, 1, 0.5, 0, 0)),
        ("sent1 & sent2 & sent3 -> hypothesis;", (1, 1, 0, 0, 2 / 3, 0, 0)),
        ("sent1 & sent2 -> int1: ice is less dense; int1 & sent9 -> hypothesis;", (2 / 3, 0, 0.5, 0, 0.5, 0, 0)),
        ("not a proof", (0, 0, 0, 0, 0, 0, 0)),
    ],
)
def test_figures_worked_out_on_paper(proof, expected):
    assert astuple(score_tree(proof, GOLD)) == pytest.approx(expected)


def test_task_3_compares_leaves_by_text():
    proof = "sent4 & sent5 -> int1: ice is less dense; int1 & sent1 -> hypothesis;"
    assert score_tree(proof, GOLD, {"sent4": "one", "sent5": "two", "sent1": "three"}).overall_all_correct == 1
    assert score_tree(proof, GOLD, {"sent4": "one", "sent5": "two", "sent1": "Three"}).leaves_all_correct == 0


def test_task_3_lets_a_fact_stand_in_for_a_gold_conclusion():
    scores = score_tree("sent1 & sent2 -> hypothesis;", GOLD, {"sent1": "ice is less dense", "sent2": "three"})
    assert scores.steps_f1 == pytest.approx(2 / 3)


def test_a_reference_tree_is_perfect():
    assert all(score_tree(problem.proof, problem).overall_all_correct for problem in starter.examples())


@pytest.mark.parametrize(("task", "folder"), [(1, "task1"), (2, "task2"), (3, "task3_v2")])
@pytest.mark.parametrize("system", ["T5_11B", "T5_large"])
def test_matches_the_official_scorer_on_every_row(real_bank, task, folder, system):
    official = real_bank.parent.parent / "expected" / "official_dev_scores.tsv"
    if not official.exists():
        pytest.skip("needs the official scorer's results")
    rows = csv.reader(official.read_text().splitlines(), delimiter="\t")
    expected = [pytest.approx(tuple(map(float, row[3:])), abs=1e-5) for row in rows if row[:2] == [str(task), system]]
    files = list((real_bank / "data/processed_data/predictions/emnlp_2021" / folder / system).glob("dev.*"))
    assert files
    for file in files:
        assert [astuple(attempt.scores()) for attempt in read_attempts(file, task, "dev")] == expected
