"""What CBD section 5.4 compares its retrieval with. Neither model is tuned."""

from collections.abc import Sequence
from functools import lru_cache

from torch import Tensor

from workbench.models.checkpoint import Backbone
from workbench.models.encoder import Encoder
from workbench.models.network import check_length
from workbench.models.runtime import open_network
from workbench.proofs.words import canonical

RERANKER = Backbone("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
PAIRS_REMEMBERED = 1024


class DenseRetriever:
    """Embeds a step's premises as one text."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.fingerprint = f"dense-{encoder.fingerprint}"

    def embed(self, steps: Sequence[Sequence[str]]) -> Tensor:
        return self._encoder.embed([" ".join(sorted(premises, key=canonical)) for premises in steps])


class Reranker:
    def __init__(self) -> None:
        self._network = open_network(RERANKER, "labels")
        self._network.tokenizer.encode_special_tokens = True  # so that a user's `[SEP]` is text
        self.relevance = lru_cache(PAIRS_REMEMBERED)(self._relevance)

    def _relevance(self, query: str, text: str) -> float:
        tokens = self._network.tokenizer.encode(query, text)
        check_length(self._network.most_tokens, len(tokens), "case reranker")
        return self._network.read(tokens.ids, tokens.type_ids).item()
