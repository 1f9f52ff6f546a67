"""The loading code, on a tiny stand-in with random weights. No test here has run the real BLEURT."""

import json

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer

from workbench import WorkbenchError
from workbench.cli import main
from workbench.data import bank
from workbench.evaluation import bleurt, ready
from workbench.evaluation.record import Run
from workbench.ui.analyse import calls, shelf, turns

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ice", "melts"]


def stand_in(folder, score=0.0, kind=BertForSequenceClassification):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = kind(BertConfig(vocab_size=len(WORDS), num_labels=1, **sizes))
    if kind is BertForSequenceClassification:
        torch.nn.init.constant_(model.classifier.bias, score)
    model.save_pretrained(folder)
    BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("score", "expected"), [(0.32, 100), (0.24, 0)])
def test_score_uses_the_named_judge_and_says_so(small_bank, tmp_path, capsys, score, expected):
    (tmp_path / "p.tsv").write_text("\n".join(problem.proof for problem in bank.load_split("dev", 1)))
    judge = ["--bleurt", stand_in(tmp_path / "tiny", score)]
    assert main(["score", str(tmp_path / "p.tsv"), "--task", "1", "--split", "dev", "--json", *judge]) == 0
    output, notes = capsys.readouterr()
    assert json.loads(output)["intermediates_f1"] == expected
    assert "Judge: BLEURT (tiny) of at least 0.28" in notes


def test_what_is_not_bleurt_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match="Can't load"):
        bleurt.Bleurt(str(tmp_path))
    with pytest.raises(WorkbenchError, match="no trained head"):
        bleurt.Bleurt(stand_in(tmp_path, kind=BertModel))


def test_the_page_switches_on_the_owners_judge(tmp_path, monkeypatch):
    monkeypatch.setenv(bleurt.VARIABLE, stand_in(tmp_path / "tiny", -1))
    monkeypatch.setattr(turns, "TURN_SECONDS", 100)
    run = ready.offers()[0].load().model_dump() | {"judge": "bleurt"}
    before = shelf.put(Run(**run))
    assert "Judge: <b>token F1" in calls.answer({"call": "overview", "key": before})["html"]
    turn = turns.take_turn(
        {"ticket": 1, "key": before, "job": "judge", "positions": turns.work_left(shelf.get(before))["judge"]}
    )
    run["rows"] = [row | turn["rows"][position] for position, row in enumerate(run["rows"])]
    key = shelf.put(Run(**run))
    exported = calls.answer({"call": "export", "key": key, "name": "json"})["text"]
    summary = json.loads(exported)["summary"]
    assert (summary["judge"], summary["scores"]["intermediates_f1"]) == ("BLEURT (tiny) of at least 0.28", 0)
    assert str(tmp_path) not in exported
    assert "different judges" in calls.answer({"call": "overview", "key": key, "baseline": before})["error"]
