"""Facts in tables and JSON."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.data import bank, limits
from workbench.data.files import read_facts
from workbench.data.problems import read_problems

FACTS = ["If it rains, Zoë gets wet.", '"Ice" is <b>cold</b>; a & b -> c: C:\\x', "3 cats live in 東京", "Fish swim"]
NUMBERED = list(enumerate(FACTS, 1))
TABLES = {
    "one column": [[fact] for fact in FACTS],
    "one headed column": [["Sentence"], *([fact] for fact in FACTS)],
    "one column with a title": [["My science notes"], [], ["FACT"], *([fact] for fact in FACTS)],
    "one column of another name": [["statement"], *([fact] for fact in FACTS)],
    "ids": NUMBERED,
    "another name": [["My notes"], ["row id", "known claim"], *NUMBERED],
    "two header rows": [["Record", "Content"], ["id", "claim"], *NUMBERED],
    "a heading among text": [["source", " Premise ", "id"], *(["a school book", fact, n] for n, fact in NUMBERED)],
    "a title that is a heading": [["Facts"], ["source", "text"], *(["a school book", fact] for fact in FACTS)],
    "kinds": [[fact, "fact"] for fact in FACTS],
    "ids headed fact": [["fact", "text"], *NUMBERED],
    "gaps and repeats": [[], ["", "id", "fact"], *(["", n, f"- {fact}"] for n, fact in NUMBERED * 2), ["", "", ""]],
}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def delimited(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(name, content, reader=read_facts):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(folder / name)

    return read


@pytest.mark.parametrize("layout", TABLES)
def test_a_table_gives_its_facts_in_every_format(read, layout):
    rows = TABLES[layout]
    assert read("a.csv", delimited(rows, ",")) == FACTS
    assert read("a.CSV", "sep=;\n" + delimited(rows, ";")) == FACTS
    assert read("a.tsv", delimited(rows, "\t")) == FACTS
    assert read("a.xlsx", workbook(data=rows)) == FACTS


@pytest.mark.parametrize("header", ["", "fact\n"])
@pytest.mark.parametrize("facts", [FACTS, ["If it rains, roads get wet", "1,000 m is a km", "Yes, ice is cold"]])
def test_one_column_needs_no_quotes(read, header, facts):
    assert read("a.csv", header + "\n".join(facts)) == facts


def test_a_line_break_in_a_cell_is_a_space(read):
    assert read("a.csv", 'id,fact\r\n1,"Ice is\r\ncold."\r\n') == ["Ice is cold."]


def test_the_headed_sheet_is_read(read):
    assert read("a.xlsx", workbook(notes=[["Read me first."]], data=[["id", "fact"], *NUMBERED])) == FACTS


@pytest.mark.parametrize(
    "document",
    [
        FACTS,
        {"hypothesis": "Not a fact.", "Facts": [*FACTS, None]},
        {"hypothesis": "Not a fact.", "facts": {f"sent{n}": fact for n, fact in NUMBERED}},
        {"hypothesis": "Not a fact.", "context": " ".join(f"sent{n}: {fact}" for n, fact in NUMBERED)},
        {"title": "All about birds", "notes": FACTS, "created": "2020"},
        {"0000": "DUMMY", **{f"uuid-{n}": fact for n, fact in NUMBERED}},
        {
            "Title": "All about birds",
            "_comment": "Not a fact.",
            "version": 2,
            **{f"f{n}": fact for n, fact in NUMBERED},
        },
        {"title": "My notes", "rows": [{"source": "a school book", "text": fact} for fact in FACTS]},
        [{"row id": f"f{n}", "known claim": fact, "tags": ["a b"]} for n, fact in NUMBERED],
        NUMBERED,
    ],
)
def test_json(read, document):
    assert read("a.json", json.dumps(document, indent=1)) == FACTS
    if isinstance(document, list):
        assert read("a.jsonl", "\n\n".join(map(json.dumps, document))) == FACTS


def test_worldtree_is_read_as_it_is_spelled(small_bank):
    assert read_facts(small_bank / bank.WORLDTREE)[0] == "A bus is a kind of vehicle; machine"


def rezipped(change):
    source, file = zipfile.ZipFile(io.BytesIO(workbook(data=NUMBERED))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name)) if name.endswith("sheet2.xml") else source.read(name))
    return file.getvalue()


def test_a_sheet_that_declares_too_few_rows_is_read_whole(read):
    assert read("a.xlsx", rezipped(lambda xml: xml.replace(b"A1:B4", b"A1:B2"))) == FACTS


REFUSED = {
    "More than one column": ("a.csv", lambda: "claim,source\nIce is cold,a school book"),
    "'fact', 'text'": ("a.csv", lambda: "fact,text\nIce is cold,Fish swim"),
    "No column holds sentences": ("a.csv", lambda: "a,b\n1,2"),
    "Row 3 has more cells": ("a.csv", lambda: "id,fact\n1,Ice is cold\n2,If it rains, roads get wet"),
    "Row 2 has more cells": ("a.csv", lambda: "1,Ice is cold\n2,If it rains, roads get wet"),
    "Row 2 has a stray double quote": ("a.csv", lambda: 'id,fact\n1,"Ice is cold\n2,Fish swim'),
    "a header below a title": ("a.csv", lambda: "My notes\nstatement\nIce is cold\nFish swim"),
    "holds no facts": ("a.csv", lambda: "id,fact\n"),
    "More than one sheet": ("a.xlsx", lambda: workbook(one=NUMBERED, two=NUMBERED)),
    "is not .xlsx": ("a.xlsx", lambda: "id,fact"),
    "Unpacked": ("a.xlsx", lambda: rezipped(lambda xml: xml + b" " * limits.MAX_UNPACKED_BYTES)),
    "000 rows": ("a.xlsx", lambda: rezipped(lambda xml: xml + b"<row></row>" * limits.MAX_ROWS)),
    "000 cells": ("a.csv", lambda: ("," * 999 + "\n") * 3100),
    "000 columns": ("a.csv", lambda: "," * 1001),
    "000 lines": ("a.txt", lambda: "\n" * (limits.MAX_LINES + 1)),
    "rows, which": ("a.txt", lambda: "a\n" * (limits.MAX_ROWS + 1)),
    "nested more": ("a.json", lambda: "[" * 33 + "]" * 33),
    "levels deep": ("a.jsonl", lambda: "[" * 100_000),
    "two values": ("a.json", lambda: '{"f1": "Ice is cold", "f1": "Fish swim"}'),
    "Both 'authors' and 'f1'": ("a.json", lambda: '{"authors": ["Ann Lee"], "f1": "Ice is cold"}'),
    "no `facts`": ("a.json", lambda: '{"hypothesis": "Ice is cold"}'),
    "other than facts": ("a.json", lambda: "[1, 2]"),
    "Line 3 is not valid JSON": ("a.jsonl", lambda: '"a b"\n"c d"\n{'),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_unclear_or_oversized_file_is_refused_with_its_cause(read, cause):
    name, content = REFUSED[cause]
    with pytest.raises(WorkbenchError, match=cause):
        read(name, content())


def gives_facts_or_one_line(read, name, content):
    try:
        facts = read(name, content)
    except WorkbenchError as error:
        assert str(error).startswith(name)
        assert "\n" not in str(error)
    else:
        assert facts == list(dict.fromkeys(" ".join(fact.split()) for fact in facts if fact)) != []


PIECES = [*',;\t"\n\r[]{}:\0 ', "fact", "id", "Ice is cold", "1.", "sent1:", "sep=;", "é", "```", "null", "\ufeff"]
KEYS = st.sampled_from(["fact", "Text", "id", "context", "hypothesis", "input", "", "a b"])
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(PIECES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.binary() | JSON.map(json.dumps))
def test_any_file_gives_facts_or_a_clear_error(read, content):
    for name in ("a.txt", "a.csv", "a.json", "a.xlsx"):
        gives_facts_or_one_line(read, name, content)


@given(st.integers(0, 600), st.integers(0, 20), st.sampled_from([b"", b"9999999", b"<", b'"', b"ZZZ", b"\xff"]))
def test_a_damaged_sheet_gives_facts_or_a_clear_error(read, at, length, patch):
    gives_facts_or_one_line(read, "a.xlsx", rezipped(lambda xml: xml[: 300 + at] + patch + xml[300 + at + length :]))


@given(JSON, st.integers(1, 3))
def test_any_row_gives_a_problem_or_a_clear_error(read, row, task):
    try:
        assert len(read("p.jsonl", json.dumps(row), lambda path: read_problems(path, task))) == 1
    except WorkbenchError as error:
        assert str(error).startswith("p.jsonl")
