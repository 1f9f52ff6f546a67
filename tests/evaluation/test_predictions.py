import json

import pytest

from workbench import WorkbenchError
from workbench.data import bank
from workbench.evaluation.predictions import Attempt, Prediction, copying_note, read_attempts, read_predictions


@pytest.fixture
def gold(small_bank):
    return [Prediction(problem.proof, problem.id, problem.facts) for problem in bank.load_split("dev", 1)]


def overall(path, text, task=1, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return [attempt.scores().overall_all_correct for attempt in read_attempts(path, task, "dev")]


def test_a_tsv_saved_on_windows_scores_the_same(gold, tmp_path):
    text = "".join(row.as_line(".tsv") for row in gold).replace("\n", "\r\n") + "\r\n"
    assert overall(tmp_path / "p.tsv", text, encoding="utf-16") == [1, 1, 1]


def test_a_blank_line_is_an_empty_proof_where_one_is_needed(gold, tmp_path):
    assert overall(tmp_path / "p.tsv", gold[0].as_line(".tsv") + "\n" + gold[2].as_line(".tsv")) == [1, 0, 1]


def test_jsonl_rows_are_matched_by_id(gold, tmp_path):
    assert overall(tmp_path / "p.jsonl", "".join(row.as_line(".jsonl") for row in gold[::-1]), task=3) == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.tsv", "$proof$ = sent1 -> hypothesis;", "has 1 predictions, but the dev split has 3"),
        ("p.tsv", "My run" + "\nsent1 -> hypothesis;" * 3, "title or header, such as 'My run'"),
        ("p.tsv", "a\nb\nc", "no proofs"),
        ("p.txt", "", "must end in"),
        ("p.jsonl", '{"id": "a"}', "row 1"),
        ("p.jsonl", (json.dumps({"id": "a", "slots": {"proof": ""}}) + "\n") * 3, "another split"),
    ],
)
def test_the_wrong_file_is_refused(small_bank, tmp_path, name, text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        overall(tmp_path / name, text)


def test_copying_is_counted(example):
    proof = "sent1 & sent2 -> int1: A b.; int1 & sent2 -> int2: a b and c; int2 -> int3: d; int3 -> int4: e;"
    note = copying_note([Attempt(proof, example, {"sent1": "a b", "sent2": "c"})])
    assert note == "Of 4 intermediates, 25.0% repeat a premise and 25.0% keep every premise word."


@pytest.mark.parametrize(("task", "folder"), [(1, "task1"), (2, "task2"), (3, "task3_v2")])
def test_another_tasks_file_is_refused(real_bank, task, folder):
    files = list((real_bank / "data/processed_data/predictions/emnlp_2021" / folder).glob("*/dev.*"))
    assert files
    for file in files:
        for claimed in {1, 2, 3} - {task}:
            with pytest.raises(WorkbenchError, match=f"for Task {task}, not Task {claimed}"):
                read_attempts(file, claimed, "dev")


@pytest.mark.parametrize("task", [1, 2, 3])
def test_a_poor_system_is_not_taken_for_another_task(real_bank, tmp_path, task):
    assert len(overall(tmp_path / "p.tsv", "$proof$ = sent1 & sent2 -> hypothesis;\n" * 187, task)) == 187


def test_task_2s_contexts_do_not_pass_for_retrieval(real_bank, tmp_path):
    rows = [Prediction(problem.proof, problem.id, problem.facts) for problem in bank.load_split("dev", 2)]
    with pytest.raises(WorkbenchError, match="for Task 2, not Task 3"):
        overall(tmp_path / "p.jsonl", "".join(row.as_line(".jsonl") for row in rows), task=3)


@pytest.mark.parametrize("row", ["q1\t{}", "{}\t0.9", 'q1\t"{}"\t', "{}\t"])
def test_columns_beside_the_proofs_are_passed_over(tmp_path, row):
    proofs = ["$proof$ = sent1 & sent2 -> hypothesis;", "", "sent3 -> hypothesis;"]
    (tmp_path / "p.tsv").write_text("\n".join(map(row.format, proofs)))
    assert [found.proof for found in read_predictions(tmp_path / "p.tsv", 3)] == proofs


def test_two_columns_of_proofs_are_refused_but_a_stray_tab_is_not(tmp_path):
    (tmp_path / "p.tsv").write_text("sent1 -> hypothesis;\tsent2 -> hypothesis;\n" * 2)
    with pytest.raises(WorkbenchError, match="proofs in 2 columns"):
        read_predictions(tmp_path / "p.tsv", 2)
    proofs = ["sent1 -> int1: a\tb; int1 -> hypothesis;", "sent1 -> hypothesis;"]
    (tmp_path / "p.tsv").write_text("\n".join(proofs))
    assert [found.proof for found in read_predictions(tmp_path / "p.tsv", 2)] == proofs
