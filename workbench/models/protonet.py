"""CBD's prototypical network (section 3.1): which logical pattern do these premises fit?"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from workbench.models.checkpoint import Checkpoint
from workbench.models.encoder import token_vectors, unit
from workbench.models.network import Network
from workbench.models.runtime import open_network
from workbench.models.threads import in_parallel, small_tensors
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import canonical

# Unit vectors are at most 2 apart, too near for a softmax over distances to be confident.
RADIUS = 6.0
STEPS_REMEMBERED = 2048


def prototypes_of(embeddings: Tensor, labels: Tensor) -> Tensor:
    """CBD equation 2: the mean embedding of each pattern."""
    membership = one_hot(labels, len(PATTERNS)).T.float()  # [pattern, step]
    return membership @ embeddings / membership.sum(1, keepdim=True)


def pattern_logits(embeddings: Tensor, prototypes: Tensor) -> Tensor:
    """CBD equation 3, before its softmax: the negative Euclidean distance to each prototype."""
    return -(embeddings[:, None] - prototypes).norm(dim=-1)


def step_text(premises: Sequence[str], separator: str) -> str:
    return f" {separator} ".join(map(canonical, premises))


def in_another_premise(token_ids: Sequence[int], separator: int) -> list[int]:
    """Mark the terms that link the premises: where they stand says much about the pattern."""
    premises = accumulate(int(token == separator) for token in token_ids)
    premises_with = Counter(token for token, _ in set(zip(token_ids, premises, strict=True)))
    return [int(token != separator and premises_with[token] > 1) for token in token_ids]


class ProtoNet:
    def __init__(self, network: Network, prototypes: Tensor) -> None:
        self.prototypes = prototypes  # [pattern, width]
        self.fingerprint = network.fingerprint
        self._network = network
        (self._separator,) = network.tokenizer.encode(network.separator, add_special_tokens=False).ids
        self._remembered = lru_cache(STEPS_REMEMBERED)(self._embed)
        self.forget = self._remembered.cache_clear

    @classmethod
    def load(cls, checkpoint: Checkpoint) -> "ProtoNet":
        return cls(open_network(checkpoint, "tokens"), checkpoint.weights("prototypes.safetensors")["prototypes"])

    def embed(self, steps: Sequence[Sequence[str]]) -> Tensor:
        """CBD equation 1: one embedding of each step's premises, read together."""
        texts = [step_text(sorted(premises, key=canonical), self._network.separator) for premises in steps]
        return RADIUS * torch.stack(in_parallel(self._remembered, texts))

    @small_tensors()
    def probabilities(self, embeddings: Tensor) -> Tensor:
        return pattern_logits(embeddings, self.prototypes).softmax(-1)

    def _embed(self, text: str) -> Tensor:
        ids = self._network.tokenizer.encode(text).ids
        marks = in_another_premise(ids, self._separator)
        return unit(token_vectors(self._network, ids, marks).mean(0))
