"""From the items of a list, as people type them, to facts."""

import re
import unicodedata
from collections.abc import Iterable

from workbench.data.limits import MAX_ROWS, check_count, check_sentence

_HEADING = re.compile(r"(?:(?:fact|sentence|text|premise)s?[\s_-]*){1,2}[:：]?", re.IGNORECASE)
_LABEL = re.compile(r"(?:^|\s)sent\d+ ?:", re.IGNORECASE)
_BULLET = r"[-*+–—·](?:\s+\[[ x]\])?(?:\s+|$)|[•◦▪▫‣⁃●○■□➢✓\uf0a7\uf0b7]\s*"
_NUMBER = r"(?:\(?\d{1,3}\)|\d{1,3}\.|\[\d{1,3}\]|\(?[a-z]\))(?:\s+|$)"
_MARK = re.compile(rf"^(?:{_BULLET}|{_NUMBER})")
# `1914: war began` is a fact, so these forms are numbering only where they count up from 1.
_COUNTER = re.compile(r"(\d{1,6})(?:[.)]\s+|[.)](?=[^\W\d])|:\s+|\t|\s[-–]\s(?!\d))")
_RULE = re.compile(r"[-=_*]{3,}")
_INVISIBLE = re.compile("[\N{BYTE ORDER MARK}\N{ZERO WIDTH SPACE}]")
_TOO_LONG_TO_TIDY = 2**20  # characters: tidying a whole file on one line would take seconds


def is_heading(text: str) -> bool:
    """Whether `text` is fact, sentence, text or premise, in any case, as a column or a list is headed."""
    return bool(_HEADING.fullmatch(text.strip()))


def clean_facts(items: Iterable[str]) -> list[str]:
    """The distinct items, without blanks, headings, bullets, numbering or `sent1:` labels."""
    lines = [line for item in items if (line := _INVISIBLE.sub("", item).strip())]
    facts: list[str] = []
    for line in _without_counting(lines):
        # One line may hold a whole `sent1: ... sent2: ...` context.
        facts += _LABEL.split(line, MAX_ROWS + 2)[1:] if _LABEL.match(line) else [line]
        check_count(len(facts), MAX_ROWS, "rows")
    if len(longest := max(facts, key=len, default="")) > _TOO_LONG_TO_TIDY:
        check_sentence(longest, "A fact")
    tidy = (unicodedata.normalize("NFC", " ".join(fact.split())) for fact in facts)
    return [fact for fact in dict.fromkeys(tidy) if fact and not is_heading(fact) and not _RULE.fullmatch(fact)]


def _without_counting(lines: list[str]) -> list[str]:
    counted: dict[int, str] = {}
    for at, line in enumerate(lines):
        if (counter := _COUNTER.match(line)) and int(counter[1]) == len(counted) + 1:
            counted[at] = line[counter.end() :]
    if len(counted) < 2:
        counted.clear()
    return [counted.get(at) or _MARK.sub("", line) for at, line in enumerate(lines)]
