import json

import pytest

from workbench import WorkbenchError
from workbench.data import bank
from workbench.evaluation.predictions import Prediction, score_file


@pytest.fixture
def gold(small_bank):
    return [Prediction(problem.proof, problem.id, problem.facts) for problem in bank.load_split("dev", 1)]


def overall(path, text, task=1, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return [scores.overall_all_correct for scores in score_file(path, task, "dev")]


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
        ("p.tsv", "a\nb\nc", "no proofs"),
        ("p.txt", "", "must end in"),
        ("p.jsonl", '{"id": "a"}', "row 1"),
        ("p.jsonl", (json.dumps({"id": "a", "slots": {"proof": ""}}) + "\n") * 3, "another split"),
    ],
)
def test_the_wrong_file_is_refused(small_bank, tmp_path, name, text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        overall(tmp_path / name, text)
