"""Does a conclusion follow from its premises alone? A natural language inference model, tuned on broken steps."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import torch
from torch import Tensor

from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.network import check_length
from workbench.models.runtime import open_network
from workbench.models.threads import in_parallel
from workbench.proofs.words import content_stems

Claim = tuple[Sequence[str], str]  # premises, and what is said to follow from them
STEPS_REMEMBERED = 4096
# A sound conclusion nearly always takes this share of its words from its premises, and the model has seen few steps
# that don't. So their validity is scaled by it.
UNGROUNDED = 0.25


def as_pair(premises: Sequence[str], conclusion: str) -> tuple[str, str]:
    """What the model reads. Capitals and full stops would only tell EntailmentBank's text from a user's."""
    *given, concluded = (f"{' '.join(text.lower().split()).rstrip('. ')}." for text in (*premises, conclusion))
    return " ".join(given), concluded


def entailment_label(labels: Mapping[str, int], backbone: Backbone) -> int:
    for label, number in labels.items():
        if label.lower() == "entailment":
            return number
    raise WorkbenchError(f"{backbone.name} has no label `entailment`. A verifier's backbone must be an NLI model.")


def entailment_log_odds(logits: Tensor, entailment: int) -> Tensor:
    others = [label for label in range(logits.shape[1]) if label != entailment]
    return logits[:, entailment].float() - logits[:, others].float().logsumexp(-1)


class Verifier:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._network = open_network(checkpoint, "labels")
        self._network.tokenizer.encode_special_tokens = True  # so that a user's `</s>` is text
        self._entailment = entailment_label(self._network.config["label2id"], checkpoint.backbone)
        self._scale, self._bias = checkpoint.config["calibration"]
        self._remembered = lru_cache(STEPS_REMEMBERED)(self._validity)
        self.forget = self._remembered.cache_clear

    def validity(self, steps: Sequence[Claim]) -> list[float]:
        """For each (premises, conclusion), the probability that it follows. The premises' order has no effect."""
        return in_parallel(
            self._remembered, [as_pair(sorted(premises, key=str.lower), text) for premises, text in steps]
        )

    def _validity(self, pair: tuple[str, str]) -> float:
        tokens = self._network.tokenizer.encode(*pair)
        check_length(self._network.most_tokens, len(tokens), "verifier")
        logits = torch.from_numpy(self._network.read(tokens.ids, tokens.type_ids))
        validity = (self._scale * entailment_log_odds(logits[None], self._entailment) + self._bias).sigmoid().item()
        given, concluded = map(content_stems, pair)
        return validity * UNGROUNDED if len(given & concluded) < UNGROUNDED * len(concluded) else validity
