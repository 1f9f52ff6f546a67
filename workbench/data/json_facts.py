"""JSON and JSONL: parsing within limits, and finding the facts."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.data import tables
from workbench.data.limits import MAX_CELLS, MAX_COLUMNS, MAX_NESTING, MAX_ROWS, check_count
from workbench.data.lists import is_heading
from workbench.errors import WorkbenchError

_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^\n]*"\s*[,\]]\s*(?:"|\Z)')
_ABOUT_THE_FILE = re.compile(
    r"[\W_]*(title|name|description|comment|note|source|author|licen[cs]e|version|date|schema|meta(data)?)s?", re.I
)
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep, which is the limit."
_SHAPES = "Write a list of sentences, or of objects with a `fact` each."


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text[:5000]))


def parse_lines(lines: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """The value on each line that is not blank, with its line number."""
    check_count(sum(map(bool, map(str.strip, lines))), MAX_ROWS, "rows")
    _check_size("".join(lines))
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, _parse(line)
            except json.JSONDecodeError as error:
                raise WorkbenchError(f"Line {number} is not valid JSON. Write one JSON object a line.") from error


def facts_in(lines: Sequence[str]) -> list[str]:
    """The facts of one JSON document, or of one value a line."""
    text = "\n".join(lines)
    if not text.strip():
        return []
    _check_size(text)
    try:
        document = _parse(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise WorkbenchError(f"Line {error.lineno} is not valid JSON: {error.msg.lower()}.") from error
        document = [value for _, value in parse_lines(lines)]
    return _facts(document)


def _facts(value: Any) -> list[str]:
    if isinstance(value, dict):
        return _facts(_holder_of_facts(value))
    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    check_count(len(items), MAX_ROWS, "rows")
    if all(isinstance(item, str) for item in items):
        return [item for item in items if item != "DUMMY"]  # WorldTree's placeholder
    if all(isinstance(item, dict) for item in items):
        return tables.facts_in(_as_table(items))
    if all(isinstance(item, list) for item in items):
        return tables.facts_in([list(map(_cell, item)) for item in items])
    raise WorkbenchError(f"The JSON holds something other than facts. {_SHAPES}")


def _holder_of_facts(members: dict[str, Any]) -> Any:
    """The member that is named for the facts, or the only list, or else the values, which ids such as uuids name."""
    check_count(len(members), MAX_ROWS, "rows")
    named = [key for key in members if is_heading(key)] or [key for key in members if key == "context"]
    content = {key: value for key, value in members.items() if not _ABOUT_THE_FILE.fullmatch(key)}
    if not named:
        named = [key for key, value in members.items() if isinstance(value, list)]
        if named and content.keys().isdisjoint(named):  # such as `authors`, which must not win over sentences
            named += [key for key, value in content.items() if isinstance(value, str) and " " in value]
    if len(named) > 1:
        raise WorkbenchError(f"Both {named[0][:30]!r} and {named[1][:30]!r} could hold the facts. Name one `facts`.")
    if named:
        return members[named[0]]
    if "hypothesis" in members:
        raise WorkbenchError(f"The JSON has a hypothesis but no `facts`. {_SHAPES}")
    # One record is a table of one row, so that its id is not taken for a fact.
    return [members] if "id" in members else list(content.values())


def _as_table(records: Sequence[dict[str, Any]]) -> list[list[str]]:
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_count(len(keys), MAX_COLUMNS, "columns")
    # Spellings of one name, such as `Fact` and `fact`, are one column.
    named = [key for key in keys if is_heading(key)]
    if len({key.strip().lower() for key in named}) == 1:
        values = [record[key] for record in records for key in named if record.get(key) is not None]
        if not all(isinstance(value, str) for value in values):
            raise WorkbenchError(f"Each {named[0]!r} must be one sentence. {_SHAPES}")
        return [["fact"], *([value.strip()] for value in values)]
    check_count(len(keys) * len(records), MAX_CELLS, "cells")
    header = ["_".join(key.split()) or "_" for key in keys]  # as single words, they can't be taken for sentences
    return [header, *([_cell(record.get(key)) for key in keys] for record in records)]


def _cell(value: Any) -> str:
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()


def _check_size(text: str) -> None:
    check_count(text.count(",") + text.count("[") + text.count("{"), MAX_CELLS, "JSON values")


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] is not value and members[key] != value:
                raise WorkbenchError(f"The JSON gives {key[:30]!r} two values. Rename one.")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_members, strict=False)


def _parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
    except RecursionError as error:
        raise WorkbenchError(_TOO_DEEP) from error
    except (json.JSONDecodeError, WorkbenchError):
        raise
    except ValueError as error:
        raise WorkbenchError("The JSON holds a number with too many digits.") from error
    if text.count("[") + text.count("{") > MAX_NESTING:
        level = [value] if isinstance(value, list | dict) else []
        for _ in range(MAX_NESTING):
            children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
            level = [child for child in children if isinstance(child, (list, dict))]
        if level:
            raise WorkbenchError(_TOO_DEEP)
    return value
