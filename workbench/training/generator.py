"""Train the generator on every prompt that it will be given: cases, `connection:`, abduction and statements."""

import random
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import torch
from torch import Tensor

from workbench.cases import prompts
from workbench.cases.base import CaseBase, bank_cases, starter_cases
from workbench.cases.case import curriculum
from workbench.data import bank, starter
from workbench.models.checkpoint import Backbone
from workbench.models.network import check_length
from workbench.models.protonet import ProtoNet
from workbench.models.reference import load_model, load_tokenizer, most_tokens
from workbench.models.spelling import stand_in
from workbench.proofs.problem import Problem
from workbench.proofs.step import PATTERNS
from workbench.proofs.words import STOP_WORDS, WORD, content_stems, words
from workbench.training.job import Job
from workbench.training.loop import add_adapter, fit, fit_stage, in_batches, save_adapter, save_config
from workbench.training.synthetic import synthetic_steps

BACKBONE = Backbone("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab")
SYNTHETIC_PER_RULE = 200
_SYLLABLES = re.findall("..", "kalomiratevuzendorabishugopenaliwoty")


@dataclass(frozen=True)
class Lesson:
    """A step to learn from."""

    premises: tuple[str, ...]
    conclusion: str
    hypothesis: str = ""
    pattern: str = ""


class Curriculum:
    """Draws each epoch's prompts afresh, so a step is seen under every prompt, in several orders and spellings."""

    def __init__(self, job: Job) -> None:
        self.protonet = protonet = ProtoNet.load(job.find("protonet"))
        self.starter_base = CaseBase(starter_cases(), protonet)
        self.full_base = CaseBase((bank_cases() if job.uses_bank else []) + starter_cases(), protonet)
        self.corpus = job.facts_for_synthetic_steps()
        science, everyday = job.science_trees(1), job.other_trees()
        self.science = _lessons(science, bank.pattern_labels("train"))
        self.everyday = _lessons(everyday, {})
        self.everyday += [Lesson(case.premises, case.conclusion, "", case.pattern) for case in starter_cases()]
        self.everyday_questions = [problem for problem in starter.training_problems() if problem.question]
        self.everyday_questions += filter(_restates_its_question, job.own_trees)
        self.questions = list(filter(_restates_its_question, science)) + self.everyday_questions
        self.science_share = 1.0
        self._embeddings: dict[tuple[str, ...], Tensor] = {}

    def turn_to_everyday_text(self) -> None:
        """For the last stage: more text from outside science, and only statements that add and drop nothing."""
        self.everyday += [Lesson(premises, text, "", pattern) for premises, text, pattern in starter.training_steps()]
        self.questions = self.everyday_questions + starter.training_statements()
        self.science_share = 0.4

    def draw(self, rng: random.Random) -> Iterator[tuple[str, str]]:
        silver = [
            Lesson(step.premises, step.conclusion, "", step.pattern)
            for step in synthetic_steps(self.corpus, SYNTHETIC_PER_RULE, rng)
        ]
        lessons = self.science + self.everyday + silver
        if self.science_share < 1:
            lessons = self.everyday + [lesson for lesson in self.science + silver if rng.random() < self.science_share]
        unseen = list(dict.fromkeys(lesson.premises for lesson in lessons if lesson.premises not in self._embeddings))
        if unseen:
            self._embeddings.update(zip(unseen, self.protonet.embed(unseen), strict=True))
        for lesson in lessons:
            yield self._with_cases(lesson, rng) if rng.random() < 0.55 else _connection(_vary(lesson, rng))
            if rng.random() < 0.25 and len(lesson.premises) > 1:
                yield _abduction(_vary(lesson, rng))
        for problem in self.questions:
            yield _statement(problem, rng)

    def _with_cases(self, lesson: Lesson, rng: random.Random) -> tuple[str, str]:
        embedding = self._embeddings[lesson.premises]
        pattern = lesson.pattern or PATTERNS[int(self.protonet.probabilities(embedding[None]).argmax())]
        # A fresh install has only the starter pack, so the generator must learn to use that too.
        base = self.starter_base if rng.random() < 0.25 else self.full_base
        retrieved = base.retrieve(embedding, pattern, 10, premises=lesson.premises, hypothesis=lesson.hypothesis)
        kept = curriculum(retrieved, rng.choice([1, 2, 3, 3, 3]))
        varied = _vary(lesson, rng)
        return prompts.case_prompt(varied.premises, [found.case for found in kept]), varied.conclusion


