"""A hypothesis and its facts as tensors: which word of which sentence is matched where."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor
from torch.nn.functional import pad

from workbench.models.encoder import Encoded
from workbench.models.threads import small_tensors
from workbench.proofs.words import content_stems

KNOWN_STEMS = 150  # the commonest stems (`kind`, `if`, `caus`) get an embedding of their own
WORD_FEATURES = 5
MATCH_KINDS = 5
EXACT, SIMILAR = 0, 1  # indexes into the match kinds


class Lexicon:
    """How rare each stem is in the training sentences."""

    def __init__(self, rarity: dict[str, float]) -> None:
        self.rarity = rarity  # inverse document frequency, 0 to 1, commonest first
        self.ids = {stem: number for number, stem in enumerate(list(rarity)[:KNOWN_STEMS], 1)}

    @classmethod
    def count(cls, sentences: Iterable[str]) -> "Lexicon":
        distinct = {content_stems(sentence) for sentence in sentences}
        counts = Counter(stem for stems in distinct for stem in stems)
        common = sorted((stem for stem in counts if counts[stem] > 4), key=lambda stem: (-counts[stem], stem))
        scale = math.log(len(distinct) / 4)
        return cls({stem: round(math.log(len(distinct) / counts[stem]) / scale, 3) for stem in common})

    def weight(self, stem: str) -> float:
        return self.rarity.get(stem, 1.0)


@dataclass(frozen=True)
class Reading:
    """Sentence 0 is the hypothesis. The words of all sentences share one axis. `stack` adds a batch axis."""

    vectors: Tensor  # [sentence, width]
    retrieval: Tensor  # [sentence, 2]: whether it was retrieved from a corpus, and with what score
    owner: Tensor  # [word, sentence], one-hot
    word_ids: Tensor  # [word]
    word_vectors: Tensor  # [word, width]
    word_features: Tensor  # [word, WORD_FEATURES], rarity first
    match: Tensor  # [word, sentence, MATCH_KINDS], zero for the word's own sentence

    @small_tensors()
    def select(self, sentences: Sequence[int]) -> "Reading":
        """The reading of these sentences alone, the first as the hypothesis."""
        rows = torch.tensor(sentences)
        kept = self.owner[:, rows].any(1)
        return Reading(
            self.vectors[rows],
            self.retrieval[rows],
            self.owner[kept][:, rows],
            self.word_ids[kept],
            self.word_vectors[kept],
            self.word_features[kept],
            self.match[kept][:, rows],
        )


@small_tensors()
def read(sentences: Sequence[Encoded], lexicon: Lexicon, retrieval_scores: Sequence[float] | None = None) -> Reading:
    stems = [stem for sentence in sentences for stem in sentence.stems]
    lengths = torch.tensor([len(sentence.stems) for sentence in sentences])
    owner = torch.arange(len(sentences)).repeat_interleave(lengths)
    position = torch.cat([torch.arange(int(length)) for length in lengths])
    is_last, place = position == lengths[owner] - 1, (position + 0.5) / lengths[owner]
    rarity = torch.tensor([lexicon.weight(stem) for stem in stems])
    word_vectors = torch.cat([sentence.word_vectors for sentence in sentences])

    numbers = {stem: number for number, stem in enumerate(stems)}
    identity = torch.tensor([numbers[stem] for stem in stems])
    same = identity[:, None] == identity
    pair_follows = same & same.roll((-1, -1), (0, 1)) & ~is_last[:, None] & ~is_last
    in_phrase = pair_follows | pair_follows.roll((1, 1), (0, 1))
    cosine = word_vectors @ word_vectors.T
    kinds = [same, ((cosine - 0.3) / 0.7).relu(), in_phrase, same * place, ((cosine - 0.7) / 0.3).relu()]
    columns = owner.expand(len(stems), -1)
    blank = torch.zeros(len(stems), len(sentences))
    match = torch.stack([blank.scatter_reduce(1, columns, kind.float(), "amax") for kind in kinds], -1)
    one_hot = blank.scatter(1, owner[:, None], 1.0)

    retrieval = torch.zeros(len(sentences), 2)
    if retrieval_scores is not None:
        retrieval[1:] = torch.tensor([[1.0, score / 3] for score in retrieval_scores])
    return Reading(
        vectors=torch.stack([sentence.vector for sentence in sentences]),
        retrieval=retrieval,
        owner=one_hot,
        word_ids=torch.tensor([lexicon.ids.get(stem, 0) for stem in stems]),
        word_vectors=word_vectors,
        word_features=torch.stack([rarity, place, position == 0, is_last, 2 / lengths[owner]], -1),
        match=match.clamp(max=1) * (1 - one_hot[..., None]),
    )


def stack(readings: Sequence[Reading]) -> Reading:
    return Reading(*(pad_stack([getattr(reading, field.name) for reading in readings]) for field in fields(Reading)))


def pad_stack(tensors: Sequence[Tensor]) -> Tensor:
    shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors), strict=True)]
    return torch.stack(
        [
            pad(tensor, [n for axis in reversed(range(len(shape))) for n in (0, shape[axis] - tensor.shape[axis])])
            for tensor in tensors
        ]
    )
