import json
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from workbench import WorkbenchError
from workbench.cli import main
from workbench.data import bank, starter
from workbench.evaluation import sources
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.flags import find_flags
from workbench.evaluation.metrics import Scores, score_tree
from workbench.evaluation.predictions import Attempt
from workbench.evaluation.reasons import lost_points
from workbench.evaluation.record import Run
from workbench.evaluation.significance import intervals, mcnemar
from workbench.proofs.problem import Problem
from workbench.ui.analyse import views

FACTS = {
    "sent1": "a wren is a kind of bird",
    "sent2": "birds lay small eggs",
    "sent3": "whatever lays eggs builds nests",
    "sent4": "cats purr",
    "sent5": "Birds lay small eggs.",
}
FIRST = "sent1 & sent2 -> int1: a wren lays small eggs;"
LAST = " int1 & sent3 -> hypothesis;"
GOLD = Problem("wren", "a wren builds nests for small eggs", FACTS, FIRST + LAST)


def run_of(proofs, task=2, problems=None):
    source = {"kind": "file", "problems": [vars(problem) for problem in problems or [GOLD] * len(proofs)]}
    rows = [{"proof": proof, "facts": FACTS if task == 3 else None} for proof in proofs]
    return Run(id=sources.run_id(proofs), name="<run>", task=task, source=source, rows=rows)


def flags(proof, own_facts=None, validity=None):
    attempt = Attempt(proof, GOLD, own_facts)
    return {(found.name, found.step) for found in find_flags(attempt, attempt.marking(), validity)}


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (GOLD.proof, set()),
        ("sent1 & sent5 -> int1: a wren lays small eggs;" + LAST, set()),
        ("sent1 & sent2 -> hypothesis;", {("missing_leaf", None)}),
        (FIRST + " int1 & sent4 -> hypothesis;", {("missing_leaf", None), ("distractor_used", 1)}),
        ("sent1 & sent2 & sent3 -> hypothesis;", {("wrong_step", 0)}),
        ("sent1 & sent2 -> int1: Birds lay SMALL eggs!;" + LAST, {("repeated_premise", 0)}),
        ("sent1 & sent2 -> int1: a wren lays eggs;" + LAST, {("dropped_detail", 0)}),
        ("sent1 & sent2 -> int1: a wren lays small purple eggs;" + LAST, {("hallucination", 0)}),
        (f"sent1 & sent2 -> int1: {GOLD.hypothesis};" + LAST, {("early_hypothesis", 0), ("hallucination", 0)}),
        (GOLD.proof + " stray words", {("malformed", None)}),
        ("sent1 & sent2 -> int1: a: b;" + LAST, {("malformed", 0)}),
        (FIRST + " int1 & sent3 & int7 -> hypothesis;", {("malformed", 1), ("wrong_step", 1)}),
    ],
)
def test_each_flag_names_its_step(proof, expected):
    assert flags(proof) == expected


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [("mice eat leaves", []), ("eating occurs between a mouse and a leaf", []), ("mice eat", ["dropped_detail"])],
)
def test_an_irregular_form_or_a_joining_word_is_no_change_of_content(conclusion, expected):
    facts = {"sent1": "a mouse is a rodent", "sent2": "a rodent ate a leaf", "sent3": "whatever eats grows"}
    attempt = Attempt(
        f"sent1 & sent2 -> int1: {conclusion};{LAST}", Problem("a", "a mouse grows on a leaf", facts), None
    )
    assert [found.name for found in find_flags(attempt, attempt.marking())] == expected


def test_task_3_tells_retrieval_from_reasoning():
    retrieved = {"sent8": FACTS["sent1"], "sent9": FACTS["sent2"]}
    assert {name for name, _ in flags("sent8 -> hypothesis;", retrieved)} == {"missing_leaf", "retrieval_miss"}
    assert {name for name, _ in flags("sent8 & sent9 -> hypothesis;", retrieved)} == {"retrieval_miss"}


def test_the_verifiers_flags():
    flat = "sent1 & sent2 & sent3 -> hypothesis;"
    assert flags(flat, validity=[0.99]) - flags(flat) == {("valid_alternative", None)}
    assert flags(flat, validity=[0.01]) - flags(flat) == {("invalid_step", 0)}
    assert flags(flat, validity=[None]) == flags(flat)
    assert flags(GOLD.proof, validity=[0.99, 0.99]) == set()


def test_the_verifier_excuses_one_new_word_but_not_two():
    one, two = (f"sent1 & sent2 -> int1: a wren lays small {new} eggs;{LAST}" for new in ("tiny", "tiny purple"))
    assert flags(one, validity=[0.99, 0.99]) == set()
    assert ("hallucination", 0) in flags(one, validity=[0.01, 0.99])
    assert ("hallucination", 0) in flags(two, validity=[0.99, 0.99])


