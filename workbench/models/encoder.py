"""The sentence encoder: the base model, or HiSCG's hierarchical semantic encoder (section 4.1)."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
import torch
from tokenizers import Encoding
from torch import Tensor

from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.network import Network
from workbench.models.runtime import open_network
from workbench.models.threads import in_parallel
from workbench.proofs.words import STOP_WORDS, canonical, stem

SENTENCES_REMEMBERED = 2048


@dataclass(frozen=True)
class Encoded:
    """A sentence as the controller reads it. It is shared between callers, so its tensors must not be changed."""

    vector: Tensor  # [width], unit length
    stems: tuple[str, ...]  # its content words, in order
    word_vectors: Tensor  # [len(stems), width], unit length


class Encoder:
    def __init__(self, network: Network) -> None:
        self.fingerprint = network.fingerprint
        self._network = network
        self._remembered = lru_cache(SENTENCES_REMEMBERED)(self._encode)
        self.forget = self._remembered.cache_clear

    @classmethod
    def base(cls, backbone: Backbone) -> "Encoder":
        return cls(open_network(backbone, "tokens"))

    @classmethod
    def tuned(cls, checkpoint: Checkpoint) -> "Encoder":
        return cls(open_network(checkpoint, "tokens"))

    def embed(self, sentences: Sequence[str]) -> Tensor:
        return torch.stack(in_parallel(lambda sentence: self._remembered(canonical(sentence)).vector, sentences))

    def encode(self, sentences: Sequence[str]) -> list[Encoded]:
        return in_parallel(self._remembered, [canonical(sentence) for sentence in sentences])

    def _encode(self, text: str) -> Encoded:
        tokens, words = self._network.tokenizer.encode(text), text.split()
        vectors = token_vectors(self._network, tokens.ids, tokens.type_ids)
        kept = [index for index, word in enumerate(words) if word not in STOP_WORDS] or list(range(len(words)))
        pieces = np.equal.outer(kept, _owners(tokens, words))  # [word, token]
        by_word = np.einsum("wt,td->wd", pieces.astype(np.float32), vectors)  # `@` would wake BLAS's threads
        return Encoded(unit(vectors.mean(0)), tuple(stem(words[index]) for index in kept), unit(by_word))


def token_vectors(network: Network, ids: Sequence[int], types: Sequence[int]) -> np.ndarray:
    """A text too long for the backbone is read in parts, so that none of it is lost."""
    size = network.most_tokens
    return np.concatenate([network.read(ids[at : at + size], types[at : at + size]) for at in range(0, len(ids), size)])


def unit(vectors: np.ndarray) -> Tensor:
    return torch.from_numpy(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _owners(tokens: Encoding, words: Sequence[str]) -> list[int]:
    """The word that each token is part of, or -1."""
    ends = list(accumulate(len(word) + 1 for word in words))
    return [bisect_left(ends, end + 1) if end else -1 for _, end in tokens.offsets]
