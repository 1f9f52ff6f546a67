"""Keep the user's capitals, names, numbers and symbols on their way through the generator."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from workbench.proofs.words import WORD

# A run without spaces, less any closing punctuation.
_CHUNK = re.compile(r"\S*[^\s.,!?]")
_SENTENCE_END = re.compile(r"[.?!]\s")
_STAND_IN = re.compile(r"\bX\d+\b", re.IGNORECASE)


def stand_in(number: int) -> str:
    return f"X{number}"


class StandIns:
    """Swaps what the tokenizer can't spell (`Zoë`, `<b>`, `CO₂`, other scripts) for X1, X2, ... and back."""

    def __init__(self, sentences: Sequence[str], can_spell: Callable[[str], bool]) -> None:
        text = " ".join(sentences)
        taken = {name.upper() for name in _STAND_IN.findall(text)}
        free = (stand_in(number) for number in count(1) if stand_in(number) not in taken)
        self._names = {chunk: next(free) for chunk in dict.fromkeys(_CHUNK.findall(text)) if not can_spell(chunk)}

    def hide(self, sentence: str) -> str:
        return _CHUNK.sub(lambda match: self._names.get(match[0], match[0]), sentence)

    def reveal(self, sentence: str) -> str:
        chunks = {name: chunk for chunk, name in self._names.items()}
        return _STAND_IN.sub(lambda match: chunks.get(match[0].upper(), match[0]), sentence)


def match_spelling(text: str, premises: Sequence[str], context: Iterable[str] = ()) -> str:
    """`text` with the capitals and the full stop that the premises use. `context` tells names from other words."""
    spellings = _spellings(context) | _spellings(premises)

    def respell(match: re.Match[str]) -> str:
        known = spellings.get(match[0].lower(), [match[0]])
        return match[0] if match[0] in known else known[0]

    text = WORD.sub(respell, text).rstrip(". ")
    opening = WORD.match(text)
    if opening and opening[0].islower() and any(premise[:1].isupper() for premise in premises):
        text = text[0].upper() + text[1:]
    elif all(premise == premise.lower() for premise in premises):
        text = text.lower()
    return f"{text}." if any(premise.rstrip().endswith((".", "?", "!")) for premise in premises) else text


def _spellings(sentences: Iterable[str]) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for sentence in (part for text in sentences for part in _SENTENCE_END.split(text)):
        for position, word in enumerate(WORD.findall(sentence)):
            # A capital that opens a sentence says nothing about the word.
            if position or not word.istitle():
                spellings[word.lower()].append(word)
    return spellings