NODES = st.sampled_from([*FACTS, "sent9", "int1", "int2", "hypothesis", "", "<x>"])
TEXTS = st.sampled_from(["", ": a wren lays small eggs", ": <x>", ": a: b", f": {GOLD.hypothesis}"])
STEPS = st.builds(
    lambda ins, out, text: f"{' & '.join(ins)} -> {out}{text};", st.lists(NODES, max_size=3), NODES, TEXTS
)
PROOFS = st.lists(st.sampled_from([FIRST, LAST]) | STEPS | st.text(max_size=5), max_size=5).map(" ".join)


@given(st.lists(PROOFS, min_size=1, max_size=4), st.sampled_from([2, 3]))
def test_any_proof_is_scored_explained_counted_once_and_drawn(proofs, task):
    analysis = Analysis(run_of(proofs, task))
    for position, example in analysis.examples.items():
        assert example.scores == score_tree(proofs[position], GOLD, FACTS if task == 3 else None)
        short = {name for name in ("leaves", "steps", "intermediates") if getattr(example.scores, f"{name}_f1") < 1}
        assert {reason.name for reason in lost_points(example.attempt, analysis.marking(position))} == short
    assert sum(sum(causes.values()) for causes in analysis.errors.values()) == analysis.counts["result:wrong"]
    report = views.report(analysis, Comparison(analysis, analysis), {})
    assert "<x>" not in report and "<run>" not in report


def test_the_breakdowns_count_trees_and_gold_steps():
    analysis = Analysis(run_of([GOLD.proof, FIRST + " int1 & sent4 -> hypothesis;"]))
    bars = [astuple(bar) for bars in analysis.bars.values() for bar in bars]
    assert bars == [("leaves:3", 1, 2), ("depth:2", 1, 2), ("width:2", 3, 4)]
    assert analysis.errors == {"step": {"missing_leaf": 1}}


def test_problems_without_gold_trees_get_flags_and_no_scores():
    unscored = Problem("a", GOLD.hypothesis, FACTS)
    analysis = Analysis(run_of(["sent1 & sent2 -> int1: birds lay small eggs;" + LAST], problems=[unscored]))
    assert (analysis.figures, analysis.examples[0].flags) == ({}, ["repeated_premise"])
    assert "no gold trees" in views.report(analysis, None, {})


def test_intervals_agree_with_scipy():
    values = [float(number % 3 == 0) for number in range(200)]
    ours = intervals([Scores(*[value] * 7) for value in values])["overall_all_correct"]
    theirs = bootstrap([values], lambda x, axis: 100 * x.mean(axis), method="percentile", rng=0).confidence_interval
    assert astuple(ours) == pytest.approx((33.5, theirs.low, theirs.high), abs=0.6)


def test_runs_are_paired_by_problem():
    problems = starter.examples()[:8]
    before = Analysis(run_of([problems[0].proof, *[""] * 7], problems=problems))
    after = Analysis(run_of([problem.proof for problem in problems[6:0:-1]], problems=problems[6:0:-1]))
    comparison = Comparison(after, before)
    assert comparison.counts == {"fixed": 6, "broken": 0, "both_right": 0, "both_wrong": 0}
    assert (comparison.p_value, mcnemar(0, 0)) == (2 / 2**6, 1)
    with pytest.raises(WorkbenchError, match="share no scored problem"):
        Comparison(after, Analysis(run_of([""])))


def test_analyze_verifies_and_prints_every_flag(small_bank, tmp_path, capsys):
    proofs = [problem.proof for problem in bank.load_split("dev", 2)]
    (tmp_path / "p.tsv").write_text("\n".join(["sent1 & sent2 -> hypothesis;", *proofs[1:]]))
    command = ["analyze", str(tmp_path / "p.tsv"), "--task", "2", "--split", "dev"]
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (len(found["flags"]), found["flags"]["distractor_used"]) == (11, 1)
    assert ("invalid_step", 1) in [(flag["flag"], flag["step"]) for flag in found["examples"][0]["flags"]]
    assert main([*command, "--no-verifier"]) == 0
    assert "not checked" in capsys.readouterr().out


def test_t5_11b_repeats_a_premise_in_31_trees_and_gold_in_none(real_bank, tmp_path):
    def counts(file):
        return Analysis(sources.imported(file, 2, sources.choose("dev", 2), "")).flag_counts

    assert counts(next(real_bank.glob("**/task2/T5_11B/dev.*.tsv")))["repeated_premise"] == 31
    (tmp_path / "gold.tsv").write_text("\n".join(problem.proof for problem in bank.load_split("dev", 2)))
    assert {flag: count for flag, count in counts(tmp_path / "gold.tsv").items() if count} == {}
