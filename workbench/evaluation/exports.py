"""A run's table with its tags and notes, as CSV and JSON, and back."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from workbench.data.files import read_text
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.metrics import Scores
from workbench.evaluation.record import FORMAT, Annotation, Annotations, Run, validated

FIGURES = [field.name for field in fields(Scores)]
COLUMNS = ["number", "id", "hypothesis", "tags", "note", "flags", *FIGURES, "judge", "proof", "gold_proof", "run"]
# A spreadsheet runs a cell that starts with one of these. The apostrophe is here so that escaping can be undone.
_FORMULA = re.compile(r"[=+\-@'＝＋－＠]")
_NEEDED = {"number", "tags", "note", "run"}


class Bundle(BaseModel):
    """What a JSON export gives back. Its table and figures are worked out again."""

    run: Run
    annotations: Annotations = {}


def to_csv(analysis: Analysis, annotations: Annotations) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in _table(analysis, annotations))
    return f"\ufeff{text.getvalue()}"  # Excel takes a file without the mark for its own code page


def to_json(analysis: Analysis, annotations: Annotations) -> str:
    summary = {name: value for name, value in analysis.to_dict().items() if name != "examples"}
    bundle = Bundle(run=analysis.run, annotations=annotations).model_dump(mode="json", exclude_none=True)
    return json.dumps({"format": FORMAT, "summary": summary, "table": list(_table(analysis, annotations)), **bundle})


def read_json(path: Path) -> Bundle:
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise WorkbenchError(f"{path} is not a JSON export. Predictions go in a .tsv or .jsonl file.") from error
    if not isinstance(content, dict) or "run" not in content:
        raise WorkbenchError(f"{path} is not an export of the Analyse tab. Predictions go in a .tsv or .jsonl file.")
    if content.get("format") != FORMAT:
        raise WorkbenchError(f"{path} is in format {content.get('format')!r}, and this release reads format {FORMAT}.")
    return validated(Bundle, content, path.name)


def read_csv(path: Path, run: Run) -> Annotations:
    """The tags and notes of an exported table, which a spreadsheet may have sorted, filtered or saved its own way."""
    annotations = {}
    for row in _csv_rows(path):
        if not (owner := row["run"].strip().lower()).startswith("run-"):
            raise WorkbenchError(f"{path}: the row “{row['number'][:40]}” names no run. Remove rows that you added.")
        if owner != run.id:
            raise WorkbenchError(f"{path} has rows of another run. Open that run first, or import its JSON export.")
        number = re.fullmatch(r"\s*([1-9]\d{0,3})(?:[.,]0+)?\s*", row["number"])
        if not number or (position := int(number[1]) - 1) >= len(run.rows) or position in annotations:
            raise WorkbenchError(f"{path}: “{row['number']}” is not the number of a tree, or is there twice.")
        tags = [tag.strip() for tag in _uncell(row["tags"]).split(";") if tag.strip()]
        values = {"tags": tags, "note": _uncell(row["note"])}
        annotations[position] = validated(Annotation, values, f"tree {position + 1} of {path.name}")
    return {position: found for position, found in annotations.items() if found.tags or found.note}


def _table(analysis: Analysis, annotations: Annotations) -> Iterator[dict[str, Any]]:
    for position, example in analysis.examples.items():
        gold, annotation = example.attempt.gold, annotations.get(position, Annotation())
        scores = [example.scores and round(100 * getattr(example.scores, name), 2) for name in FIGURES]
        described = [position + 1, gold.id, gold.hypothesis, annotation.tags, annotation.note, example.flags]
        values = [*described, *scores, analysis.judge, example.attempt.proof, gold.proof, analysis.run.id]
        yield dict(zip(COLUMNS, values, strict=True))


def _cell(value: object) -> object:
    value = "; ".join(value) if isinstance(value, list) else value
    if not isinstance(value, str):
        return value
    return f"'{value.strip()}" if _FORMULA.match(value.strip()) else value.strip()


def _uncell(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _csv_rows(path: Path) -> Iterator[dict[str, str]]:
    text = read_text(path)
    for delimiter in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        for at, row in enumerate(rows):
            if _NEEDED.issubset(header := [name.strip().lower() for name in row]):
                filled = (cells for cells in rows[at + 1 :] if "".join(cells).strip())
                return (dict.fromkeys(_NEEDED, "") | dict(zip(header, cells, strict=False)) for cells in filled)
    raise WorkbenchError(f"{path} is not an exported table: it needs the columns number, tags, note and run.")
