"""Any backbone, in fp32 on transformers: the reference for the fast path, and the way to a GPU."""

import warnings
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.network import LEAST_OUTPUT_TOKENS, MOST_TOKENS, Beam, Head

_CLASSES = {"tokens": AutoModel, "labels": AutoModelForSequenceClassification, "text": AutoModelForSeq2SeqLM}


def load_model(backbone: Backbone, head: Head, dropout: bool = True) -> Any:
    try:
        config = backbone.load(AutoConfig.from_pretrained, trust_remote_code=False)
        if head != "labels" and config.is_encoder_decoder != (head == "text"):
            kind = "a sequence-to-sequence model, such as T5 or BART" if head == "text" else "an encoder, such as BERT"
            raise WorkbenchError(f"{backbone.name} can't serve here: this backbone must be {kind}.")
        if not dropout:
            config.update(
                {key: 0.0 for key, rate in vars(config).items() if "dropout" in key and isinstance(rate, float)}
            )
        options = {"use_safetensors": True, "trust_remote_code": False, "dtype": torch.float32}
        return backbone.load(_CLASSES[head].from_pretrained, config=config, **options)
    except WorkbenchError:
        raise
    except (SafetensorError, ValueError) as error:
        raise WorkbenchError(f"Can't load {backbone.name}: {str(error).splitlines()[0]}") from error


def load_tokenizer(backbone: Backbone) -> Any:
    tokenizer = backbone.load(AutoTokenizer.from_pretrained, trust_remote_code=False)
    if not (tokenizer.is_fast and tokenizer.pad_token):
        raise WorkbenchError(f"{backbone.name} can't serve here: it needs a fast tokenizer with a padding token.")
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    return tokenizer


def separator_of(tokenizer: Any) -> str:
    return tokenizer.sep_token or tokenizer.eos_token


def most_tokens(model: Any, tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None)
    if positions is None or not getattr(model.config, "position_biased_input", True):
        return MOST_TOKENS
    # RoBERTa and MPNet keep their first rows for padding.
    reserved = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
    return min(positions - reserved, tokenizer.model_max_length, MOST_TOKENS)


def model_inputs(model: Any, ids: Any, types: Any) -> dict[str, torch.Tensor]:
    inputs = {"input_ids": ids} | ({"token_type_ids": types} if getattr(model.config, "type_vocab_size", 0) > 1 else {})
    return {name: torch.as_tensor(values, device=model.device) for name, values in inputs.items()}


class ReferenceNetwork:
    def __init__(self, backbone: Backbone, tuning: Checkpoint | None, head: Head, device: torch.device) -> None:
        model, tokenizer = load_model(backbone, head), load_tokenizer(backbone)
        # flan-t5's output layer is rightly untied from its embeddings, which peft remarks on.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            self._model = (tuning.adapt(model) if tuning else model).to(device).eval()
        self.config = model.config.to_dict()
        self.fingerprint = f"{(tuning or backbone).fingerprint}-fp32-{device.type}"
        self.most_tokens = most_tokens(model, tokenizer)
        self.separator = separator_of(tokenizer)
        self.tokenizer = tokenizer.backend_tokenizer
        self._unknown = [] if tokenizer.unk_token_id in (None, tokenizer.eos_token_id) else [tokenizer.unk_token_id]
        self._running = Lock()  # torch spreads one text over the cores itself

    @torch.no_grad()
    def read(self, ids: Sequence[int], types: Sequence[int]) -> np.ndarray:
        with self._running:
            return self._model(**model_inputs(self._model, [ids], [types]))[0][0].cpu().numpy()

    @torch.no_grad()
    def write(self, ids: Sequence[int], count: int, most_tokens: int) -> list[Beam]:
        with self._running:
            output = self._model.generate(
                torch.tensor([ids], device=self._model.device),
                do_sample=False,
                num_beams=count,
                num_return_sequences=count,
                min_new_tokens=LEAST_OUTPUT_TOKENS,
                max_new_tokens=min(most_tokens, self.most_tokens - 1),
                suppress_tokens=self._unknown or None,
                output_scores=True,
                return_dict_in_generate=True,
                **({"early_stopping": True, "length_penalty": 1.0} if count > 1 else {}),
            )
        if count > 1:
            scores = output.sequences_scores
        else:
            scores = self._model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True).mean(
                1
            )
        return list(map(Beam, output.sequences[:, 1:].tolist(), scores.tolist()))
