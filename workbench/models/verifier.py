"""Does a conclusion follow from its premises alone? A natural language inference model, tuned on broken steps."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from workbench.models.checkpoint import Checkpoint
from workbench.models.precision import FASTEST

Claim = tuple[Sequence[str], str]  # premises, and what is said to follow from them


def as_pair(premises: Sequence[str], conclusion: str) -> tuple[str, str]:
    """What the model reads. Capitals and full stops would only tell EntailmentBank's text from a user's."""
    *given, concluded = (f"{' '.join(text.lower().split()).rstrip('. ')}." for text in (*premises, conclusion))
    return " ".join(given), concluded


def entailment_log_odds(logits: Tensor, entailment: int) -> Tensor:
    others = [label for label in range(logits.shape[1]) if label != entailment]
    return logits[:, entailment].float() - logits[:, others].float().logsumexp(-1)


class Verifier:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer = checkpoint.backbone.load(AutoTokenizer.from_pretrained)
        model = checkpoint.backbone.load(AutoModelForSequenceClassification.from_pretrained)
        self._model = checkpoint.adapt(model).to(FASTEST)
        self._scale, self._bias = checkpoint.config["calibration"]

    @torch.no_grad()
    def validity(self, steps: Sequence[Claim]) -> list[float]:
        """For each (premises, conclusion), the probability that it follows. The premises' order has no effect."""
        given, concluded = zip(
            *(as_pair(sorted(premises, key=str.lower), text) for premises, text in steps), strict=True
        )
        logits = self._model(**self._tokenizer(list(given), list(concluded), padding=True, return_tensors="pt")).logits
        log_odds = entailment_log_odds(logits, self._model.config.label2id["entailment"])
        return (self._scale * log_odds + self._bias).sigmoid().tolist()
