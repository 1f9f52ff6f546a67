"""Reading files, whoever saved them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet

from workbench.data import delimited, json_facts, tables, workbooks
from workbench.data.limits import MAX_FILE_BYTES, MAX_LINES, MAX_ROWS, check_count
from workbench.data.lists import clean_facts
from workbench.errors import WorkbenchError

_OTHER_FORMATS = {".doc", ".docx", ".htm", ".html", ".numbers", ".ods", ".pdf", ".rtf", ".xls", ".xml", ".yaml", ".yml"}
_CODE_FENCE = re.compile(r"\A\s*```\w*[ \t]*(?=[\r\n])(.*)```\s*\Z", re.DOTALL)


def read_facts(path: Path) -> list[str]:
    """The distinct facts of a text, CSV, TSV, .xlsx, JSON or JSONL file, in order."""
    content, suffix = _read_bytes(path), path.suffix.lower()
    with _naming(path):
        if suffix in _OTHER_FORMATS:
            raise WorkbenchError("This format can't be read. Save it as .txt, .csv, .tsv, .xlsx, .json or .jsonl.")
        if suffix in {".xlsx", ".xlsm"}:
            facts = clean_facts(tables.facts_in_sheets(workbooks.read_sheets(content)))
        else:
            facts = _facts_in_text(_decode(content), suffix)
    if not facts:
        raise WorkbenchError(f"{path.name} holds no facts. Write one fact a line.")
    return facts


def parse_facts(text: str) -> list[str]:
    """The distinct facts of pasted text: one a line, or a table, or JSON."""
    return _facts_in_text(text, ".txt")


def read_text(path: Path) -> str:
    content = _read_bytes(path)
    with _naming(path):
        return _decode(content)


def split_lines(text: str) -> list[str]:
    """The lines, with the no-break spaces of text copied from the web made plain."""
    # Not str.splitlines, which also breaks at characters that JSON strings may hold.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    check_count(text.count("\n"), MAX_LINES, "lines")
    return text.split("\n")


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    text = read_text(path)
    rows = []
    with _naming(path):
        for number, row in json_facts.parse_lines(split_lines(_unfenced(text))):
            if not isinstance(row, dict):
                raise WorkbenchError(f"Line {number} is not a JSON object. Write one object a line.")
            rows.append(row)
    return rows


def _facts_in_text(text: str, suffix: str) -> list[str]:
    text = _unfenced(text.removeprefix("\N{BYTE ORDER MARK}"))
    if suffix in {".json", ".jsonl", ".ndjson"} or json_facts.looks_like_json(text):
        return clean_facts(json_facts.facts_in(split_lines(text)))
    lines = split_lines(text)
    check_count(sum(map(bool, map(str.strip, lines))), MAX_ROWS, "rows")
    if suffix in {".csv", ".tsv"} or delimited.looks_like_a_table(lines):
        return clean_facts(tables.facts_in(delimited.read_rows(lines)))
    return clean_facts(lines)


def _unfenced(text: str) -> str:
    fenced = _CODE_FENCE.match(text)
    return fenced[1] if fenced else text


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WorkbenchError(f"Can't read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise WorkbenchError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return content


def _decode(content: bytes) -> str:
    era = chardet.EncodingEra.MODERN_WEB  # with DOS and Mac code pages in the running, short Windows files are misread
    guess = chardet.detect(content, encoding_era=era, max_bytes=MAX_FILE_BYTES, prefer_superset=True)
    try:
        return content.decode(guess["encoding"] or "undefined")
    except UnicodeError as error:
        raise WorkbenchError("This is not a text file, or it holds control characters. Save it as UTF-8.") from error


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Messages leave the folder out: an upload's is the server's own."""
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"{path.name}: {error}") from error
