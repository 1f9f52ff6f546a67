"""The controller as the search sees it: a small ensemble behind a few questions."""

from collections.abc import Callable, Sequence
from functools import cached_property

import torch
from torch import Tensor, nn

from workbench.models.checkpoint import Checkpoint
from workbench.models.controller.ensemble import repeated, side_by_side
from workbench.models.controller.facts import FactScorer
from workbench.models.controller.ranker import FactIndex, Ranker
from workbench.models.controller.reading import Lexicon, Reading, stack
from workbench.models.controller.steps import Group, Moves, StepScorer
from workbench.models.threads import small_tensors

SHORTLIST = 50  # HiSCG section 5.4: retrieve 50 facts, then refine them to 25
REFINED = 25

# Scores of some moves in each of several states, a state being the leaves under each open node: [state, move].
MoveScorer = Callable[[Sequence[Sequence[Group]], Moves], Tensor]
SetScorer = Callable[[Tensor], Tensor]  # [set, fact] -> [set]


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
    def judge_facts(self, reading: Reading) -> tuple[Tensor, SetScorer]:
        """The log-odds that each fact is a leaf, and a way to score sets of them as a whole."""
        members = len(self.fact_scorers)
        graph = self._all_facts.reader(repeated(stack([reading]), members))

        def score(sets: Tensor) -> Tensor:
            return self._all_facts.set_logits(graph, repeated(sets[None], members)).mean(0)

        return self._all_facts.fact_logits(graph).mean(0), score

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


def node_masks(states: Sequence[Sequence[Group]], leaves: int) -> Tensor:
    return torch.tensor([[[float(leaf in node) for leaf in range(leaves)] for node in nodes] for nodes in states])
