"""From many sentences to the leaves of one tree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from workbench.models.controller.controller import REFINED, SHORTLIST
from workbench.models.controller.ranker import FactIndex
from workbench.models.controller.reading import Reading, read
from workbench.models.encoder import Encoded
from workbench.proofs.words import canonical
from workbench.reasoning import models
from workbench.reasoning.settings import Settings


@dataclass(frozen=True)
class Leaves:
    """A set of nodes that might be joined into a proof of the goal."""

    nodes: tuple[str, ...]
    probability: float
    reading: Reading


class Selector:
    """Serves one search, and encodes each of its sentences once."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._encoder = models.encoder(settings.hierarchical)
        self.controller = models.controller(settings.hierarchical)
        self._encoded: dict[str, Encoded] = {}

    def retrieve(self, goal: str, index: FactIndex) -> dict[str, float]:
        """HiSCG section 5.4: the ranker's best 50 facts, refined by the controller to 25, best first, with scores."""
        shortlist = self.controller.shortlist(index, goal, self._encode([goal])[0].vector)
        facts, scores = [index.facts[row] for row in shortlist], list(shortlist.values())
        order = self.controller.fact_scores(self._read(goal, facts, scores)).argsort(descending=True, stable=True)
        return {facts[row]: scores[row] for row in order[:REFINED].tolist()}

    def choose(
        self,
        goal: str,
        options: Mapping[str, str],
        required: Collection[str],
        retrieval: Mapping[str, float],
        count: int,
    ) -> tuple[list[Leaves], dict[str, float]]:
        """The `count` likeliest sets of leaves among `options`, and the score of each option that was read closely."""
        # Sorting by text makes every later step independent of the order given.
        ordered = sorted(options, key=lambda node: (canonical(options[node]), options[node], node not in required))
        first_with = {options[node]: node for node in reversed(ordered)}
        nodes = [node for node in ordered if node in required or first_with[options[node]] == node]
        if len(nodes) > SHORTLIST:
            texts = [options[node] for node in nodes]
            found = self.retrieve(goal, FactIndex(texts, self._encoder.embed(texts), self.controller.lexicon))
            nodes = [node for node in nodes if options[node] in found or node in required]
            retrieval = {node: found[options[node]] for node in nodes if options[node] in found}
        # Among retrieved facts, what the user brought counts as retrieved first.
        ranks = [retrieval.get(node, max(retrieval.values())) for node in nodes] if retrieval else None
        reading = self._read(goal, [options[node] for node in nodes], ranks)
        if len(required) == len(nodes):
            return [Leaves(tuple(nodes), 1.0, reading)], {}

        settings = self._settings
        scores, sets, probabilities = self.controller.leaf_sets(
            reading,
            settings.corpus_fact_threshold if retrieval else settings.fact_threshold,
            2**settings.max_depth,
            {row for row, node in enumerate(nodes) if node in required},
        )
        choices = []
        for best in probabilities.argsort(descending=True, stable=True)[:count].tolist():
            rows = sets[best].nonzero()[:, 0].tolist()
            among = reading.select([0, *(row + 1 for row in rows)])
            choices.append(Leaves(tuple(nodes[row] for row in rows), float(probabilities[best]), among))
        return choices, dict(zip(nodes, scores.tolist(), strict=True))

    def _read(self, goal: str, texts: Sequence[str], ranks: Sequence[float] | None) -> Reading:
        return read(self._encode([goal, *texts]), self.controller.lexicon, ranks)

    def _encode(self, texts: Sequence[str]) -> list[Encoded]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._encoded]:
            self._encoded.update(zip(new, self._encoder.encode(new), strict=True))
        return [self._encoded[text] for text in texts]
