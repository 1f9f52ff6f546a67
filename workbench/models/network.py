"""What the models need of a backbone, whichever library runs it.

A network takes one text at a time. No text is ever padded or batched with another, so none can change another's result.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from workbench.errors import WorkbenchError

Head = Literal["tokens", "labels", "text"]  # what a backbone gives
LEAST_OUTPUT_TOKENS = 2
MOST_TOKENS = 2048  # where a backbone sets no limit: attention's memory grows with the square


class Beam(NamedTuple):
    ids: list[int]
    score: float  # the mean log-probability a token


class Network(Protocol):
    config: dict[str, Any]  # the backbone's own
    fingerprint: str  # changes with anything that would change a result
    most_tokens: int  # that it can read at once
    separator: str
    tokenizer: Tokenizer  # neither pads nor truncates

    def read(self, ids: Sequence[int], types: Sequence[int]) -> np.ndarray:
        """A vector for each token, or a logit for each label."""

    def write(self, ids: Sequence[int], count: int, most_tokens: int) -> list[Beam]:
        """The `count` best beams, best first."""


def check_length(most_tokens: int, tokens: int, model: str) -> None:
    if tokens > most_tokens:
        raise WorkbenchError(
            f"A step has {tokens:,} tokens, and this {model} reads {most_tokens:,}. Use shorter or fewer sentences."
        )
