"""How well the verifier tells sound steps from broken ones, beside an NLI model that is not tuned."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from workbench.data import bank
from workbench.experiments.outside import qasc_steps
from workbench.experiments.tables import table
from workbench.models.checkpoint import Backbone
from workbench.models.verifier import Claim, as_pair
from workbench.reasoning import models
from workbench.reasoning.trace import SUPPORTED_FROM
from workbench.training.verifier.negatives import BREAKS, Example, examples_of, swapped

UNTUNED = Backbone("cross-encoder/nli-deberta-v3-small", "fa2804872c3b4bd748f38c0185cc85775361e735")
Judge = Callable[[Sequence[Claim]], list[float]]


def report(qasc: Path | None = None) -> Iterator[str]:
    """Each sound step is broken once in each way that it can be, with no check that the break made it unsound."""
    rng = random.Random(0)
    dev = [step for problem in bank.load_split("dev", 2) for step in examples_of(problem)]
    pairs = {kind: [(step, bad) for step in dev if (bad := breaks(step, rng))] for kind, breaks in BREAKS.items()}
    if qasc:
        pairs["QASC, swapped premise"] = [(step, bad) for step in qasc_steps(qasc, 5) if (bad := swapped(step, rng))]
    steps = [step for found in pairs.values() for pair in found for step in pair]
    ours, theirs = (_judged(steps, judge) for judge in (models.verifier().validity, _untuned()))

    def figures(kind: str, scores: dict[tuple[str, ...], float]) -> list[str]:
        sound, broken = (np.array([scores[pair[side].sentences] for pair in pairs[kind]]) for side in (0, 1))
        auc = roc_auc_score([1] * len(sound) + [0] * len(broken), [*sound, *broken])
        return [f"{auc:.3f}", f"{np.mean(sound >= SUPPORTED_FROM):.0%} / {np.mean(broken >= SUPPORTED_FROM):.0%}"]

    header = ["negative", "pairs", "AUC", "sound / broken accepted", "untuned AUC", "untuned accepted"]
    rows = ([kind, len(pairs[kind]), *figures(kind, ours), *figures(kind, theirs)] for kind in pairs if pairs[kind])
    yield from table(header, rows)
    mixed = [pair for kind in BREAKS for pair in pairs[kind]]
    errors = [
        _calibration_error([scores[step.sentences] for pair in mixed for step in pair]) for scores in (ours, theirs)
    ]
    yield "Expected calibration error over the dev pairs, in 10 bins: {:.3f} (untuned {:.3f}).".format(*errors)


def _calibration_error(sound_then_broken: Sequence[float]) -> float:
    scores = np.array(sound_then_broken)
    gaps = scores - np.resize([1, 0], len(scores))
    return float(np.abs(np.bincount(np.minimum(10 * scores, 9).astype(int), gaps)).sum() / len(scores))


def _judged(steps: Sequence[Example], judge: Judge) -> dict[tuple[str, ...], float]:
    distinct = sorted({step.sentences for step in steps}, key=lambda texts: (len(" ".join(texts)), texts))
    batches = [distinct[start : start + 16] for start in range(0, len(distinct), 16)]
    scores = (score for batch in tqdm(batches, "Judging") for score in judge([(s[:-1], s[-1]) for s in batch]))
    return dict(zip(distinct, scores, strict=True))


def _untuned() -> Judge:
    tokenizer = UNTUNED.load(AutoTokenizer.from_pretrained)
    model = UNTUNED.load(AutoModelForSequenceClassification.from_pretrained).eval()

    @torch.no_grad()
    def judge(claims: Sequence[Claim]) -> list[float]:
        given, concluded = zip(*(as_pair(*claim) for claim in claims), strict=True)
        logits = model(**tokenizer(list(given), list(concluded), padding=True, return_tensors="pt")).logits
        return logits.softmax(-1)[:, model.config.label2id["entailment"]].tolist()

    return judge
