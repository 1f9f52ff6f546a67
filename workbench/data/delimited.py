"""CSV and TSV as rows, whichever separator they use."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from workbench.data.limits import MAX_CELLS, MAX_COLUMNS, check_count
from workbench.data.lists import is_heading
from workbench.data.tables import SAMPLE_ROWS, header_row
from workbench.errors import WorkbenchError

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_QUOTED = re.compile(r'"[^"]*"')
# A comma or a semicolon in a sentence has a space after it, or groups digits.
_PUNCTUATION = re.compile(r"(?<=\D)[,;] |(?<=\d),(?=\d{3}\b)")


def looks_like_a_table(lines: Sequence[str]) -> bool:
    """Whether plain text is cells copied from a spreadsheet, or starts with a header such as `id,fact`."""
    sample = _sample(lines)
    if len(sample) < 2:
        return False
    names = re.split("[,;]", sample[0].strip())
    if len(names) > 1 and any(map(is_heading, names)) and not any(" " in name for name in names):
        return True
    cells = [line.strip().split("\t") for line in sample]
    return any(len(row) > 1 and any(map(is_heading, row)) for row in cells) or all(len(row) > 1 for row in cells)


def read_rows(lines: Sequence[str]) -> list[list[str]]:
    lines = [line for line in lines if not _EXCEL_HINT.fullmatch(line)]
    separator = _separator(_sample(lines))
    counts = [line.count(separator) for line in lines]
    check_count(sum(counts), MAX_CELLS, "cells")
    check_count(max(counts, default=0), MAX_COLUMNS, "columns")
    rows = _split(lines, separator)
    sample = [row for row in rows[:SAMPLE_ROWS] if any(row)]
    if not sample:
        return rows
    header = header_row(sample)
    if header is None:
        widths = Counter(len(row) for row in sample if len(row) > 1 or separator == _NO_SEPARATOR)
        width = min(widths, key=lambda width: (-widths[width], width), default=1)
    else:
        width = len(sample[header])
    first = rows.index(sample[header or 0])
    for number, row in enumerate(rows[first:], first + 1):
        if any(row[width:]):
            advice = f"Put a sentence that holds {separator!r} in double quotes."
            raise WorkbenchError(f"Row {number} has more cells than the others. {advice}")
    return rows


def _separator(sample: Sequence[str]) -> str:
    """The one that sets a heading apart in a header, or else the one that most lines have."""
    sample = [line[:5000] for line in sample]
    for separator in (*_SEPARATORS, _NO_SEPARATOR):
        rows = [[cell.strip() for cell in row] for row in _reader(sample, separator)]
        header = header_row(rows)
        if header is not None and (separator == _NO_SEPARATOR or len(rows[header]) > 1):
            below = rows[header:]
            if 2 * sum(len(row) >= len(rows[header]) for row in below) > len(below):
                return separator
    bare = [_PUNCTUATION.sub("", _QUOTED.sub("", line)) for line in sample]
    return next((mark for mark in _SEPARATORS if 2 * sum(mark in line for line in bare) > len(bare)), _NO_SEPARATOR)


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend([cell.strip() for cell in row] for row in _reader(lines, separator, strict=True))
    except csv.Error as error:
        # Only commas and semicolons call for quoting, so elsewhere a stray quote is part of the sentence.
        if separator in ",;":
            raise WorkbenchError(
                f"Row {len(rows) + 1} has a stray double quote or an overlong cell. "
                'Put such a cell in double quotes, and write each " inside it as "".'
            ) from error
        return [[cell.strip() for cell in line.split(separator)] for line in lines]
    return rows


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterable[list[str]]:
    ended = (f"{line.rstrip(' ')}\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _sample(lines: Iterable[str]) -> list[str]:
    # Few enough that, cut short, they fit in one of the csv module's cells.
    return list(islice((line for line in lines if line.strip()), 25))
