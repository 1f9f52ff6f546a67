import json
import subprocess
import sys

import pytest

from workbench.cli import main


@pytest.fixture
def facts_file(tmp_path, example):
    (tmp_path / "facts.txt").write_text("\n".join(example.facts.values()), encoding="utf-8")
    return tmp_path / "facts.txt"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return run


def test_prove_prints_what_python_returns(run, facts_file, explanation):
    output = run("prove", explanation.hypothesis, "--facts", facts_file, "--format", "json")
    assert json.loads(output) == explanation.to_dict()


@pytest.mark.parametrize(
    ("name", "expected"), [("text", "└─ "), ("proof", "-> hypothesis;"), ("dot", "digraph {"), ("svg", "</svg>")]
)
def test_prove_formats(run, facts_file, example, name, expected):
    assert expected in run("prove", example.hypothesis, "--corpus", facts_file, "--format", name)


def test_prove_takes_a_question(run, facts_file):
    output = run("prove", "Which city does Ana live in?", "--answer", "Lisbon", "--facts", facts_file)
    assert output.startswith("Ana lives in Lisbon.")


def test_prove_says_when_the_input_is_not_english(tmp_path, capsys):
    (tmp_path / "facts.csv").write_text("id;fact\n1;Le chat est un animal.\n2;Les animaux mangent.")
    assert main(["prove", "Le chat mange.", "--facts", str(tmp_path / "facts.csv"), "--format", "json"]) == 0
    output, error = capsys.readouterr()
    assert json.loads(output)["facts"] == {"sent1": "Le chat est un animal.", "sent2": "Les animaux mangent."}
    assert "does not look like English" in error


@pytest.mark.parametrize(("task", "name"), [(1, "out.tsv"), (2, "out.tsv"), (2, "out.jsonl"), (3, "out.jsonl")])
def test_predict_then_score(run, small_bank, tmp_path, task, name):
    run("predict", "--split", "dev", "--task", task, "--out", tmp_path / name)
    figures = json.loads(run("score", tmp_path / name, "--task", task, "--split", "dev", "--json"))
    assert len(figures) == 7
    assert figures["leaves_f1"] >= {1: 100, 2: 70, 3: 50}[task]


def test_predict_keeps_the_users_ids_and_order(run, tmp_path):
    rows = [
        {"id": name, "hypothesis": "Ice melts.", "context": "sent7: Ice is water. sent2: Water melts."} for name in "ba"
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run("predict", tmp_path / "in.jsonl", "--task", 1, "--out", tmp_path / "out.jsonl")
    written = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [row["id"] for row in written] == ["b", "a"]
    assert written[0]["slots"]["proof"] == "sent7 & sent2 -> hypothesis;"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["prove", " ", "--facts", "facts.txt"], "hypothesis is empty"),
        (["prove", "h", "--facts", "missing.txt"], "Can't read missing.txt"),
        (["prove", "h", "--facts", "."], "Can't read ."),
        (["prove", "h", "--facts", "facts.txt", "--beam-size", "0"], "beam_size"),
        (["prove", "h", "--corpus", "worldtree"], "workbench data"),
        (["predict", "facts.txt", "--task", "1", "--out", "out.tsv"], "not valid JSON"),
        (["predict", "p.jsonl", "--task", "3", "--out", "out.tsv"], ".jsonl"),
        (["predict", "p.jsonl", "--task", "3", "--out", "p.jsonl"], "overwrite"),
        (["score", "out.tsv", "--task", "1", "--split", "dev"], "workbench data"),
        (["train", "encoder"], "workbench data"),
        (["serve", "--port", "70000"], "65535"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(facts_file, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.jsonl").write_text('{"id": 1, "hypothesis": "h"}')
    (tmp_path / "out.tsv").write_text("earlier work")
    assert main(arguments) == 1
    output, error = capsys.readouterr()
    assert (output, error.count("\n")) == ("", 1)
    assert cause in error
    assert (tmp_path / "out.tsv").read_text() == "earlier work"


def test_the_scorer_does_not_import_torch():
    code = "import sys, workbench.cli, workbench.evaluation.predictions; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_telemetry_is_off_before_its_libraries_load(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = """import os, sys, workbench.cli
workbench.cli.main(["prove", "", "--facts", "none"])
print(os.environ["ORT_DISABLE_TELEMETRY"], "onnxruntime" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "False"]
