"""Reading text files, whoever saved them."""

import json
import re
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from workbench.data.limits import MAX_FILE_BYTES
from workbench.errors import WorkbenchError

_LINE_END = re.compile(r"\r\n|\r|\n")
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,3}[.)]|sent\d+:)\s+")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WorkbenchError(f"Can't read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise WorkbenchError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    # A byte-order mark, then these in order. Detectors that guess by statistics misread short UTF-8 files.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise WorkbenchError(f"{path} is not a text file. Save it as UTF-8 text.")
    return text


def split_lines(text: str) -> list[str]:
    """The lines, with the no-break spaces of text copied from the web made plain."""
    # Not str.splitlines, which also breaks at characters that JSON strings may hold.
    return _LINE_END.split(text.replace("\N{NO-BREAK SPACE}", " "))


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(split_lines(read_text(path)), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise WorkbenchError(f"{path}, line {number}: not valid JSON. Write one JSON object a line.") from error
        if not isinstance(row, dict):
            raise WorkbenchError(f"{path}, line {number}: expected a JSON object.")
        rows.append(row)
    return rows


def parse_facts(text: str) -> list[str]:
    """One fact a line, without blank lines, bullets, numbering or `sent1:` labels."""
    lines = (_LIST_MARK.sub("", line.strip()) for line in split_lines(text))
    return [line for line in lines if line]


def read_facts(path: Path) -> list[str]:
    if path.suffix.lower() in {".csv", ".tsv", ".json", ".jsonl", ".xlsx"}:
        raise WorkbenchError(f"Can't read facts from a {path.suffix} file. Save them as text, one fact a line.")
    facts = parse_facts(read_text(path))
    if not facts:
        raise WorkbenchError(f"{path} holds no facts. Write one fact a line.")
    return facts
