"""Which facts of a large corpus deserve a closer reading?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from workbench.models.controller.graph import mlp
from workbench.models.controller.reading import Lexicon
from workbench.models.threads import small_tensors
from workbench.proofs.words import canonical, content_stems

ANCHORS = 12  # the facts nearest the hypothesis, from which a second hop is made
POOL_PER_SIGNAL = 80
PRECEDENT_FEATURES = 5
FEATURES = 14 + PRECEDENT_FEATURES


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(FEATURES, 64), nn.SiLU(), mlp(64, 32, 1))

    def forward(self, features: Tensor) -> Tensor:
        return self.score(3 * features)[..., 0]


@dataclass(frozen=True)
class Precedents:
    """Training hypotheses and the facts that explained them. A user's own corpus has none."""

    hypotheses: Sequence[str]
    vectors: Tensor
    leaves: Sequence[Sequence[str]]


class FactIndex:
    @small_tensors()
    def __init__(
        self, facts: Sequence[str], vectors: Tensor, lexicon: Lexicon, precedents: Precedents | None = None
    ) -> None:
        self.facts = facts
        self.vectors = vectors
        self._lexicon = lexicon
        self._columns: dict[str, int] = {}
        rows = [
            [self._columns.setdefault(stem, len(self._columns)) for stem in sorted(content_stems(fact))]
            for fact in facts
        ]
        self._has_stem = _incidence(rows, len(self._columns))
        self._rarity = torch.tensor([lexicon.weight(stem) for stem in self._columns])
        self._weight = self._overlap(torch.ones(1, len(self._columns)))[0].clamp(min=0.1)
        self._precedents = precedents
        if precedents:
            row_of = {canonical(fact): row for row, fact in enumerate(facts)}
            keys = [map(canonical, leaves) for leaves in precedents.leaves]
            self._used = _incidence([[row_of[key] for key in row if key in row_of] for row in keys], len(facts)).T
            self._precedent_keys = np.array([canonical(hypothesis) for hypothesis in precedents.hypotheses])

    def candidates(self, hypothesis: str, vector: Tensor) -> tuple[Tensor, Tensor]:
        """The rows that some signal favours, and the ranker's features for each."""
        stems = content_stems(hypothesis)
        wanted = torch.zeros(1, len(self._columns))
        wanted[0, [self._columns[stem] for stem in stems if stem in self._columns]] = 1
        goal_weight = max(sum(map(self._lexicon.weight, sorted(stems))), 0.1)
        cosine, overlap = self.vectors @ vector, self._overlap(wanted)[0]
        covered, covering = overlap / self._weight, overlap / goal_weight
        direct = cosine + 0.3 * covering + 0.1 * covered

        closeness, anchors = direct.topk(min(ANCHORS, len(direct)))
        trust = (3 * (closeness - closeness[0])).exp()[:, None] * (anchors[:, None] != torch.arange(len(direct)))
        anchor_stems = torch.from_numpy(self._has_stem[anchors.numpy()].toarray())
        bridge = self._overlap(anchor_stems * (1 - wanted))  # [anchor, fact]
        adds = self._overlap(wanted * (1 - anchor_stems))
        to_anchor = self.vectors[anchors] @ self.vectors.T
        together = (cosine[anchors, None] + cosine) / (2 + 2 * to_anchor).clamp(min=0.1).sqrt()
        hops = [
            (overlap + bridge) / self._weight,
            (bridge * adds).sqrt() / self._weight * 2,
            adds / goal_weight,
            bridge / self._weight,
            5 * (together - cosine[anchors, None]),
            to_anchor,
        ]
        second_hop = [(trust * hop).amax(0) for hop in hops]
        precedent = self._precedent_features(hypothesis, vector)
        signals = [cosine, direct, second_hop[0] + cosine, second_hop[1] + cosine, precedent[1] + 0.1 * cosine]
        rows = torch.cat([signal.topk(min(POOL_PER_SIGNAL, len(direct))).indices for signal in signals]).unique()
        features = [cosine, cosine - cosine.max(), direct - closeness[-1], covered, covering, self._weight.log() / 2]
        features += [torch.full_like(cosine, len(stems) / 15), (to_anchor * trust).mean(0), *second_hop, *precedent]
        return rows, torch.stack([feature[rows] for feature in features], -1)

    def _overlap(self, stems: Tensor) -> Tensor:
        """The weight of these stems in each fact: [query, stem] -> [query, fact]."""
        return torch.from_numpy(self._has_stem @ (stems * self._rarity).T.numpy()).T

    def _precedent_features(self, hypothesis: str, vector: Tensor) -> Tensor:
        if not self._precedents:
            return torch.zeros(PRECEDENT_FEATURES, len(self.facts))
        others = torch.from_numpy(self._precedent_keys != canonical(hypothesis))
        similarity = (self._precedents.vectors @ vector).relu()
        votes = torch.stack([similarity**power * others for power in (0, 4, 2, 10)], -1)
        usage = torch.from_numpy(self._used @ votes.numpy()).T.sqrt().log1p()
        return torch.cat([usage, torch.ones(1, len(self.facts))])


def _incidence(rows: Sequence[Sequence[int]], columns: int) -> csr_array:
    indices = np.fromiter((column for row in rows for column in row), dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(indices), dtype=np.float32), indices, starts), shape=(len(rows), columns))
