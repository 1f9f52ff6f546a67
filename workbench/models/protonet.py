"""CBD's prototypical network (section 3.1): which logical pattern do these premises fit?"""

from collections.abc import Sequence
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from workbench.models.checkpoint import Checkpoint
from workbench.models.encoder import MAX_TOKENS, Encoder, similar_lengths
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import canonical

# Unit vectors are at most 2 apart, too near for a softmax over distances to be confident.
RADIUS = 6.0


def prototypes_of(embeddings: Tensor, labels: Tensor) -> Tensor:
    """CBD equation 2: the mean embedding of each pattern."""
    membership = one_hot(labels, len(PATTERNS)).T.float()  # [pattern, step]
    return membership @ embeddings / membership.sum(1, keepdim=True)


def pattern_logits(embeddings: Tensor, prototypes: Tensor) -> Tensor:
    """CBD equation 3, before its softmax: the negative Euclidean distance to each prototype."""
    return -(embeddings[:, None] - prototypes).norm(dim=-1)


class ProtoNet:
    def __init__(self, model: Any, prototypes: Tensor, fingerprint: str) -> None:
        self.model = model
        self.prototypes = prototypes  # [pattern, width]
        self.fingerprint = fingerprint

    @classmethod
    def load(cls, checkpoint: Checkpoint) -> "ProtoNet":
        prototypes = load_file(checkpoint.folder / "prototypes.safetensors")["prototypes"]
        return cls(Encoder.tuned(checkpoint).model, prototypes, checkpoint.fingerprint)

    def forward(self, steps: Sequence[Sequence[str]]) -> Tensor:
        """CBD equation 1: one embedding of a step's premises, read together."""
        tokenizer = self.model.tokenizer
        texts = [f" {tokenizer.sep_token} ".join(map(canonical, premises)) for premises in steps]
        tokens = dict(tokenizer(texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"))
        tokens["token_type_ids"] = _in_another_premise(tokens["input_ids"], tokenizer.sep_token_id)
        return RADIUS * normalize(self.model(tokens)["sentence_embedding"].float(), dim=-1)

    @torch.no_grad()
    def embed(self, steps: Sequence[Sequence[str]]) -> Tensor:
        ordered = [sorted(premises, key=canonical) for premises in steps]
        rows: dict[int, Tensor] = {}
        for batch in similar_lengths([" ".join(premises).split() for premises in ordered]):
            rows.update(zip(batch, self.forward([ordered[index] for index in batch]), strict=True))
        return torch.stack([rows[index] for index in range(len(steps))])

    def probabilities(self, embeddings: Tensor) -> Tensor:
        return pattern_logits(embeddings, self.prototypes).softmax(-1)


def _in_another_premise(token_ids: Tensor, separator: int) -> Tensor:
    """Mark the terms that link the premises: where they stand says much about the pattern."""
    premise = (token_ids == separator).cumsum(1)
    same_token = token_ids[:, :, None] == token_ids[:, None, :]
    linked = (same_token & (premise[:, :, None] != premise[:, None, :])).any(-1)
    return (linked & (token_ids != separator)).long()
