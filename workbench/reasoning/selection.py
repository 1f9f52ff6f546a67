"""From many facts to the leaves of one tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.models.controller.controller import REFINED, Controller
from workbench.models.controller.ranker import FactIndex
from workbench.models.controller.reading import Reading, read
from workbench.models.encoder import Encoder
from workbench.reasoning.settings import Settings


@dataclass(frozen=True)
class Candidates:
    """The facts that the controller reads closely."""

    facts: Sequence[str]
    reading: Reading

    def only(self, rows: Sequence[int]) -> "Candidates":
        return Candidates([self.facts[row] for row in rows], self.reading.select([0, *(row + 1 for row in rows)]))


def read_all(hypothesis: str, facts: Sequence[str], encoder: Encoder, controller: Controller) -> Candidates:
    return Candidates(facts, read(encoder.encode([hypothesis, *facts]), controller.lexicon))


def retrieve(hypothesis: str, index: FactIndex, encoder: Encoder, controller: Controller) -> Candidates:
    """HiSCG section 5.4: the ranker's best 50 facts, refined by the controller to 25, best first."""
    shortlist = controller.shortlist(index, hypothesis, encoder.embed([hypothesis])[0])
    facts = [index.facts[row] for row in shortlist]
    reading = read(encoder.encode([hypothesis, *facts]), controller.lexicon, list(shortlist.values()))
    best = controller.fact_scores(reading).argsort(descending=True, stable=True)[:REFINED]
    return Candidates(facts, reading).only(best.tolist())


def choose_leaves(candidates: Candidates, controller: Controller, settings: Settings) -> tuple[list[int], list[float]]:
    """The rows of the best set of leaves, and every candidate's own score."""
    threshold = settings.corpus_fact_threshold if candidates.reading.retrieval.any() else settings.fact_threshold
    scores, sets, probabilities = controller.leaf_sets(candidates.reading, threshold, 2**settings.max_depth)
    return sets[probabilities.argmax()].nonzero()[:, 0].tolist(), scores.tolist()
