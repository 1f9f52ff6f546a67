"""What the reasoner accepts. Input past a limit is refused, never cut."""

import os
import re
from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.proofs.words import WORD


def is_public() -> bool:
    """Whether strangers share this process. Hugging Face sets SPACE_ID in every Space."""
    return bool(os.environ.get("SPACE_ID"))


MAX_SENTENCE_CHARACTERS = 500
MAX_QUESTION_CHARACTERS = 1000
MAX_PROOF_CHARACTERS = 25_000
MAX_PROOF_STEPS = 100
MAX_FACTS = 500
MAX_LEAVES = 40
# Every other visitor waits while a corpus is indexed.
MAX_CORPUS_FACTS = 20_000 if is_public() else 200_000
MAX_FILE_BYTES = 64 * 2**20
MAX_UPLOAD_BYTES = 16 * 2**20 if is_public() else MAX_FILE_BYTES
MAX_REQUEST_BYTES = 16 * 2**20  # what the page or a program sends, uploads aside
MAX_UNPACKED_BYTES = 128 * 2**20  # an .xlsx file is a zip archive
MAX_LINES = 1_000_000
MAX_ROWS = 210_000  # lines that are not blank: the largest corpus, and room for headers and repeats
MAX_COLUMNS = 1000
MAX_CELLS = 3_000_000
MAX_NESTING = 32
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


def check_proof(proof: object, name: str) -> str:
    """An empty proof is allowed, and scores nothing."""
    if proof == "":
        return ""
    proof = check_sentence(proof, name, MAX_PROOF_CHARACTERS)
    check_count(proof.count(" -> "), MAX_PROOF_STEPS, "steps in a proof")
    return proof


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise WorkbenchError(f"There are more than {limit:,} {things}, which is the limit.")


def check_leaf_count(count: int) -> None:
    if count > MAX_LEAVES:
        raise WorkbenchError(f"One tree can use at most {MAX_LEAVES} facts, not {count}. Let the reasoner choose.")
