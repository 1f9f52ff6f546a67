"""A sentence encoder as training needs it: in torch, a padded batch at a time."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from workbench.models.checkpoint import Backbone
from workbench.models.network import check_length
from workbench.models.protonet import RADIUS, in_another_premise, step_text
from workbench.models.reference import load_model, load_tokenizer, model_inputs, most_tokens, separator_of
from workbench.training.job import Job


class SentenceModel:
    def __init__(self, backbone: Backbone, job: Job) -> None:
        self._autocast = job.accelerator.autocast
        self.model = load_model(backbone, "tokens")
        self._tokenizer = load_tokenizer(backbone)
        self._most_tokens = most_tokens(self.model, self._tokenizer)

    def sentences(self, texts: Sequence[str]) -> Tensor:
        """What `Encoder.embed` will give for these canonical sentences."""
        tokens = self._tokenize(texts)
        return self._mean(tokens, torch.zeros_like(tokens["input_ids"]))

    def steps(self, steps: Sequence[Sequence[str]]) -> Tensor:
        """What `ProtoNet.embed` will give for these premises, were they in this order."""
        separator = separator_of(self._tokenizer)
        tokens = self._tokenize([step_text(premises, separator) for premises in steps])
        separator_id = self._tokenizer.convert_tokens_to_ids(separator)
        marks = [in_another_premise(ids, separator_id) for ids in tokens["input_ids"].tolist()]
        return RADIUS * self._mean(tokens, torch.tensor(marks))

    def _tokenize(self, texts: Sequence[str]) -> dict[str, Tensor]:
        tokens = self._tokenizer(list(texts), padding=True, return_tensors="pt")
        check_length(self._most_tokens, tokens["input_ids"].shape[1], "encoder")
        return tokens

    def _mean(self, tokens: dict[str, Tensor], types: Tensor) -> Tensor:
        """On the CPU, where the losses are computed."""
        present = tokens["attention_mask"].to(self.model.device)
        with self._autocast():
            vectors = self.model(**model_inputs(self.model, tokens["input_ids"], types), attention_mask=present)[0]
        return normalize((vectors.float() * present[..., None]).sum(1), dim=-1).cpu()
