"""Which nodes should be combined? A step is scored from the leaves under its premises, before any text is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from workbench.models.controller.graph import NODE, PAIR, WORD, Graph, GraphReader, mlp

MAX_PREMISES = 3
MOST_NODES_FOR_WIDE_STEPS = 10  # the triples of more nodes than this are too many to score
_WORD_VALUES = 12
_GROUP = 48

Group = frozenset[int]
Move = frozenset[Group]  # a step: each premise is a group of the open nodes


@dataclass(frozen=True, eq=False)
class Moves:
    """Candidate steps over some number of open nodes, as index tensors."""

    moves: tuple[Move, ...]
    groups: Tensor  # [group, node]; group 0 is empty
    premises: Tensor  # [move, MAX_PREMISES], indexes of groups, padded with 0
    conclusions: Tensor  # [move], indexes of groups

    @classmethod
    def of(cls, moves: Sequence[Move], nodes: int) -> "Moves":
        index: dict[Group, int] = {frozenset(): 0}
        premises = [[index.setdefault(group, len(index)) for group in sorted(move, key=min)] for move in moves]
        conclusions = [index.setdefault(frozenset().union(*move), len(index)) for move in moves]
        return cls(
            tuple(moves),
            torch.tensor([[float(node in group) for node in range(nodes)] for group in index]),
            torch.tensor([row + [0] * (MAX_PREMISES - len(row)) for row in premises]),
            torch.tensor(conclusions),
        )

    def rows(self, abductive: bool, max_premises: int) -> Tensor:
        """The indexes of the moves of one direction."""
        sizes = self.groups.sum(1)[self.premises]
        return ((sizes.amax(1) > 1).eq(abductive) & ((sizes > 0).sum(1) <= max_premises)).nonzero()[:, 0]


@cache
def next_moves(nodes: int) -> Moves:
    """Deductions join two or three open nodes. Abductions set one against all the rest, as the goal's last step."""
    widths = range(2, MAX_PREMISES + 1 if nodes <= MOST_NODES_FOR_WIDE_STEPS else 3)
    alone = [frozenset([node]) for node in range(nodes)]
    deductions = [frozenset(premises) for width in widths for premises in combinations(alone, width)]
    abductions = [frozenset([node, frozenset(range(nodes)) - node]) for node in alone if nodes > 2]
    return Moves.of(deductions + abductions, nodes)


def is_abductive(move: Move) -> bool:
    return any(len(group) > 1 for group in move)


class StepScorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reader = GraphReader(None)  # with word vectors it memorises the few training trees
        self.word_value = nn.Linear(WORD, 2 * _WORD_VALUES)
        self.direction = nn.Linear(NODE, 16)
        self.group = mlp(2 * NODE + 2 * PAIR + 2 * _WORD_VALUES + 6, NODE, 3 * _GROUP)
        self.link = nn.Linear(PAIR + 3 * _WORD_VALUES + 1, _GROUP)
        self.step = nn.Sequential(nn.SiLU(), nn.Dropout(0.1), mlp(3 * _GROUP, NODE, 1))

    def forward(self, graph: Graph, nodes: Tensor, moves: Moves) -> tuple[Tensor, Tensor]:
        """HiSCG equation 8 before its softmax, and equation 7's distance from each step to the hypothesis.

        `nodes` holds the leaves under each open node: [b, node, leaf] -> [b, move] twice.
        """
        inside = pad(moves.groups @ nodes, (1, 0))  # [b, group, n]
        leaves = pad(graph.reading.owner.any(1)[:, None, 1:].float(), (1, 0))
        outside = leaves - inside
        size = inside.sum(-1, keepdim=True)
        goal = 1 - pad(torch.ones_like(leaves[..., 1:]), (1, 0))

        # A conclusion keeps the words that the hypothesis or another leaf still needs, and drops the rest.
        has = graph.matched_in(inside, count_own=True)  # [b, group, t]
        for_goal = graph.matched_in(goal, count_own=True)
        for_others = graph.matched_in(outside, count_own=True) * (1 - for_goal)
        copies = 1 + graph.reading.match[..., 0].sum(-1, keepdim=True)
        kept_values, link_values = (self.word_value(graph.words) / copies).chunk(2, -1)
        directions = self.direction(graph.nodes)
        distance = (normalize(inside @ directions, dim=-1) - normalize(directions[:, :1], dim=-1)).norm(dim=-1)
        within = graph.mean_pair(inside, inside)
        features = [
            inside @ graph.nodes / size.clamp(min=1),
            (graph.nodes[:, None] - 9 * (1 - inside[..., None])).amax(2),
            within,
            graph.mean_pair(inside, outside),
            (has * for_goal) @ kept_values / 2,
            (has * for_others) @ kept_values,
            size.log1p(),
            size / leaves.sum(-1, keepdim=True),
            size == 1,
            size == 2,
            outside.sum(-1, keepdim=True) == 0,
            distance[..., None],
        ]
        as_premise, as_partner, as_conclusion = self.group(torch.cat(features, -1)).chunk(3, -1)

        used = (moves.premises > 0).float()  # [move, MAX_PREMISES]
        first, second, third = (has[:, column] for column in moves.premises.T)
        shared = first * second + (first + second - 2 * first * second) * third  # words in two or more premises
        still_needed = for_others[:, moves.conclusions]
        pair_counts = size * (size - 1)
        pair_sums = within * pair_counts
        across = [total[:, moves.conclusions] - total[:, moves.premises].sum(2) for total in (pair_sums, pair_counts)]
        links = [
            across[0] / across[1].clamp(min=1),
            (shared * for_goal) @ link_values,
            (shared * still_needed) @ link_values,
            (shared * (1 - for_goal - still_needed)) @ link_values * 2,  # resolved by this step
            used[:, -1:].expand(len(nodes), -1, -1),
        ]
        premises = (as_premise[:, moves.premises] * used[..., None]).sum(2)
        partners = (as_partner[:, moves.premises] - 9 * (1 - used[..., None])).amax(2)
        link = self.link(torch.cat(links, -1))
        hidden = torch.cat([premises + link, partners, as_conclusion[:, moves.conclusions] + link], -1)
        return 2 * self.step(hidden)[..., 0], distance[:, moves.conclusions]
