"""The Analyse tab's server side, without a browser."""

import gzip
import json
import subprocess
import sys
import tempfile
from base64 import b64encode

import pytest

from workbench.evaluation import ready, record
from workbench.ui.analyse import calls, shelf, turns

PROBLEM = {"id": "a", "hypothesis": "Ice melts.", "context": "sent1: Ice is water. sent2: Water melts."}
PROOF = "sent1 & sent2 -> hypothesis;"


def upload(name, *lines):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return {"name": name, "gzipped": b64encode(gzip.compress(text.encode())).decode()}


def key_of(run):
    return calls.answer({"call": "open", "file": upload("run", run)})["key"]


def imported(problems, proofs, name="p.tsv"):
    files = {"problems": upload("mine.jsonl", *problems), "file": upload(name, *proofs)}
    return calls.answer({"call": "import", "kind": "file", **files})


@pytest.mark.parametrize(
    ("problems", "proofs", "cause"),
    [
        ([PROBLEM], [PROOF] * 2, "p.tsv has 2 predictions"),
        ([PROBLEM | {"proof": "sent7 -> hypothesis;"}], [PROOF], "mine.jsonl, row 1: The gold proof of a must"),
        ([PROBLEM], [PROOF * 101], "at most 100 steps"),
        ([PROBLEM] * (record.MAX_TREES + 1), [PROOF], "the limit for a run on the page is 5,000"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_no_file_or_path(problems, proofs, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    error = imported(problems, proofs)["error"]
    assert cause in error and str(tmp_path) not in error
    assert list(tmp_path.iterdir()) == []


def test_sizes_are_bounded_after_unpacking_and_before_the_work(monkeypatch):
    monkeypatch.setattr(calls, "MAX_UPLOAD_BYTES", 1000)
    assert "p.tsv is larger than the limit" in imported([PROBLEM], [" " * 1001])["error"]
    monkeypatch.setattr(shelf, "MAX_RUN_BYTES", 10_000)
    assert "Use fewer problems" in calls.answer({"call": "start", "kind": "starter"})["error"]


@pytest.mark.parametrize("setting", ["case_order", "beam_size", "hierarchical"])
def test_a_setting_takes_only_its_own_values(setting):
    assert f"The setting {setting} must be" in calls.answer({"call": "start", "settings": {setting: "other"}})["error"]


def test_a_files_name_is_not_a_path(tmp_path):
    assert imported([PROBLEM], [PROOF], str(tmp_path / "p.tsv"))["run"]["rows"] == [{"proof": PROOF}]
    assert list(tmp_path.iterdir()) == []


def test_3400_trees_are_filtered_and_sent_a_page_at_a_time():
    problems = [PROBLEM | {"id": f"tree{number}x", "proof": PROOF} for number in range(3400)]
    run = imported(problems, [PROOF, "sent1 -> hypothesis;"] * 1700)["run"]
    request = {"call": "table", "key": key_of(run)}
    wrong = calls.answer(request | {"selection": {"slices": ["flag:missing_leaf"]}, "position": 3399})
    assert wrong["order"] == list(range(1, 3400, 2))
    assert wrong["html"].count("data-position") == 20
    assert calls.answer(request | {"selection": {"query": "water TREE77X"}})["order"] == [77]


def test_the_server_holds_only_so_many_runs(monkeypatch):
    monkeypatch.setattr(shelf, "MOST_BYTES", 0)
    run = ready.offers()[0].load().model_dump()
    keys = [key_of(run | {"name": name}) for name in "abc"]
    assert [calls.answer({"call": "overview", "key": key}).get("forgotten") for key in keys] == [True, None, None]


def test_task_3_on_the_starter_examples_searches_their_corpus():
    run = calls.answer({"call": "start", "kind": "starter", "task": 3, "sample": 1})["run"]
    key = key_of(run)
    row = turns.take_turn({"ticket": 1, "key": key, "job": "prove", "positions": [0, 7]})["rows"][0]
    assert len(row["facts"]) == 25
    assert len(row["checks"]["validity"]) == row["proof"].count(" -> ")


def test_the_tab_loads_nothing_more_at_start_up():
    code = "import sys, workbench.ui.analyse.tab; print('workbench.evaluation.analysis' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
