"""The generator: a tuned sequence-to-sequence model."""

from collections.abc import Sequence
from functools import lru_cache

from workbench.data.limits import MAX_SENTENCE_CHARACTERS
from workbench.models.checkpoint import Checkpoint
from workbench.models.language.protocol import Candidate
from workbench.models.network import check_length
from workbench.models.runtime import open_network
from workbench.models.threads import in_parallel

PROMPTS_REMEMBERED = 1024
SPARE_TOKENS = 50  # a conclusion may be this much longer than its whole prompt
MOST_OUTPUT_TOKENS = MAX_SENTENCE_CHARACTERS + 1  # even at a token a character, and one to end


class Generator:
    concurrency = 1
    follows_instructions = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.description = f"{checkpoint.backbone.title}, tuned"
        self._network = open_network(checkpoint, "text")
        self._tokenizer = self._network.tokenizer
        self._tokenizer.encode_special_tokens = True  # so that a user's `</s>` is text
        self._remembered = lru_cache(PROMPTS_REMEMBERED)(self._generate)
        self.forget = self._remembered.cache_clear

    def can_spell(self, text: str) -> bool:
        return self._tokenizer.decode(self._tokenizer.encode(text).ids) == text

    def frame(self, prompt: str) -> str:
        return prompt

    def generate(self, prompts: Sequence[str], count: int) -> list[list[Candidate]]:
        """The `count` best beams for each prompt, scored by their mean log-probability a token."""
        return in_parallel(lambda prompt: list(self._remembered(prompt, count)), prompts)

    def _generate(self, prompt: str, count: int) -> tuple[Candidate, ...]:
        ids = self._tokenizer.encode(prompt.strip()).ids
        check_length(self._network.most_tokens, len(ids), "generator")
        beams = self._network.write(ids, count, min(len(ids) + SPARE_TOKENS, MOST_OUTPUT_TOKENS))
        return tuple(Candidate(" ".join(self._tokenizer.decode(beam.ids).split()), beam.score) for beam in beams)
