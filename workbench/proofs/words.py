"""Sentences as words. Case and punctuation never reach the models that choose facts and steps."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import snowballstemmer

WORD = re.compile(r"\w+")
STOP_WORDS = frozenset(
    {"a", "an", "the", "is", "are", "was", "were", "be", "of", "to", "that", "s", "in", "on", "and", "will", "it"}
)


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def canonical(text: str) -> str:
    """The same string for sentences that differ only in case, spacing or punctuation."""
    return " ".join(words(text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer holds state, so threads can't share one.
    return snowballstemmer.stemmer("english").stemWord(word)


def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word not in STOP_WORDS)


def token_f1(first: str, second: str) -> float:
    ours, theirs = Counter(words(first)), Counter(words(second))
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0


def word_changes(old: str, new: str, key: Callable[[str], str] = str) -> list[tuple[str, str]]:
    """Runs of words that turn `old` into `new`, each marked "same" (by `key`), "removed" or "added"."""
    first, second = old.split(), new.split()
    # difflib's default skips common words from 200 on, which keeps a degenerate conclusion quick.
    matcher = SequenceMatcher(None, list(map(key, first)), list(map(key, second)))
    runs = []
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        runs.append(("same" if tag == "equal" else "removed", first[start:end]))
        runs.append(("added", [] if tag == "equal" else second[new_start:new_end]))
    return [(mark, " ".join(run)) for mark, run in runs if run]


def repeats_a_premise(conclusion: str, premises: Sequence[str]) -> bool:
    return canonical(conclusion) in map(canonical, premises)


def glues_premises(conclusion: str, premises: Sequence[str]) -> bool:
    return set(words(" ".join(premises))) <= set(words(conclusion))
