"""Does a conclusion follow from its premises? Judged by a natural language inference model, as published."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from workbench.models.checkpoint import Backbone
from workbench.models.precision import FASTEST

BACKBONE = Backbone("cross-encoder/nli-deberta-v3-small", "fa2804872c3b4bd748f38c0185cc85775361e735")


class Verifier:
    def __init__(self, backbone: Backbone = BACKBONE) -> None:
        self._tokenizer = backbone.load(AutoTokenizer.from_pretrained)
        self._model = backbone.load(AutoModelForSequenceClassification.from_pretrained, dtype=FASTEST).eval()

    @torch.no_grad()
    def validity(self, steps: Sequence[tuple[Sequence[str], str]]) -> list[float]:
        """For each (premises, conclusion), the probability of entailment."""
        given = [" ".join(map(_with_full_stop, premises)) for premises, _ in steps]
        concluded = [_with_full_stop(conclusion) for _, conclusion in steps]
        logits = self._model(**self._tokenizer(given, concluded, padding=True, return_tensors="pt")).logits
        return logits.float().softmax(-1)[:, self._model.config.label2id["entailment"]].tolist()


def _with_full_stop(sentence: str) -> str:
    return f"{sentence.rstrip('. ')}."
