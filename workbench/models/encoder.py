"""The sentence encoder: the base model, or HiSCG's hierarchical semantic encoder (section 4.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.precision import FASTEST
from workbench.proofs.words import STOP_WORDS, stem, words

MAX_TOKENS = 512


@dataclass(frozen=True)
class Encoded:
    """A sentence as the controller reads it."""

    vector: Tensor  # [width], unit length
    stems: tuple[str, ...]  # its content words, in order
    word_vectors: Tensor  # [len(stems), width], unit length


class Encoder:
    def __init__(self, model: Any, fingerprint: str) -> None:
        self.model = model.to(FASTEST).eval()
        self.fingerprint = fingerprint

    @classmethod
    def base(cls, backbone: Backbone) -> "Encoder":
        return cls(backbone.load(SentenceTransformer, device="cpu"), backbone.revision[:16])

    @classmethod
    def tuned(cls, checkpoint: Checkpoint) -> "Encoder":
        model = checkpoint.backbone.load(SentenceTransformer, device="cpu")
        checkpoint.adapt(model.transformers_model)
        return cls(model, checkpoint.fingerprint)

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor, Any]:
        """Sentence vectors, token vectors and the tokens, of sentences that are already split into words."""
        tokens = self.model.tokenizer(
            list(sentences),
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_tensors="pt",
        )
        output = self.model(dict(tokens))
        return normalize(output["sentence_embedding"].float(), dim=-1), output["token_embeddings"].float(), tokens

    @torch.no_grad()
    def embed(self, sentences: Sequence[str]) -> Tensor:
        return self.embed_words([words(sentence) for sentence in sentences])

    @torch.no_grad()
    def embed_words(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        vectors: dict[int, Tensor] = {}
        for batch in similar_lengths(sentences):
            vectors.update(zip(batch, self.forward([sentences[index] for index in batch])[0], strict=True))
        return torch.stack([vectors[index] for index in range(len(sentences))])

    @torch.no_grad()
    def encode(self, sentences: Sequence[str]) -> list[Encoded]:
        split = [words(sentence) for sentence in sentences]
        encoded = {}
        for batch in similar_lengths(split):
            vectors, token_vectors, tokens = self.forward([split[index] for index in batch])
            for row, index in enumerate(batch):
                encoded[index] = _by_word(split[index], vectors[row], token_vectors[row], tokens.word_ids(row))
        return [encoded[index] for index in range(len(sentences))]


def _by_word(sentence: list[str], vector: Tensor, token_vectors: Tensor, word_ids: list[int | None]) -> Encoded:
    kept = [index for index, word in enumerate(sentence) if word not in STOP_WORDS] or list(range(len(sentence)))
    owners = torch.tensor([len(sentence) if owner is None else owner for owner in word_ids])
    pieces = one_hot(owners, len(sentence) + 1).T[kept].float()  # [word, token]
    return Encoded(vector, tuple(stem(sentence[index]) for index in kept), normalize(pieces @ token_vectors, dim=-1))


def similar_lengths(sentences: Sequence[Sequence[str]], words_per_batch: int = 1024) -> Iterator[list[int]]:
    """Batches of indexes, grouped so that little of the work is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(sentences)), key=lambda index: len(sentences[index])):
        length = len(sentences[index])
        if batch and (length * len(batch) > words_per_batch or length > 2 * len(sentences[batch[0]]) + 2):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
