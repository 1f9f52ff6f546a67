"""The controller as the search sees it: a small ensemble behind a few questions."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import torch
from torch import Tensor, nn

from workbench.models.checkpoint import Checkpoint
from workbench.models.controller.ensemble import repeated, side_by_side
from workbench.models.controller.facts import MOST_SELECTED, FactScorer, likely_sets
from workbench.models.controller.graph import Graph
from workbench.models.controller.ranker import FactIndex, Ranker
from workbench.models.controller.reading import Lexicon, Reading, stack
from workbench.models.controller.steps import Group, Moves, StepScorer
from workbench.models.threads import small_tensors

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

    @small_tensors()
    @torch.no_grad()
    def shortlist(self, index: FactIndex, hypothesis: str, vector: Tensor) -> dict[int, float]:
        """The rows of the most promising facts, best first, with their scores."""
        rows, features = index.candidates(hypothesis, vector)
        scores, best = self.ranker(features).topk(min(SHORTLIST, len(rows)))
        return dict(zip(rows[best].tolist(), scores.tolist(), strict=True))

    @small_tensors()
    @torch.no_grad()
    def fact_scores(self, reading: Reading) -> Tensor:
        """The probability that each fact is a leaf."""
        return self._all_facts.fact_logits(self._read_facts(reading)).mean(0).sigmoid()

    @small_tensors()
    @torch.no_grad()
    def leaf_sets(
        self, reading: Reading, threshold: float, most_leaves: int, required: Collection[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each fact's score, candidate sets [set, fact] and their probabilities.

        Every set has the `required` rows, and otherwise only facts at or above `threshold`.
        """
        graph = self._read_facts(reading)
        logits = self._all_facts.fact_logits(graph).mean(0, keepdim=True)
        scores = logits[0].sigmoid()
        forced = torch.tensor([row in required for row in range(len(scores))])
        # A tree needs a leaf, so the best fact stays whatever it scores.
        kept = ((scores >= threshold) | (torch.arange(len(scores)) == scores.argmax())) & ~forced
        room = min(most_leaves - len(required), MOST_SELECTED)
        sets = forced.float()[None, None]
        if kept.any() and room > 0:
            sizes = range(min(max(2 - len(required), 0), int(kept.sum())), room + 1)
            sets = sets + likely_sets(logits[:, kept], SETS_SCORED, sizes) @ torch.eye(len(scores))[kept]
        set_logits = self._all_facts.set_logits(graph, repeated(sets, len(self.fact_scorers)))
        return scores, sets[0], set_logits.mean(0).softmax(0)

    @small_tensors()
    @torch.no_grad()
    def move_scorer(self, leaves: Reading) -> MoveScorer:
        members = len(self.step_scorers)
        graph = self._all_steps.reader(repeated(stack([leaves]), members))

        @small_tensors()
        @torch.no_grad()
        def score(states: Sequence[Sequence[Group]], moves: Moves) -> Tensor:
            nodes = node_masks(states, len(leaves.vectors) - 1).repeat(members, 1, 1)
            scores, _ = self._all_steps(repeated(graph, len(states)), nodes, moves)
            return scores.unflatten(0, (members, -1)).mean(0)

        return score

    @property
    def facts(self) -> list[FactScorer]:
        return [scorer for scorer in self.fact_scorers if isinstance(scorer, FactScorer)]

    @property
    def steps(self) -> list[StepScorer]:
        return [scorer for scorer in self.step_scorers if isinstance(scorer, StepScorer)]

    @cached_property
    def _all_facts(self) -> FactScorer:
        return side_by_side(self.facts)

    @cached_property
    def _all_steps(self) -> StepScorer:
        return side_by_side(self.steps)

    def _read_facts(self, reading: Reading) -> Graph:
        return self._all_facts.reader(repeated(stack([reading]), len(self.fact_scorers)))


def node_masks(states: Sequence[Sequence[Group]], leaves: int) -> Tensor:
    return torch.tensor([[[float(leaf in node) for leaf in range(leaves)] for node in nodes] for nodes in states])
