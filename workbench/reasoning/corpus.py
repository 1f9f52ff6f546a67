"""A body of facts too large to read whole, from which each query retrieves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from workbench.data import bank
from workbench.data.limits import MAX_CORPUS_FACTS, check_facts
from workbench.models.cache import cached_vectors
from workbench.models.controller.ranker import FactIndex, Precedents
from workbench.models.controller.reading import Lexicon
from workbench.models.encoder import Encoder
from workbench.proofs.words import canonical


@dataclass(frozen=True)
class Corpus:
    facts: tuple[str, ...]  # distinct, in an order that does not depend on the order given
    precedents: tuple[tuple[str, tuple[str, ...]], ...] = ()  # training hypotheses, each with its leaves

    @classmethod
    def of(cls, facts: Iterable[str]) -> "Corpus":
        return cls(tuple(sorted(set(check_facts(facts, MAX_CORPUS_FACTS)))))

    @staticmethod
    @cache
    def worldtree() -> "Corpus":
        problems = bank.load_split("train", 1)
        precedents = tuple((problem.hypothesis, tuple(problem.facts.values())) for problem in problems)
        return Corpus(_one_spelling_each(bank.load_worldtree(), precedents), precedents)

    def index(self, encoder: Encoder, lexicon: Lexicon) -> FactIndex:
        vectors = cached_vectors(self.facts, encoder.embed, encoder.fingerprint, "Indexing facts")
        if not self.precedents:
            return FactIndex(self.facts, vectors, lexicon)
        hypotheses, leaves = zip(*self.precedents, strict=True)
        known = cached_vectors(hypotheses, encoder.embed, encoder.fingerprint, "Indexing training hypotheses")
        return FactIndex(self.facts, vectors, lexicon, Precedents(hypotheses, known, leaves))


def _one_spelling_each(facts: Iterable[str], precedents: Sequence[tuple[str, Sequence[str]]]) -> tuple[str, ...]:
    """WorldTree lists many facts twice, punctuated differently. The spelling that training trees use is kept."""
    used = {leaf for _, leaves in precedents for leaf in leaves}
    spelling = {canonical(fact): fact for fact in sorted(facts, key=lambda fact: (fact in used, -len(fact), fact))}
    return tuple(sorted(spelling.values()))
