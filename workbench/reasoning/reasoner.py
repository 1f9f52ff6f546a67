"""The reasoner: choose the leaves, search for a shape, write the conclusions, verify the steps."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from workbench.cases import prompts
from workbench.data.limits import MAX_QUESTION_CHARACTERS, check_fact_ids, check_facts, check_sentence
from workbench.proofs.step import number_facts
from workbench.reasoning import automatic, models
from workbench.reasoning.conclusions import Request, write
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.settings import settings_for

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
        return automatic.grown(self.stream(hypothesis, facts, use_all))

    def stream(self, hypothesis: str, facts: Facts, use_all: bool = False) -> Iterator[Explanation]:
        """`prove`, yielding the tree as it grows. Only the last explanation is finished."""
        yield from automatic.explain(
            self.start(hypothesis, facts, use_all), facts if isinstance(facts, Corpus) else None
        )

    def start(self, hypothesis: str, facts: Facts, use_all: bool = False) -> Explanation:
        """The problem with no steps yet, for building a tree by hand."""
        check_sentence(hypothesis, "The hypothesis")
        return Explanation(hypothesis, {} if isinstance(facts, Corpus) else _by_id(facts), self.settings, use_all)

    def statement(self, question: str, answer: str) -> str:
        """A question and its answer as one sentence, to serve as a hypothesis."""
        check_sentence(question, "The question", MAX_QUESTION_CHARACTERS)
        check_sentence(answer, "The answer")
        sources = (question, answer)
        request = Request(
            sources, lambda texts: prompts.statement_prompt(*texts), elsewhere=sources, invention_cost=0.5
        )
        return write([request], models.generator(), STATEMENT_CANDIDATES)[0].text


def _by_id(facts: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(facts, Mapping):
        return dict(zip(check_fact_ids(facts), check_facts(facts.values()), strict=True))
    return number_facts(check_facts(facts))
