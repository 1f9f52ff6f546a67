"""One or more controllers, each with its own reading of the same sentences. Their scores are averaged."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from workbench.models.controller.controller import Controller, MoveScorer
from workbench.models.controller.facts import MOST_SELECTED, likely_sets
from workbench.models.controller.reading import Reading
from workbench.models.threads import small_tensors

SETS_SCORED = 192


@dataclass(frozen=True)
class Panel:
    members: Sequence[tuple[Controller, Reading]]

    def among(self, facts: Sequence[int]) -> "Panel":
        rows = [0, *(fact + 1 for fact in facts)]
        return Panel([(controller, reading.select(rows)) for controller, reading in self.members])

    @small_tensors()
    @torch.no_grad()
    def leaf_sets(
        self, threshold: float, most_leaves: int, required: Collection[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each fact's score, candidate sets [set, fact] and their probabilities.

        Every set has the `required` rows, and otherwise only facts at or above `threshold`.
        """
        opinions = [controller.judge_facts(reading) for controller, reading in self.members]
        logits = _mean(fact_logits for fact_logits, _ in opinions)
        scores = logits.sigmoid()
        forced = torch.tensor([row in required for row in range(len(scores))])
        # A tree needs a leaf, so the best fact stays whatever it scores.
        kept = ((scores >= threshold) | (torch.arange(len(scores)) == scores.argmax())) & ~forced
        room = min(most_leaves - len(required), MOST_SELECTED)
        sets = forced.float()[None]
        if kept.any() and room > 0:
            sizes = range(min(max(2 - len(required), 0), int(kept.sum())), room + 1)
            sets = sets + likely_sets(logits[None, kept], SETS_SCORED, sizes)[0] @ torch.eye(len(scores))[kept]
        return scores, sets, _mean(score_sets(sets) for _, score_sets in opinions).softmax(0)

    def move_scorer(self) -> MoveScorer:
        scorers = [controller.move_scorer(reading) for controller, reading in self.members]
        return lambda states, moves: _mean(score(states, moves) for score in scorers)


def _mean(scores: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(scores)).mean(0)
