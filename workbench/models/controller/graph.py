"""The controller's shared reader, in place of HiSCG equation 4.

Words, sentences and pairs of sentences pass messages along word matches, so the order of the facts has no effect.
Shapes: b problems, n sentences (0 is the hypothesis), t words.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from workbench.models.controller.reading import EXACT, KNOWN_STEMS, MATCH_KINDS, SIMILAR, WORD_FEATURES, Reading

NODE, PAIR, WORD = 64, 32, 32  # widths
HEADS = 4
LAYERS = 3
_PAIR_FEATURES = 16


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


@dataclass(frozen=True)
class Graph:
    reading: Reading
    nodes: Tensor  # [b, n, NODE]
    pairs: Tensor  # [b, n, n, PAIR]
    words: Tensor  # [b, t, WORD]

    def matched_in(self, groups: Tensor, *, count_own: bool) -> Tensor:
        """How surely each word occurs in each group of sentences: [b, group, n] -> [b, group, t]."""
        match = self.reading.match
        strength = torch.maximum(match[..., EXACT], 0.7 * match[..., SIMILAR] ** 2)
        if count_own:
            strength = strength + self.reading.owner
        return 1 - (groups @ torch.log1p(-0.99 * strength).mT).exp()

    def mean_pair(self, first: Tensor, second: Tensor) -> Tensor:
        """The mean state of the pairs that join two groups: [b, group, n] twice -> [b, group, PAIR]."""
        apart = 1 - torch.eye(self.pairs.shape[1])
        links = (first[..., None] * second[..., None, :] * apart).flatten(2)
        return links @ self.pairs.flatten(1, 2) / links.sum(-1, keepdim=True).clamp(min=1)


def pair_features(reading: Reading) -> Tensor:
    """What each two sentences share, and how much of the hypothesis they cover together: [b, n, n, feature]."""
    vectors, owner, rarity = reading.vectors, reading.owner, reading.word_features[..., :1]
    exact, similar = reading.match[..., EXACT], reading.match[..., SIMILAR]  # [b, t, n]
    weights = (owner * rarity).mT  # [b, n, t]
    total = weights.sum(-1, keepdim=True).clamp(min=0.1)
    beyond_goal = 1 - exact[..., :1] - owner[..., :1]
    exclusive = exact / exact.sum(-1, keepdim=True).clamp(min=1)
    overlaps = [weights @ exact / total, weights @ similar / total, weights @ (exact * beyond_goal) / total]
    overlaps += [weights @ exclusive, weights @ (exact * beyond_goal) / 2]
    missed = (1 - exact) * (weights[:, 0] / total[:, 0]).sqrt()[..., None]
    overlaps.append(missed.mT @ missed)

    cosine = vectors @ vectors.mT
    to_goal = cosine[:, 0]
    # HiSCG's geometry: how near the sum of two sentences comes to the hypothesis.
    sum_to_goal = (to_goal[:, :, None] + to_goal[:, None]) / (2 + 2 * cosine).clamp(min=0.1).sqrt()
    gain = sum_to_goal - torch.maximum(to_goal[:, :, None], to_goal[:, None])
    both_ways = overlaps + [overlap.mT for overlap in overlaps[:-1]]
    return 2 * torch.stack([*both_ways, cosine, sum_to_goal, 3 * gain, cosine**4, (overlaps[0] > 0).float()], -1)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate = nn.Linear(NODE, HEADS)
        self.node_to_word = nn.Linear(NODE, WORD)
        self.word = mlp(WORD + HEADS * MATCH_KINDS, 2 * WORD, WORD)
        self.shared_words = nn.Linear(WORD, PAIR // 2)
        self.node_to_pair = nn.Linear(NODE, 2 * PAIR)
        self.pair = mlp(2 * PAIR, PAIR, PAIR)
        self.attention = nn.Linear(PAIR, HEADS)
        self.node = mlp(NODE + 2 * WORD + (HEADS + 1) * PAIR, 2 * NODE, NODE)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in (WORD, PAIR, NODE))

    def forward(self, graph: Graph, present: Tensor) -> Graph:
        owner, match = graph.reading.owner, graph.reading.match
        gates = self.gate(graph.nodes).sigmoid()  # which sentences count as covering a word
        coverage = torch.einsum("btnk,bnh->btkh", match, gates).flatten(2).log1p()
        words = graph.words + owner @ self.node_to_word(graph.nodes)
        words = self.norms[0](graph.words + self.word(torch.cat([words, coverage], -1)))

        values = self.shared_words(words).unflatten(-1, (2, -1))
        matched = match[..., :2, None] * values[:, :, None]  # [b, t, n, 2, PAIR / 4]
        shared = (owner.mT @ matched.flatten(2)).unflatten(-1, (owner.shape[2], -1))
        rows, columns = self.node_to_pair(graph.nodes).chunk(2, -1)
        pairs = graph.pairs + rows[:, :, None] + columns[:, None]
        pairs = self.norms[1](graph.pairs + self.pair(torch.cat([pairs, shared, shared.transpose(1, 2)], -1)))

        ignored = ~present[:, None] | torch.eye(present.shape[1], dtype=torch.bool)
        attention = self.attention(pairs).transpose(2, 3).masked_fill(ignored[:, :, None], -1e4).softmax(-1)
        word_sum = owner.mT @ words
        word_mean = word_sum / owner.sum(1).clamp(min=1)[..., None]
        heard = [graph.nodes, word_mean, word_sum / 6, (attention @ pairs).flatten(2), pairs[:, :, 0]]
        nodes = self.norms[2](graph.nodes + self.node(torch.cat(heard, -1)))
        return Graph(graph.reading, nodes, pairs, words)


class GraphReader(nn.Module):
    def __init__(self, encoder_width: int | None) -> None:
        """Without `encoder_width` it sees how words and sentences relate, but not the word vectors themselves."""
        super().__init__()
        self.stem = nn.Embedding(KNOWN_STEMS + 1, WORD)
        nn.init.normal_(self.stem.weight, std=0.1)
        self.word_meaning = nn.Linear(encoder_width, WORD, bias=False) if encoder_width else None
        self.word = nn.Linear(WORD_FEATURES + MATCH_KINDS + 1, WORD)
        self.node = nn.Linear(3 + _PAIR_FEATURES, NODE)
        self.pair = nn.Linear(_PAIR_FEATURES, PAIR)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        # What a word means is easy to memorise and does not transfer, so it is often hidden.
        self.hide = nn.Dropout1d(0.3)
        self.dropout = nn.Dropout(0.1)

    def forward(self, reading: Reading) -> Graph:
        present = reading.owner.any(1)
        is_goal = torch.zeros_like(reading.retrieval[..., :1]).index_fill(1, torch.tensor(0), 1.0)
        features = pair_features(reading)
        words = self.word(torch.cat([reading.word_features, reading.match[:, :, 0], reading.owner[..., :1]], -1))
        meaning = self.word_meaning(reading.word_vectors) if self.word_meaning else 0
        words = words + self.hide(self.stem(reading.word_ids) + meaning)
        nodes = self.node(torch.cat([is_goal, reading.retrieval, features[:, :, 0]], -1))
        graph = Graph(reading, self.dropout(nodes), self.pair(features), self.dropout(words))
        for layer in self.layers:
            graph = layer(graph, present)
        return graph
