"""The reasoner: choose the leaves, search for a shape, write the conclusions, verify the steps."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.cases import prompts
from workbench.data.limits import MAX_QUESTION_CHARACTERS, check_fact_ids, check_facts, check_leaf_count, check_sentence
from workbench.models.controller.controller import SHORTLIST
from workbench.models.controller.ranker import FactIndex
from workbench.proofs.step import number_facts
from workbench.proofs.words import canonical
from workbench.reasoning import models, selection
from workbench.reasoning.conclusions import Request, write
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.search import Plan, search
from workbench.reasoning.selection import Candidates
from workbench.reasoning.settings import settings_for
from workbench.reasoning.trace import Explanation
from workbench.reasoning.writer import TreeWriter

Facts = Iterable[str] | Mapping[str, str] | Corpus
STATEMENT_CANDIDATES = 8


class Reasoner:
    """`method` is "full", "hiscg" or "cbd"; `settings` change fields of its `Settings`. Models load on first use."""

    def __init__(self, method: str = "full", **settings: Any) -> None:
        self.settings = settings_for(method, **settings)

    def prove(self, hypothesis: str, facts: Facts, use_all: bool = False) -> Explanation:
        """Explain `hypothesis` from a list of facts, facts by `sentN` id, or a `Corpus` to retrieve from.

        With `use_all`, every fact given is a leaf of the tree.
        """
        return deque(self.stream(hypothesis, facts, use_all), maxlen=1).pop()

    def stream(self, hypothesis: str, facts: Facts, use_all: bool = False) -> Iterator[Explanation]:
        """`prove`, yielding the tree as it grows. Only the last explanation is finished."""
        check_sentence(hypothesis, "The hypothesis")
        start, leaves = self._choose_leaves(hypothesis, facts, use_all)
        score_moves = models.controller(self.settings.hierarchical).move_scorer(leaves.reading)
        plan = search(Plan.start(len(leaves.facts)), score_moves, self.settings)[0]
        yield start
        for explanation in TreeWriter(start, plan).layers():
            yield explanation
        yield _verified(explanation)

    def statement(self, question: str, answer: str) -> str:
        """A question and its answer as one sentence, to serve as a hypothesis."""
        check_sentence(question, "The question", MAX_QUESTION_CHARACTERS)
        check_sentence(answer, "The answer")
        sources = (question, answer)
        request = Request(
            sources, lambda texts: prompts.statement_prompt(*texts), elsewhere=sources, invention_cost=0.5
        )
        return write([request], models.generator(), STATEMENT_CANDIDATES)[0].text

    def _choose_leaves(self, hypothesis: str, facts: Facts, use_all: bool) -> tuple[Explanation, Candidates]:
        settings = self.settings
        if isinstance(facts, Corpus):
            candidates = self._retrieve(hypothesis, models.fact_index(facts, settings.hierarchical))
            given = number_facts(candidates.facts)
            ids = list(given)
        else:
            given = _by_id(facts)
            ids, candidates = self._read(hypothesis, given, use_all)
        rows = list(range(len(ids)))
        scores: list[float] = []
        if not use_all:
            controller = models.controller(settings.hierarchical)
            rows, scores = selection.choose_leaves(candidates, controller, settings)
        explanation = Explanation(
            hypothesis=hypothesis,
            facts=given,
            fact_scores=dict(zip(ids, scores, strict=False)),
            leaves=tuple(ids[row] for row in rows),
            settings=settings,
            case_base=models.case_base().name if settings.cases_kept else None,
        )
        return explanation, candidates.only(rows)

    def _read(self, hypothesis: str, given: dict[str, str], use_all: bool) -> tuple[list[str], Candidates]:
        # Sorting by text makes every later step independent of the order given.
        ids = sorted(given, key=lambda node: (canonical(given[node]), given[node]))
        if use_all:
            check_leaf_count(len(ids))
        else:
            first_ids = {given[node]: node for node in reversed(ids)}
            ids = [node for node in ids if first_ids[given[node]] == node]
        texts = [given[node] for node in ids]
        encoder, controller = models.encoder(self.settings.hierarchical), models.controller(self.settings.hierarchical)
        if len(ids) <= SHORTLIST:
            return ids, selection.read_all(hypothesis, texts, encoder, controller)
        candidates = self._retrieve(hypothesis, FactIndex(texts, encoder.embed(texts), controller.lexicon))
        return [ids[texts.index(text)] for text in candidates.facts], candidates

    def _retrieve(self, hypothesis: str, index: FactIndex) -> Candidates:
        hierarchical = self.settings.hierarchical
        return selection.retrieve(hypothesis, index, models.encoder(hierarchical), models.controller(hierarchical))


def _by_id(facts: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(facts, Mapping):
        return dict(zip(check_fact_ids(facts), check_facts(facts.values()), strict=True))
    return number_facts(check_facts(facts))


def _verified(explanation: Explanation) -> Explanation:
    sentences = explanation.sentences
    steps = [([sentences[node] for node in step.premises], step.conclusion) for step in explanation.steps]
    validities = zip(explanation.steps, models.verifier().validity(steps), strict=True)
    return replace(explanation, steps=tuple(replace(step, validity=validity) for step, validity in validities))
