"""BLEURT, the papers' judge, from a model that the user names."""

import os
from functools import cache
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.evaluation.predictions import Attempt
from workbench.evaluation.record import Judgement

VARIABLE = "WORKBENCH_BLEURT"
THRESHOLD = 0.28  # the papers', for BLEURT-Large-512


def configured() -> str | None:
    """The model that the app's owner has named. The page can switch it on, but never name one."""
    return os.environ.get(VARIABLE) or None


def judge_name(source: str) -> str:
    # A folder's full path would tell visitors about the server.
    return f"BLEURT ({Path(source).resolve().name if Path(source).is_dir() else source}) of at least {THRESHOLD}"


class Bleurt:
    """A BLEURT checkpoint in Hugging Face's format: a sequence classifier with one output."""

    def __init__(self, source: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        try:
            model, report = AutoModelForSequenceClassification.from_pretrained(
                source, trust_remote_code=False, output_loading_info=True
            )
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise WorkbenchError(
                f"Can't load {Path(source).name} as BLEURT. Name a folder or Hub model that transformers can open."
            ) from error
        # transformers would fill in a missing head with random weights.
        if model.config.num_labels != 1 or report["missing_keys"]:
            raise WorkbenchError(f"{Path(source).name} is not a BLEURT model: it has no trained head with one output.")
        self._model = model.eval()
        self._most_tokens = min(512, model.config.max_position_embeddings)

    def score(self, predicted: str, gold: str) -> float:
        import torch

        tokens = self._tokenizer(
            [gold], [predicted], truncation=True, max_length=self._most_tokens, return_tensors="pt"
        )
        with torch.no_grad():
            return self._model(**tokens).logits.item()

    def __call__(self, predicted: str, gold: str) -> bool:
        return self.score(predicted, gold) >= THRESHOLD


load = cache(Bleurt)


def judgement(attempt: Attempt, source: str) -> Judgement:
    return Judgement(accepted=[load(source)(*pair) for pair in attempt.marking().pairs], by=judge_name(source))
