"""What the reasoner needs of a generator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float  # higher is better


class TextGenerator(Protocol):
    concurrency: int  # how many problems a batch run may work on at once
    description: str  # the model's name, fit to show to anyone
    follows_instructions: bool  # or else it was tuned on the terse prompts

    def can_spell(self, text: str) -> bool: ...

    def frame(self, prompt: str) -> str:
        """The exact text to give `generate` for this prompt."""

    def generate(self, prompts: Sequence[str], count: int) -> list[list[Candidate]]:
        """From one to `count` sentences for each framed prompt."""
