"""A solved step that can be shown to the generator as an example."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from workbench.proofs.words import words

OWN_CASES = "your own cases"


@dataclass(frozen=True)
class Case:
    premises: tuple[str, ...]
    conclusion: str
    source: str  # the collection that it comes from
    pattern: str = ""  # empty until the ProtoNet labels it
    hypotheses: frozenset[str] = frozenset()  # in canonical form, of the trees that have this step

    @property
    def sentences(self) -> tuple[str, ...]:
        return (*self.premises, self.conclusion)


@dataclass(frozen=True)
class RetrievedCase:
    case: Case
    similarity: float
    entropy: float


def word_probabilities(cases: Iterable[Case]) -> dict[str, float]:
    counts = Counter(word for case in cases for sentence in case.sentences for word in words(sentence))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def sentence_entropy(sentence: str, probability: Mapping[str, float]) -> float:
    """CBD equation 6. A word that the case base lacks has probability 0, and adds nothing."""
    return -sum(probability[word] * math.log2(probability[word]) for word in words(sentence) if word in probability)


def case_entropy(case: Case, probability: Mapping[str, float]) -> float:
    """CBD equation 7."""
    return sum(sentence_entropy(sentence, probability) for sentence in case.sentences)


def curriculum(
    retrieved: Sequence[RetrievedCase],
    keep: int,
    pinned: Sequence[Case] = (),
    worth: Callable[[RetrievedCase], float] = attrgetter("entropy"),
) -> list[RetrievedCase]:
    """CBD section 3.2: the `keep` cases of highest entropy, or other worth, from the lowest to the highest.

    Pinned cases are kept whatever their number, and then the user's own, before any others.
    """

    def claim(found: RetrievedCase) -> tuple[bool, float, float]:
        return found.case in pinned, found.similarity + 2 if found.case.source == OWN_CASES else 0, worth(found)

    kept = sorted(retrieved, key=claim, reverse=True)[: max(keep, len(pinned))]
    return sorted(kept, key=lambda found: -worth(found))[::-1]
