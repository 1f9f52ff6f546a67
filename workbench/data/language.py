"""Noticing input that the models, which know only English, will misjudge."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

NOTE = "The input does not look like English, the only language that the models know, so the result may be wrong."
SAMPLE = 50
# Words that no other common language has, so a sentence with one needs no model.
_PLAINLY_ENGLISH = re.compile(r"\b(?:the|and|that|with|from|which|is an?|is not|kind of|means)\b", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]{2}")


def language_note(sentences: Sequence[str]) -> str | None:
    """One sentence for the user if the first sentence, or a third of them, is clearly in another language."""
    sample = sentences[:: -(-len(sentences) // SAMPLE) or 1]
    unsure = [_without_names(sentence[:1000]) for sentence in sample if not _PLAINLY_ENGLISH.search(sentence)]
    if sample and not _PLAINLY_ENGLISH.search(sample[0]) and _is_foreign(unsure[0]):
        return NOTE
    if not unsure or 3 * len(unsure) < len(sample):
        return None
    # Sentences too short to judge alone are judged together.
    return NOTE if 3 * sum(map(_is_foreign, unsure)) >= len(sample) or _is_foreign(" ".join(unsure)) else None


def _without_names(sentence: str) -> str:
    """Names and formulas belong to no language."""
    words = [word for word in sentence.split() if _LETTERS.search(word)]
    common = [word for word in words if not word[0].isupper() and not (word.isascii() and re.search(r"[\d=_^/]", word))]
    return " ".join(common)


def _is_foreign(text: str) -> bool:
    if not text:
        return False
    ranking = _identifier().rank(text)
    doubt = 0.006 if text.count(" ") > 2 else 0.0003  # a few words may all be borrowed: `eats crème brûlée`
    return dict(ranking)["en"] < doubt and ranking[0][0] != "zxx"  # the code for text in no language


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
