import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.data import files
from workbench.data.files import parse_facts, read_facts
from workbench.data.limits import MAX_FACTS, check_facts
from workbench.data.problems import read_problems

FACTS = ["Zoë's café is at 40 °C.", "1.5 litres is more than 1 litre.", "-5 is below zero.", "3 cats live there."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_a_file_gives_the_same_facts_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "facts.txt").write_bytes(line_end.join(FACTS).encode(encoding))
    assert read_facts(tmp_path / "facts.txt") == FACTS


@given(
    st.lists(st.sampled_from([*FACTS, "東京", "CO₂", "👩‍🔧", "№ 28", "<b>", "→", "é", "Ω", "“", "$", "x"]), min_size=1)
)
def test_utf_8_is_never_mistaken_for_another_encoding(tmp_path_factory, pieces):
    file = tmp_path_factory.getbasetemp() / "utf8.txt"
    file.write_text(" ".join(pieces), encoding="utf-8")
    assert files.read_text(file) == " ".join(pieces)


def test_no_break_spaces_are_spaces():
    assert parse_facts("Ice\xa0is\xa0cold.") == ["Ice is cold."]


@pytest.mark.parametrize("mark", ["- ", "• ", "* ", "{}. ", "{}) ", "sent{}: ", "  "])
def test_list_marks_are_not_part_of_a_fact(mark):
    assert parse_facts("\n".join(mark.format(number) + fact for number, fact in enumerate(FACTS, 1))) == FACTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("facts.txt", b" \n", "no facts"),
        ("facts.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not a text file"),
        ("facts.csv", b"id,fact\n1,ice is cold", "one fact a line"),
        ("facts.txt", b"long " * 100, "larger than the limit"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WorkbenchError, match=cause):
        read_facts(tmp_path / name)


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ([], "no facts"),
        ("one string", "list of sentences"),
        (None, "list of sentences"),
        (["ok", " "], "Fact 2 is empty"),
        (["..."], "no words"),
        ([3], "must be text"),
        (["a\0b"], "control character"),
        (["word " * 101], "limit is 500"),
        (["ok"] * (MAX_FACTS + 1), "as a corpus"),
    ],
)
def test_limits(facts, cause):
    with pytest.raises(WorkbenchError, match=cause):
        check_facts(facts)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2: not valid JSON"),
        ("[1]", "line 2: expected a JSON object"),
        ('{"id": 1, "hypothesis": "h"}', "row 2: `context` is missing"),
        ('{"id": 1, "hypothesis": "h", "context": ["a"]}', "row 2: `context` must be text"),
        ('{"id": 1, "hypothesis": "", "context": "sent1: a"}', "row 2: The hypothesis is empty"),
    ],
)
def test_a_bad_problem_is_named_by_its_row(tmp_path, line, cause):
    (tmp_path / "p.jsonl").write_text('{"id": "a", "hypothesis": "h", "context": "sent1: a"}\n' + line)
    with pytest.raises(WorkbenchError, match=cause):
        read_problems(tmp_path / "p.jsonl", task=2)
