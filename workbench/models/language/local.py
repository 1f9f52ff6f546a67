"""A Hugging Face chat model, run in this process."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer

from workbench.errors import WorkbenchError
from workbench.models.language.configuration import MODEL, URL
from workbench.models.language.protocol import Candidate
from workbench.models.language.replies import first_sentence, has_answered, is_plain, usable
from workbench.models.precision import FASTEST


class LocalGenerator:
    concurrency = 1
    follows_instructions = True

    def __init__(self, name: str, max_tokens: int) -> None:
        folder = Path(name).expanduser()
        self._source = str(folder) if folder.is_dir() else name
        # Visitors see the description, so it leaves out where a folder is.
        self.description = folder.resolve().name if folder.is_dir() or folder.is_absolute() else name
        self._max_tokens = max_tokens
        self._lock = Lock()
        self._tokenizer = self._load(AutoTokenizer)
        if not self._tokenizer.chat_template:
            raise WorkbenchError(f"The model {self.description} has no chat template. Choose an instruction-tuned one.")
        self._special_tokens = [str(token) for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        placement = {"device_map": "auto", "dtype": "auto"} if torch.cuda.is_available() else {"dtype": FASTEST}
        self._model = self._load(AutoModelForCausalLM, use_safetensors=True, **placement)

    def can_spell(self, text: str) -> bool:
        return is_plain(text) and not any(token in text for token in self._special_tokens)

    def frame(self, prompt: str) -> str:
        return self._tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def generate(self, prompts: Sequence[str], count: int) -> list[list[Candidate]]:
        """The `count` best beams for each prompt, scored by their mean log-probability a token."""
        try:
            with self._lock:
                return [usable(self._beams(prompt, count), self.description, self._max_tokens) for prompt in prompts]
        except torch.OutOfMemoryError as error:
            raise WorkbenchError(f"The GPU ran out of memory while {self.description} was writing.") from error

    def _beams(self, prompt: str, count: int) -> list[Candidate]:
        # The template has already written the opening token.
        inputs = self._tokenizer(prompt, add_special_tokens=False, return_tensors="pt").to(self._model.device)
        length = inputs.input_ids.shape[1]
        room = self._room_after(length)

        def has_a_sentence(rows: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            replies = self._tokenizer.batch_decode(rows[:, length:], skip_special_tokens=True)
            return torch.tensor([has_answered(reply, prompt) for reply in replies], device=rows.device)

        search = {"early_stopping": True, "output_scores": True} if count > 1 else {}
        output = self._model.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            do_sample=False,
            num_beams=count,
            num_return_sequences=count,
            repetition_penalty=1.0,  # a conclusion is made of its premises' words
            max_new_tokens=room,
            stopping_criteria=[has_a_sentence],
            return_dict_in_generate=True,
            **search,
        )
        scores = output.sequences_scores.tolist() if count > 1 else [0.0]
        candidates = []
        for row, score in zip(output.sequences[:, length:].tolist(), scores, strict=True):
            finished = len(row) < room or row[-1] in self._tokenizer.added_tokens_decoder
            reply = self._tokenizer.decode(row, skip_special_tokens=True)
            candidates.append(Candidate(first_sentence(reply, prompt, finished), score))
        return candidates

    def _room_after(self, length: int) -> int:
        window = getattr(self._model.config.get_text_config(), "max_position_embeddings", length + self._max_tokens)
        if length >= window:
            raise WorkbenchError(f"The prompt has {length:,} tokens, but {self.description} reads at most {window:,}.")
        return min(self._max_tokens, window - length)

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._source, trust_remote_code=False, **options)
        except SafetensorError as error:
            raise WorkbenchError(f"The weights of {self.description} are damaged. Fetch them again.") from error
        except (OSError, ValueError) as error:
            raise WorkbenchError(
                f"Can't load the model {self.description}. {MODEL} must be the folder or Hugging Face name of a causal "
                "model with safetensors weights. The first use needs the internet, a gated model needs "
                f"`hf auth login`, and a model on a server needs {URL}."
            ) from error