def train(job: Job) -> None:
    backbone = job.backbone or BACKBONE
    # Dropout's random numbers would take a third of the time on a CPU; the redrawn prompts regularise instead.
    model = add_adapter(load_model(backbone, "text", dropout=False), rank=48, job=job)
    tokenizer, lessons = load_tokenizer(backbone), Curriculum(job)
    readable = most_tokens(model.get_base_model(), tokenizer)

    def make_batches(rng: random.Random) -> list[list[tuple[str, str]]]:
        return in_batches(list(lessons.draw(rng)), 16, rng, length=lambda pair: (len(pair[0]) + 3 * len(pair[1])) // 16)

    def loss_of(batch: Sequence[tuple[str, str]]) -> Tensor:
        sources, targets = (
            tokenizer(list(texts), padding=True, pad_to_multiple_of=4, return_tensors="pt").to(model.device)
            for texts in zip(*batch, strict=True)
        )
        check_length(readable, sources.input_ids.shape[1], "generator")
        labels = torch.where(targets.attention_mask.bool(), targets.input_ids, -100)
        with job.accelerator.autocast():
            return model(sources.input_ids, attention_mask=sources.attention_mask, labels=labels, use_cache=False).loss

    fit_stage(model, make_batches, loss_of, job=job, name="generator", epochs=7, learning_rate=1e-3)
    lessons.turn_to_everyday_text()
    fit(model, make_batches, loss_of, job=job, name="generator-everyday", epochs=3, learning_rate=5e-4)
    save_adapter(model, job.out / "generator")
    save_config(job.out / "generator", {"backbone": asdict(backbone), "seed": job.seed})
    shutil.rmtree(job.stage("generator"))


def _lessons(problems: list[Problem], labels: dict[tuple[str, int], str]) -> list[Lesson]:
    return [
        Lesson(premises, conclusion, problem.hypothesis, labels.get((problem.id, position), ""))
        for problem in problems
        for position, (premises, conclusion) in enumerate(problem.worked_steps())
    ]


def _restates_its_question(problem: Problem) -> bool:
    """Many hypotheses add to their question and answer. Those would teach the generator to invent."""
    if not (problem.question and problem.answer):
        return False
    stems, answer = content_stems(problem.hypothesis), content_stems(problem.answer)
    added = stems - content_stems(problem.question) - answer
    return len(added) <= 1 and len(answer & stems) >= 0.7 * len(answer) and len(problem.question) < 300


def _connection(lesson: Lesson) -> tuple[str, str]:
    return prompts.connection_prompt(lesson.premises), lesson.conclusion


def _abduction(lesson: Lesson) -> tuple[str, str]:
    missing, *known = lesson.premises
    return prompts.abduction_prompt(known, lesson.conclusion), missing


def _statement(problem: Problem, rng: random.Random) -> tuple[str, str]:
    lesson = Lesson((problem.question, problem.answer), _as_sentence(problem.hypothesis))
    if rng.random() < 0.3:
        lesson = _rename(lesson, rng)
    return prompts.statement_prompt(*lesson.premises), lesson.conclusion


def _vary(lesson: Lesson, rng: random.Random) -> Lesson:
    """The same step as a user might write it: in another order, with capitals, or about something unheard of."""
    lesson = replace(lesson, premises=tuple(rng.sample(lesson.premises, len(lesson.premises))))
    if rng.random() < (0.2 if lesson.conclusion.islower() else 0.5):
        lesson = _rename(lesson, rng)
    if rng.random() < 0.2:
        return Lesson(tuple(map(_as_sentence, lesson.premises)), _as_sentence(lesson.conclusion))
    return lesson


def _rename(lesson: Lesson, rng: random.Random) -> Lesson:
    """Swap one word that the conclusion copies for a made-up one, which can only be got right by copying."""
    given = set(words(" ".join(lesson.premises))) - STOP_WORDS
    copied = [word for word in WORD.findall(lesson.conclusion) if word.lower() in given]
    candidates = [word for word in copied if len(word) > 4 or word.isdigit()]
    if not candidates:
        return lesson
    old = rng.choice(candidates)
    name = "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))).capitalize()
    new = str(rng.randint(2, 9999)) if old.isdigit() else rng.choice([name, name, stand_in(rng.randint(1, 6))])
    *premises, conclusion = (
        re.sub(rf"\b{re.escape(old)}\b", new, text, flags=re.IGNORECASE)
        for text in (*lesson.premises, lesson.conclusion)
    )
    return Lesson(tuple(premises), conclusion)


def _as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].rstrip('. ')}."
