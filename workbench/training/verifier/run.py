"""Train the verifier on sound steps and broken ones, and calibrate it on steps that it never saw."""

import random
import shutil
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from workbench.data import starter
from workbench.models.checkpoint import Backbone
from workbench.models.network import check_length
from workbench.models.reference import load_model, load_tokenizer, most_tokens
from workbench.models.verifier import as_pair, entailment_label, entailment_log_odds
from workbench.proofs.problem import Problem
from workbench.training.job import Job
from workbench.training.loop import add_adapter, fit, fit_stage, in_batches, save_adapter, save_config
from workbench.training.verifier import comparisons
from workbench.training.verifier.negatives import BREAKS, Example, examples_of, is_barely_changed, still_sound

BACKBONE = Backbone("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
COMPARISONS_AN_EPOCH = 700
HELD_OUT_ONE_IN = 25
REVISED_SHARE = 0.15  # of the first stage's steps, in each epoch of the second
# The chance that a step is broken in each way in an epoch, where it can be.
_CHANCES = {
    "swapped premise": 0.65,
    "dropped premise": 0.12,
    "missing link": 0.35,
    "negation": 0.15,
    "reversed relation": 0.12,
    "changed number": 0.5,
    "changed entity": 0.15,
}
_OTHER_PREMISES = {"swapped premise", "dropped premise", "missing link"}

Labelled = tuple[Example, bool]
Source = tuple[Example, Sequence[Example]]  # a sound step, and any model-written ways to break it


def first_sources(problems: Sequence[Problem]) -> list[Source]:
    steps = starter.labelled_steps() + starter.training_steps()
    written = _lone_steps([(premises, text, []) for premises, text, _ in steps] + starter.contrasts("contrasts"))
    return _steps_of(problems) + written


def _steps_of(problems: Sequence[Problem]) -> list[Source]:
    return [(step, ()) for problem in problems for step in examples_of(problem)]


def _lone_steps(contrasts: Sequence[starter.Contrast]) -> list[Source]:
    """Each borrows its distractors from the steps written after it, which tend to share its subject."""
    found: list[Source] = []
    for at, (premises, conclusion, breaks) in enumerate(contrasts):
        step = Example.of(premises, conclusion)
        borrowed = tuple(text.lower() for others, _, _ in contrasts[at + 1 : at + 3] for text in others)
        broken = [step.with_sentence(index, text.lower()) for index, text in breaks]
        found.append((replace(step, distractors=borrowed), broken))
    return found


def draw(steps: Sequence[Source], rng: random.Random) -> Iterator[Labelled]:
    for step, written in steps:
        yield step, True
        if rng.random() < 0.25 and (variants := list(still_sound(step, rng))):
            yield rng.choice(variants), True
        if written:
            yield step, True
            yield from ((broken, False) for broken in written)
        for kind, chance in _CHANCES.items():
            broken = BREAKS[kind](step, rng) if rng.random() < (chance / 3 if written else chance) else None
            if broken and not (kind in _OTHER_PREMISES and is_barely_changed(broken, step)):
                yield broken, False


def train(job: Job) -> None:
    backbone = job.backbone or BACKBONE
    first = first_sources(job.science_trees(2) + job.other_trees())
    harder = _lone_steps(starter.contrasts("harder_contrasts")) + _steps_of(job.other_trees())
    model = add_adapter(load_model(backbone, "labels", dropout=False), rank=32, job=job)  # dropout is slow on a CPU
    tokenizer, entailment = load_tokenizer(backbone), entailment_label(model.config.label2id, backbone)
    readable = most_tokens(model.get_base_model(), tokenizer)

    def batches_of(examples: list[Labelled], rng: random.Random) -> list[list[Labelled]]:
        shuffled = [
            (replace(step, premises=tuple(rng.sample(step.premises, len(step.premises)))), sound)
            for step, sound in examples
        ]
        return in_batches(shuffled, 32, rng, length=lambda pair: len(" ".join(pair[0].sentences).split()) // 3)

    def epoch(rng: random.Random, share: float = 1.0, added: Sequence[Source] = ()) -> list[list[Labelled]]:
        steps = [*rng.sample(first, round(share * len(first))), *added]
        rules = rng.choices([comparisons.threshold, comparisons.order], [3, 1], k=round(share * COMPARISONS_AN_EPOCH))
        learned = [source for source in steps if not _is_held_out(source[0])]
        return batches_of([*draw(learned, rng), *(rule(rng) for rule in rules)], rng)

    def log_odds(batch: Sequence[Labelled]) -> tuple[Tensor, Tensor]:
        given, concluded = zip(*(as_pair(step.premises, step.conclusion) for step, _ in batch), strict=True)
        tokens = tokenizer(list(given), list(concluded), padding=True, pad_to_multiple_of=4, return_tensors="pt")
        check_length(readable, tokens.input_ids.shape[1], "verifier")
        with job.accelerator.autocast():
            logits = model(**tokens.to(model.device)).logits.cpu()
        labels = torch.tensor([float(sound) for _, sound in batch])
        return entailment_log_odds(logits, entailment), labels

    def loss_of(batch: Sequence[Labelled]) -> Tensor:
        return binary_cross_entropy_with_logits(*log_odds(batch))

    fit_stage(model, epoch, loss_of, job=job, name="verifier", epochs=3, learning_rate=1e-3)
    second_stage = partial(epoch, share=REVISED_SHARE, added=harder)
    fit(model, second_stage, loss_of, job=job, name="verifier-harder", epochs=2, learning_rate=6e-4)
    rng, held_out = random.Random(job.seed), [source for source in first + harder if _is_held_out(source[0])]
    with torch.no_grad():
        judged = [log_odds(batch) for batch in batches_of([*draw(held_out or first, rng)], rng)]
    calibration = platt_scaling(*(torch.cat(column) for column in zip(*judged, strict=True)))
    save_adapter(model, job.out / "verifier")
    save_config(job.out / "verifier", {"backbone": asdict(backbone), "seed": job.seed, "calibration": calibration})
    shutil.rmtree(job.stage("verifier"))


def platt_scaling(log_odds: Tensor, labels: Tensor) -> tuple[float, float]:
    """The scale and bias that make the log-odds true where half of all steps are sound."""
    fitted = LogisticRegression(class_weight="balanced").fit(log_odds[:, None].numpy(), labels.numpy())
    return round(float(fitted.coef_[0, 0]), 4), round(float(fitted.intercept_[0]), 4)


def _is_held_out(step: Example) -> bool:
    return zlib.crc32(step.conclusion.encode()) % HELD_OUT_ONE_IN == 0
