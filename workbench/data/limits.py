"""What the reasoner accepts. Input past a limit is refused, never cut."""

import re
from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.proofs.words import WORD

MAX_SENTENCE_CHARACTERS = 500
MAX_QUESTION_CHARACTERS = 1000
MAX_FACTS = 500
MAX_LEAVES = 40
MAX_CORPUS_FACTS = 200_000
MAX_FILE_BYTES = 64 * 2**20
# XML, and so SVG, can't hold these even when escaped.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")


def check_sentence(text: object, name: str, limit: int = MAX_SENTENCE_CHARACTERS) -> str:
    if not isinstance(text, str):
        raise WorkbenchError(f"{name} must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise WorkbenchError(f"{name} has {len(text):,} characters; the limit is {limit:,}.")
    if not WORD.search(text):
        raise WorkbenchError(f"{name} has no words." if text.strip() else f"{name} is empty.")
    if _UNPRINTABLE.search(text):
        raise WorkbenchError(f"{name} holds a control character or a byte that is not text.")
    return text


def check_facts(facts: Iterable[str], limit: int = MAX_FACTS) -> list[str]:
    if isinstance(facts, str | bytes) or not isinstance(facts, Iterable):
        raise WorkbenchError("Facts must be a list of sentences.")
    facts = list(facts)
    if not facts:
        raise WorkbenchError("There are no facts. Give at least one.")
    if len(facts) > limit:
        advice = " Search them as a corpus instead." if limit == MAX_FACTS else ""
        raise WorkbenchError(f"There are {len(facts):,} facts; the limit is {limit:,}.{advice}")
    return [check_sentence(fact, f"Fact {number}") for number, fact in enumerate(facts, 1)]


def check_fact_ids(ids: Iterable[object]) -> list[str]:
    for name in (names := list(map(str, ids))):
        if not re.fullmatch(r"sent\d+", name):
            raise WorkbenchError(f"A fact's id must look like sent1, not {name!r}.")
    return names


def check_leaf_count(count: int) -> None:
    if count > MAX_LEAVES:
        raise WorkbenchError(f"One tree can use at most {MAX_LEAVES} facts, not {count}. Let the reasoner choose.")
