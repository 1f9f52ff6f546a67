"""From many sentences to the leaves of one tree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from workbench.models.controller.controller import REFINED, SHORTLIST
from workbench.models.controller.panel import Panel
from workbench.models.controller.ranker import FactIndex
from workbench.models.controller.reading import Reading, read
from workbench.proofs.words import canonical
from workbench.reasoning import models
from workbench.reasoning.settings import Settings


@dataclass(frozen=True)
class Leaves:
    """A set of nodes that might be joined into a proof of the goal."""

    nodes: tuple[str, ...]
    probability: float
    panel: Panel


class Selector:
    """The controllers that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._encoder = models.encoder(settings.hierarchical)
        self._controller = models.controller(settings.hierarchical)
        self._consulted = (True, False) if settings.hierarchical and settings.ensemble else (settings.hierarchical,)

    def retrieve(self, goal: str, index: FactIndex) -> dict[str, float]:
        """HiSCG section 5.4: the ranker's best 50 facts, refined by the controller to 25, best first, with scores."""
        shortlist = self._controller.shortlist(index, goal, self._encoder.embed([goal])[0])
        facts, scores = [index.facts[row] for row in shortlist], list(shortlist.values())
        logits, _ = self._controller.judge_facts(_read(self._settings.hierarchical, [goal, *facts], scores))
        order = logits.argsort(descending=True, stable=True)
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
            found = self.retrieve(goal, FactIndex(texts, self._encoder.embed(texts), self._controller.lexicon))
            nodes = [node for node in nodes if options[node] in found or node in required]
            retrieval = {node: found[options[node]] for node in nodes if options[node] in found}
        # Among retrieved facts, what the user brought counts as retrieved first.
        ranks = [retrieval.get(node, max(retrieval.values())) for node in nodes] if retrieval else None
        sentences = [goal, *(options[node] for node in nodes)]
        panel = Panel([(models.controller(each), _read(each, sentences, ranks)) for each in self._consulted])
        if len(required) == len(nodes):
            return [Leaves(tuple(nodes), 1.0, panel)], {}

        settings = self._settings
        scores, sets, probabilities = panel.leaf_sets(
            settings.corpus_fact_threshold if retrieval else settings.fact_threshold,
            2**settings.max_depth,
            {row for row, node in enumerate(nodes) if node in required},
        )
        choices = []
        for best in probabilities.argsort(descending=True, stable=True)[:count].tolist():
            rows = sets[best].nonzero()[:, 0].tolist()
            choices.append(Leaves(tuple(nodes[row] for row in rows), float(probabilities[best]), panel.among(rows)))
        return choices, dict(zip(nodes, scores.tolist(), strict=True))


def _read(hierarchical: bool, sentences: Sequence[str], ranks: Sequence[float] | None) -> Reading:
    return read(models.encoder(hierarchical).encode(sentences), models.controller(hierarchical).lexicon, ranks)
