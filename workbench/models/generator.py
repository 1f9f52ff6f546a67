"""The generator: a tuned sequence-to-sequence model, run as int8 on CTranslate2."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from filelock import FileLock
from tokenizers import Tokenizer

from workbench.models.checkpoint import Checkpoint
from workbench.models.language.protocol import Candidate
from workbench.paths import cache_dir

MAX_OUTPUT_TOKENS = 200


class Generator:
    concurrency = 1
    follows_instructions = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.description = f"{checkpoint.backbone.name}, tuned"
        folder = _converted(checkpoint)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # so that a user's `</s>` is text
        # One prompt a core. A second OpenMP pool beside torch's makes both sleep between operations, halving the speed.
        threads = torch.get_num_threads()
        self._translator = ctranslate2.Translator(str(folder), inter_threads=threads, intra_threads=1)
        torch.set_num_threads(threads)  # CTranslate2 has just set this thread's count to its own

    def can_spell(self, text: str) -> bool:
        return self._tokenizer.decode(self._tokenizer.encode(text).ids) == text

    def frame(self, prompt: str) -> str:
        return prompt

    def generate(self, prompts: Sequence[str], count: int) -> list[list[Candidate]]:
        """The `count` best beams for each prompt, scored by their mean log-probability a token."""
        results = self._translator.translate_batch(
            [encoding.tokens for encoding in map(self._tokenizer.encode, prompts)],
            max_batch_size=1,
            beam_size=count,
            num_hypotheses=count,
            return_scores=True,
            disable_unk=True,
            min_decoding_length=2,
            max_input_length=0,
            max_decoding_length=MAX_OUTPUT_TOKENS,
        )
        return [
            [Candidate(self._text(tokens), score) for tokens, score in zip(beams.hypotheses, beams.scores, strict=True)]
            for beams in results
        ]

    def _text(self, tokens: Sequence[str]) -> str:
        ids = [self._tokenizer.token_to_id(token) for token in tokens]
        return " ".join(self._tokenizer.decode([number for number in ids if number is not None]).split())


def load_reference(checkpoint: Checkpoint) -> tuple[Any, Any]:
    """The generator in fp32 torch, and its tokenizer."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    # flan-t5's output layer is rightly untied from its embeddings, which peft remarks on.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
        model = checkpoint.adapt(checkpoint.backbone.load(AutoModelForSeq2SeqLM.from_pretrained))
    return model, checkpoint.backbone.load(AutoTokenizer.from_pretrained)


def _converted(checkpoint: Checkpoint) -> Path:
    folder = cache_dir() / "generators" / checkpoint.fingerprint
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _convert(checkpoint, Path(scratch))
                (Path(scratch) / "int8").rename(folder)
    return folder


def _convert(checkpoint: Checkpoint, scratch: Path) -> None:
    model, tokenizer = load_reference(checkpoint)

    # The model is handed over in memory: saving and reloading it would tie flan-t5's output layer to its embeddings.
    class InMemory(ctranslate2.converters.TransformersConverter):
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    model.config.save_pretrained(scratch)
    InMemory(str(scratch)).convert(str(scratch / "int8"), quantization="int8")
    tokenizer.backend_tokenizer.save(str(scratch / "int8" / "tokenizer.json"))
