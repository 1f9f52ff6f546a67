"""Which cells of a table are its facts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from workbench.data.lists import is_heading
from workbench.errors import WorkbenchError

Row = Sequence[str]
SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_LETTER = re.compile(r"[^\W\d_]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
_ADVICE = "Head the one with the facts `fact`"


def facts_in(rows: Sequence[Row]) -> list[str]:
    """The column headed fact, sentence, text or premise, or else the only column of sentences."""
    rows = [row for row in rows if any(row)]
    sample = rows[:SAMPLE_ROWS]
    if (header := header_row(sample)) is not None:
        columns = _headed_columns(sample, header)
        names = [sample[header][column] for column in columns]
    else:
        columns = [column for column in range(_width(sample)) if _holds_sentences(sample, column)]
        names = [_column(sample, column)[0] for column in columns]
    if len(columns) > 1:
        listed = ", ".join(repr(name[:30]) for name in names[:4])
        raise WorkbenchError(f"More than one column could hold the facts ({listed}). {_ADVICE}, and no other.")
    if not columns:
        if len(rows) > 1:
            raise WorkbenchError(f"No column holds sentences. {_ADVICE}.")
        return []
    first = _first_row_of_facts(sample, columns[0]) if header is None else header + 1
    facts = _column(rows[first:], columns[0])
    return facts[:-1] if facts and facts[-1].lower() in {"total", "totals"} else facts


def facts_in_sheets(sheets: Mapping[str, Sequence[Row]]) -> list[str]:
    """The facts of the one sheet that has a heading for them, or else of the one sheet that is not empty."""
    headed = [name for name, rows in sheets.items() if header_row(rows[:SAMPLE_ROWS]) is not None]
    names = headed or [name for name, rows in sheets.items() if rows]
    if len(names) > 1:
        listed = ", ".join(map(repr, names[:4]))
        raise WorkbenchError(f"More than one sheet could hold the facts ({listed}). Head a column `fact` in only one.")
    return facts_in(sheets[names[0]]) if names else []


def header_row(rows: Sequence[Row]) -> int | None:
    """Where the row that heads a column of facts is. A title may read `Facts` too, but it is narrower."""
    found = [at for at, row in enumerate(rows[:_TITLE_ROWS]) if _headed_columns(rows, at) and not _is_prose(row)]
    return max(found, key=lambda at: _filled(rows[at]), default=None)


def _headed_columns(rows: Sequence[Row], at: int) -> list[int]:
    """Those that hold sentences, as `fact` may also be a value in a column of kinds, or head a column of ids."""
    headed = islice((column for column, cell in enumerate(rows[at]) if is_heading(cell)), 8)
    alone = _filled(rows[at]) == 1 and _width(rows) == 1
    return [column for column in headed if alone or _holds_sentences(rows[at + 1 :], column)]


def _first_row_of_facts(rows: Sequence[Row], column: int) -> int:
    """Past a header of another name, which may have two rows, and any title above it."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if _names_columns(rows[at:], column):
            if at and _filled(row) == 1:
                raise WorkbenchError(f"{row[column][:30]!r} could be a fact, or a header below a title. {_ADVICE}.")
            below = rows[at + 1 :]
            return at + 2 if _names_columns(below, column) and _filled(below[0]) > 1 else at + 1
        if _filled(row) > 1 or _is_prose(row):
            break
    return 0


def _names_columns(rows: Sequence[Row], column: int) -> bool:
    """Whether the first row has one word above the sentences, or names above a column of numbers."""
    if not _column(rows[:1], column) or _is_prose(row := rows[0]):
        return False
    above_numbers = (_LETTER.search(name) and _holds_numbers(rows[1:], at) for at, name in enumerate(row))
    return not _is_sentence(row[column]) or any(above_numbers)


def _is_sentence(cell: str) -> bool:
    return bool((" " in cell and _LETTER.search(cell)) or _UNSPACED_SCRIPT.search(cell))


def _is_prose(row: Row) -> bool:
    return any(cell.count(" ") > 4 or (" " in cell and cell.endswith((".", "!"))) for cell in row)


def _holds_sentences(rows: Sequence[Row], column: int) -> bool:
    cells = _column(rows, column)
    return bool(cells) and 2 * sum(map(_is_sentence, cells)) >= len(cells)


def _holds_numbers(rows: Sequence[Row], column: int) -> bool:
    cells = _column(rows, column)
    return bool(cells) and not any(map(_LETTER.search, cells))


def _column(rows: Iterable[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _width(rows: Sequence[Row]) -> int:
    return max(map(len, rows), default=0)
