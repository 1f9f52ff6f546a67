"""The tokens that the generator may write for a prompt. Scoring all 32,000 would be nearly half of each step's work."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

COMMON_TOKENS = 4096  # T5 numbers its tokens from the commonest
_SHARED_LETTERS = 4


class ShortVocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._families = {
            number: token.lstrip("▁").lower()[:_SHARED_LETTERS] for token, number in tokenizer.get_vocab().items()
        }
        self._relatives = defaultdict(list)
        for number, family in self._families.items():
            if number >= COMMON_TOKENS:
                self._relatives[family].append(number)

    def rare_tokens(self, prompt: Sequence[int]) -> np.ndarray:
        """Beyond the common tokens: the prompt's own, in any case, and those that start alike, such as inflections."""
        text = self._tokenizer.decode(list(prompt))
        respelled = self._tokenizer.encode(f"{text.lower()} {text.title()}").ids
        families = {self._families[number] for number in {*prompt, *respelled}}
        return np.array(sorted(number for family in families for number in self._relatives.get(family, ())), np.int64)
