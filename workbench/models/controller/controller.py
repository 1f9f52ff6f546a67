"""The controller as the search sees it: a small ensemble behind a few questions."""

from collections.abc import Callable, Collection, Sequence

import torch
from torch import Tensor, nn

from workbench.models.checkpoint import Checkpoint
from workbench.models.controller.facts import MOST_SELECTED, FactScorer, likely_sets
from workbench.models.controller.ranker import FactIndex, Ranker
from workbench.models.controller.reading import Lexicon, Reading, stack
from workbench.models.controller.steps import Group, Moves, StepScorer

SHORTLIST = 50  # HiSCG section 5.4: retrieve 50 facts, then refine them to 25
REFINED = 25
SETS_SCORED = 192

# Scores of some moves in each of several states, a state being the leaves under each open node: [state, move].
MoveScorer = Callable[[Sequence[Sequence[Group]], Moves], Tensor]


class Controller(nn.Module):
    def __init__(self, lexicon: Lexicon, encoder_width: int, fact_scorers: int, step_scorers: int) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.ranker = Ranker()
        self.fact_scorers = nn.ModuleList(FactScorer(encoder_width) for _ in range(fact_scorers))
        self.step_scorers = nn.ModuleList(StepScorer() for _ in range(step_scorers))

    @classmethod
    def load(cls, checkpoint: Checkpoint) -> "Controller":
        lexicon = Lexicon(checkpoint.read_json("lexicon.json"))
        controller = cls(lexicon, **checkpoint.config["sizes"])
        controller.load_state_dict(checkpoint.weights("model.safetensors"))
        return controller.eval()

    @torch.no_grad()
    def shortlist(self, index: FactIndex, hypothesis: str, vector: Tensor) -> dict[int, float]:
        """The rows of the most promising facts, best first, with their scores."""
        rows, features = index.candidates(hypothesis, vector)
        scores, best = self.ranker(features).topk(min(SHORTLIST, len(rows)))
        return dict(zip(rows[best].tolist(), scores.tolist(), strict=True))

    @torch.no_grad()
    def fact_scores(self, reading: Reading) -> Tensor:
        """The probability that each fact is a leaf."""
        batch = stack([reading])
        return _mean([scorer.fact_logits(scorer.reader(batch)) for scorer in self.facts])[0].sigmoid()

    @torch.no_grad()
    def leaf_sets(
        self, reading: Reading, threshold: float, most_leaves: int, required: Collection[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each fact's score, candidate sets [set, fact] and their probabilities.

        Every set has the `required` rows, and otherwise only facts at or above `threshold`.
        """
        batch = stack([reading])
        graphs = [(scorer, scorer.reader(batch)) for scorer in self.facts]
        logits = _mean([scorer.fact_logits(graph) for scorer, graph in graphs])
        scores = logits[0].sigmoid()
        forced = torch.tensor([row in required for row in range(len(scores))])
        # A tree needs a leaf, so the best fact stays whatever it scores.
        kept = ((scores >= threshold) | (torch.arange(len(scores)) == scores.argmax())) & ~forced
        room = min(most_leaves - len(required), MOST_SELECTED)
        sets = forced.float()[None, None]
        if kept.any() and room > 0:
            sizes = range(min(max(2 - len(required), 0), int(kept.sum())), room + 1)
            sets = sets + likely_sets(logits[:, kept], SETS_SCORED, sizes) @ torch.eye(len(scores))[kept]
        return scores, sets[0], _mean([scorer.set_logits(graph, sets) for scorer, graph in graphs])[0].softmax(0)

    @torch.no_grad()
    def move_scorer(self, leaves: Reading) -> MoveScorer:
        batch = stack([leaves])
        graphs = [(scorer, scorer.reader(batch)) for scorer in self.steps]

        @torch.no_grad()
        def score(states: Sequence[Sequence[Group]], moves: Moves) -> Tensor:
            nodes = node_masks(states, len(leaves.vectors) - 1)
            return _mean([scorer(graph, nodes, moves)[0] for scorer, graph in graphs])

        return score

    @property
    def facts(self) -> list[FactScorer]:
        return [scorer for scorer in self.fact_scorers if isinstance(scorer, FactScorer)]

    @property
    def steps(self) -> list[StepScorer]:
        return [scorer for scorer in self.step_scorers if isinstance(scorer, StepScorer)]


def node_masks(states: Sequence[Sequence[Group]], leaves: int) -> Tensor:
    return torch.tensor([[[float(leaf in node) for leaf in range(leaves)] for node in nodes] for nodes in states])


def _mean(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors).mean(0)
