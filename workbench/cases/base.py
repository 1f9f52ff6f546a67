"""The case base: solved steps, each with a pattern, an embedding and an entropy."""

import random
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import normalize

from workbench.cases.case import Case, RetrievedCase, case_entropy, word_probabilities
from workbench.data import bank, starter
from workbench.models.cache import cached_vectors
from workbench.models.protonet import ProtoNet
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import canonical, content_stems

STARTER_PACK = "starter pack"
ENTAILMENT_BANK = "EntailmentBank train"


def starter_cases() -> list[Case]:
    return [Case(premises, text, STARTER_PACK, pattern) for premises, text, pattern in starter.labelled_steps()]


def bank_cases() -> list[Case]:
    labels = bank.pattern_labels("train")
    cases: dict[tuple[frozenset[str], str], Case] = {}
    for problem in bank.load_split("train", 1):
        for position, (premises, conclusion) in enumerate(problem.worked_steps()):
            key = (_premise_key(premises), canonical(conclusion))
            case = cases.get(key, Case(premises, conclusion, ENTAILMENT_BANK))
            cases[key] = replace(
                case,
                pattern=labels.get((problem.id, position), case.pattern),
                hypotheses=case.hypotheses | {canonical(problem.hypothesis)},
            )
    return list(cases.values())


class StepEmbedder(Hashable, Protocol):
    fingerprint: str

    def embed(self, steps: Sequence[Sequence[str]]) -> Tensor: ...


class CaseBase:
    def __init__(self, cases: Sequence[Case], embedder: StepEmbedder) -> None:
        """A ProtoNet also gives a pattern to the cases that have none."""
        premises = [case.premises for case in cases]
        self.embedder = embedder
        self.embeddings = cached_vectors(premises, embedder.embed, embedder.fingerprint, "Indexing cases")
        if isinstance(embedder, ProtoNet):
            guesses = [PATTERNS[guess] for guess in embedder.probabilities(self.embeddings).argmax(1).tolist()]
            cases = [replace(case, pattern=case.pattern or guess) for case, guess in zip(cases, guesses, strict=True)]
        self.cases = list(cases)
        self.name = " + ".join(dict.fromkeys(case.source for case in cases))
        self._probability = word_probabilities(cases)
        self.entropies = [case_entropy(case, self._probability) for case in cases]
        self._directions = normalize(self.embeddings, dim=-1)
        self._patterns = torch.tensor([PATTERNS.index(case.pattern) for case in self.cases])
        self._answers: dict[str | frozenset[str], list[int]] = defaultdict(list)
        for index, case in enumerate(cases):
            self._answers[_premise_key(case.premises)].append(index)
            for goal in case.hypotheses | {canonical(case.conclusion)}:
                self._answers[goal].append(index)

    def retrieve(
        self,
        embedding: Tensor,
        pattern: str | None,
        count: int,
        *,
        premises: Sequence[str],
        hypothesis: str,
        drawn_by: random.Random | None = None,
    ) -> list[RetrievedCase]:
        """CBD equation 5: the `count` cases of this pattern with the highest cosine similarity, or drawn at random.

        A case that would give the answer away is left out: a step of a tree for this hypothesis, a step that
        concludes it, or a step from these very premises.
        """
        allowed = self._patterns == PATTERNS.index(pattern) if pattern else self._patterns >= 0
        allowed[self._answers.get(canonical(hypothesis), []) + self._answers.get(_premise_key(premises), [])] = False
        similarity = self._directions @ normalize(embedding, dim=-1)
        count = min(count, int(allowed.sum()))
        if drawn_by:
            best = drawn_by.sample(allowed.nonzero()[:, 0].tolist(), count)
        else:
            best = similarity.masked_fill(~allowed, -torch.inf).topk(count).indices.tolist()
        return [RetrievedCase(self.cases[index], similarity[index].item(), self.entropies[index]) for index in best]

    def measure(self, embedding: Tensor, cases: Sequence[Case]) -> list[RetrievedCase]:
        """The similarity and entropy of cases from outside the base, such as a user's own."""
        direction = normalize(embedding, dim=-1)
        return [
            RetrievedCase(
                case, float(_direction(self.embedder, case) @ direction), case_entropy(case, self._probability)
            )
            for case in cases
        ]

    def search(self, query: str, patterns: Collection[str] = PATTERNS) -> list[int]:
        """The rows of the cases of these patterns that have every word of `query`, in any inflection."""
        wanted = content_stems(query)
        return [row for row, case in enumerate(self.cases) if case.pattern in patterns and wanted <= self._stems[row]]

    @cached_property
    def _stems(self) -> list[frozenset[str]]:
        return [content_stems(" ".join(case.sentences)) for case in self.cases]


@lru_cache(maxsize=2048)
def _direction(embedder: StepEmbedder, case: Case) -> Tensor:
    return normalize(embedder.embed([case.premises])[0], dim=-1)


def _premise_key(premises: Sequence[str]) -> frozenset[str]:
    return frozenset(map(canonical, premises))
