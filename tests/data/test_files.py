import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.data import files
from workbench.data.files import parse_facts, read_facts
from workbench.data.limits import MAX_FACTS, check_facts
from workbench.data.problems import read_problems

FACTS = ["Zoë's café is at 40 °C.", "1.5 litres is more than 1 litre.", "-5 is below zero.", "3 cats live there."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Woda wrze w stu stopniach. Żółw jest gadem."),
        ("cp1251", "Вода кипит при ста градусах."),
        ("cp1253", "Το νερό βράζει στους εκατό βαθμούς."),
        ("cp932", "水は百度で沸騰する。"),
        ("gbk", "水在一百度沸腾。冰是冷的。"),
        ("cp1252", "It’s cold."),
    ],
)
def test_other_windows_code_pages(tmp_path, encoding, text):
    (tmp_path / "facts.txt").write_bytes(text.encode(encoding))
    assert read_facts(tmp_path / "facts.txt") == [text]


@pytest.mark.parametrize(
    "facts",
    [
        ["1914: war began.", "1918: war ended."],
        ["1 - 1 is 0.", "2 - 1 is 1."],
        ["1 cat sleeps.", "2 dogs bark."],
        ["1984. That was the year.", "A. Lincoln was tall.", "*Ice* is cold."],
        ["A book has pictures, text, and a cover", "If it rains, roads get wet"],
        ['["Ice"] is a list.', "{x} is a set."],
    ],
)
def test_what_only_looks_like_a_mark_or_a_table_is_kept(facts):
    assert parse_facts("\n".join(facts)) == facts


def test_numbering_may_run_past_a_thousand():
    facts = [f"Box {number} is red." for number in range(1, 1200)]
    assert parse_facts("\n".join(f"{number}. {fact}" for number, fact in enumerate(facts, 1))) == facts


@pytest.mark.parametrize(
    "text",
    [
        "Facts:\n- Zoë is here.\n-\n---\n- Ice is cold.\n- Zoe\u0308  is here. ",
        "sent1: Zoë is here. sent2: Ice is cold.",
        "id\tFact\tnote\n1\tZoë is here.\tfrom a book\n2\tIce is cold.\t",
        "id,fact\n1,Zoë is here.\n2,Ice is cold.",
        '```json\n["Zoë is here.", "Ice is cold."]\n```',
    ],
)
def test_pasted_text(text):
    assert parse_facts(text) == ["Zoë is here.", "Ice is cold."]


def test_a_message_names_the_file_without_its_folder(tmp_path):
    (tmp_path / "mine.json").write_text("{")
    with pytest.raises(WorkbenchError, match=r"^mine\.json: Line 1 is not valid JSON"):
        read_facts(tmp_path / "mine.json")


def test_no_break_spaces_are_spaces():
    assert parse_facts("Ice\xa0is\xa0cold.") == ["Ice is cold."]


@pytest.mark.parametrize(
    "mark", ["- ", "• ", "* ", "{}. ", "{}) ", "sent{}: ", "  ", "({}) ", "[{}] ", "{}: ", "•\t", "{}\t", "a) "]
)
def test_list_marks_are_not_part_of_a_fact(mark):
    assert parse_facts("\n".join(mark.format(number) + fact for number, fact in enumerate(FACTS, 1))) == FACTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("facts.txt", b" \n", "no facts"),
        ("facts.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not a text file"),
        ("facts.rtf", b"{\\rtf1 ice is cold}", "Save it as .txt"),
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
        ("{", "p.jsonl: Line 2 is not valid JSON"),
        ("[1]", "Line 2 is not a JSON object"),
        ('{"id": 1, "hypothesis": "h"}', "row 2: `context` is missing"),
        ('{"id": 1, "hypothesis": "h", "context": ["a"]}', "row 2: `context` must be text"),
        ('{"id": 1, "hypothesis": "", "context": "sent1: a"}', "row 2: The hypothesis is empty"),
    ],
)
def test_a_bad_problem_is_named_by_its_row(tmp_path, line, cause):
    (tmp_path / "p.jsonl").write_text('{"id": "a", "hypothesis": "h", "context": "sent1: a"}\n' + line)
    with pytest.raises(WorkbenchError, match=cause):
        read_problems(tmp_path / "p.jsonl", task=2)


def test_a_whole_book_on_one_line_is_refused_as_it_is_read():
    with pytest.raises(WorkbenchError, match="A fact has 1,499,999 characters; the limit is 500"):
        parse_facts("word " * 300_000)
