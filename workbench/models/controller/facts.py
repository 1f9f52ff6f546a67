"""Which facts are the leaves? Scores for each fact, and for sets of facts as a whole."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from workbench.models.controller.graph import NODE, PAIR, WORD, Graph, GraphReader, mlp

MOST_SELECTED = 12  # sets are drawn from this many of the best facts
_WORD_VALUES = 16


class FactScorer(nn.Module):
    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.reader = GraphReader(encoder_width)
        self.fact = mlp(2 * NODE, NODE, 1)
        self.word_value = nn.Linear(WORD, 2 * _WORD_VALUES)
        self.whole = mlp(2 * NODE + PAIR + 4 * _WORD_VALUES + 5, NODE, 1)

    def fact_logits(self, graph: Graph) -> Tensor:
        """HiSCG equation 6, before its sigmoid: [b, fact]."""
        goal, facts = graph.nodes[:, :1], graph.nodes[:, 1:]
        logits = self.fact(torch.cat([goal.expand_as(facts), facts], -1))[..., 0]
        return logits.masked_fill(~graph.reading.owner.any(1)[:, 1:], -1e4)

    def set_logits(self, graph: Graph, sets: Tensor) -> Tensor:
        """Does a set cover the hypothesis, leave no loose ends and say nothing twice? [b, set, fact] -> [b, set]."""
        members = pad(sets, (1, 0))
        size = members.sum(-1, keepdim=True)
        owner = graph.reading.owner
        in_goal, in_set = owner[:, None, :, 0], members @ owner.mT  # [b, set, t]
        by_members = graph.matched_in(members, count_own=False)
        by_goal = graph.matched_in(pad(torch.zeros_like(sets[:, :1]), (1, 0), value=1.0), count_own=False)
        goal_values, fact_values = self.word_value(graph.words).chunk(2, -1)
        word_sums = [
            (in_goal * (1 - by_members)) @ goal_values,  # left unexplained
            (in_set * (1 - by_members) * (1 - by_goal)) @ fact_values / 2,  # loose ends
            (in_set * by_members * (1 - by_goal)) @ fact_values / 2,  # links
            (in_set * by_members * by_goal) @ fact_values / 2,  # covered twice
        ]
        features = [
            graph.nodes[:, :1].expand(-1, sets.shape[1], -1),
            members @ graph.nodes / size.clamp(min=1),
            graph.mean_pair(members, members) * size.sqrt(),
            *word_sums,
            one_hot((size[..., 0].long() - 2).clamp(0, 4), 5),
        ]
        alone = sets @ self.fact_logits(graph)[..., None]
        return (alone + 3 * self.whole(torch.cat(features, -1)))[..., 0]


def likely_sets(fact_logits: Tensor, count: int, sizes: range) -> Tensor:
    """The sets that would be likeliest if facts were chosen one by one: [b, fact] -> [b, set, fact]."""
    best, positions = fact_logits.topk(min(MOST_SELECTED, fact_logits.shape[1]))
    subsets = _subsets(best.shape[1], sizes)
    chosen = subsets[(best @ subsets.T).topk(min(count, len(subsets))).indices]
    return chosen @ one_hot(positions, fact_logits.shape[1]).float()


@cache
def _subsets(items: int, sizes: range) -> Tensor:
    subsets = (torch.arange(2**items)[:, None] >> torch.arange(items) & 1).float()
    return subsets[torch.isin(subsets.sum(1), torch.tensor(sizes))]
