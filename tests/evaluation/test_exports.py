import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.cli import main
from workbench.data import bank
from workbench.evaluation import exports, ready, sources
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.record import Annotation, Run
from workbench.ui.analyse import views

FORMAT_1 = Path(__file__).with_name("export-format-1.json")
TAGGED = {0: Annotation(tags=["gold is wrong", "Zoë"], note='=1+1, "or"; so\nsecond line')}


@pytest.fixture(scope="module")
def analysis():
    return Analysis(exports.read_json(FORMAT_1).run)


def test_format_1_opens_whole(analysis):
    bundle = exports.read_json(FORMAT_1)
    assert bundle.annotations == TAGGED
    assert bundle.model_dump(mode="json", exclude_none=True)["run"] == json.loads(FORMAT_1.read_text())["run"]
    assert [example.right for example in analysis.examples.values()] == [False, True]


@given(note=st.text(st.sampled_from("=+-@' \t\n\",;aé1"), min_size=1).map(str.strip))
def test_a_note_comes_back_as_it_was_and_is_never_a_formula(analysis, tmp_path_factory, note):
    annotations, folder = {1: Annotation(tags=["-x", "y"], note=note)}, tmp_path_factory.getbasetemp()
    (folder / "t.csv").write_bytes((text := exports.to_csv(analysis, annotations)).encode())
    (folder / "t.json").write_text(exports.to_json(analysis, annotations))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(text)) for cell in row)
    assert exports.read_csv(folder / "t.csv", analysis.run) == annotations
    assert exports.read_json(folder / "t.json") == exports.Bundle(run=analysis.run, annotations=annotations)


def test_a_table_that_a_spreadsheet_sorted_and_saved_gives_the_same_tags(analysis, tmp_path):
    header, *rows = csv.reader(io.StringIO(exports.to_csv(analysis, TAGGED)[1:]))
    with (tmp_path / "t.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My tags"], [], map(str.title, header), *rows[::-1], [""] * 3])
    assert exports.read_csv(tmp_path / "t.csv", analysis.run) == TAGGED
    with pytest.raises(WorkbenchError, match="another run"):
        exports.read_csv(tmp_path / "t.csv", analysis.run.model_copy(update={"id": sources.run_id(1)}))


def test_a_row_added_to_the_table_is_named(analysis, tmp_path):
    (tmp_path / "t.csv").write_bytes(f"{exports.to_csv(analysis, TAGGED)}Total,2".encode())
    with pytest.raises(WorkbenchError, match="“Total” names no run"):
        exports.read_csv(tmp_path / "t.csv", analysis.run)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[", "not a JSON export"), ("[]", "not an export"), ('{"format": 9, "run": {}}', "format 9")],
)
def test_other_json_is_refused(tmp_path, text, cause):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(WorkbenchError, match=cause):
        exports.read_json(tmp_path / "t.json")


@pytest.mark.parametrize("task", [2, 3])
def test_a_stored_run_holds_none_of_the_datasets_sentences(small_bank, task):
    problems = bank.load_split("dev", 2)
    rows = [
        {
            "proof": f"sent1 -> int1: {problem.facts['sent2']}; {problem.proof}",
            "facts": problem.facts if task == 3 else None,
        }
        for problem in problems
    ]
    run = Run(id=sources.run_id(0), name="", task=task, source={"kind": "dev"}, rows=rows)
    packed = ready.pack(run)
    assert ready.unpack(packed) == run
    assert not any(text in packed for problem in problems for text in problem.sentences().values())


def test_the_shipped_starter_run_opens_without_the_dataset():
    (offer,) = ready.offers()
    analysis = Analysis(offer.load())
    assert len(analysis.scores) == 28
    assert analysis.checked_by


def test_a_stored_run_opens_whatever_settings_the_app_now_has():
    run = ready.shipped("starter", 2)
    run.recipe.settings = {"beam_size": 2, "retired": "yes"}
    assert "beam_size=2, retired=yes" in views.overview(Analysis(ready.unpack(ready.pack(run))), None)


def test_every_run_on_offer_opens(real_bank):
    offers = [offer for offer in ready.offers() if offer.source == "dev"]
    assert [len(Analysis(offer.load()).scores) for offer in offers] == [187] * 9


@pytest.mark.parametrize("task", ["1", "2", "3"])
def test_our_dev_runs_are_analysed_without_a_model(real_bank, task, monkeypatch, capsys):
    monkeypatch.delattr("workbench.evaluation.jobs.check")
    assert main(["analyze", "--shipped", "--task", task, "--split", "dev", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["trees"], len(found["flags"]), found["flags"]["malformed"]) == (187, 11, 0)
    assert main(["analyze", "--shipped", "--task", task, "--split", "train"]) == 1
    assert "only on dev" in capsys.readouterr().err
