"""Turning prompts into sentences, and choosing among the generator's candidates."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench.cases.prompts import as_instruction
from workbench.models.language.protocol import Candidate, TextGenerator
from workbench.models.spelling import StandIns, match_spelling
from workbench.proofs.words import canonical, content_stems, repeats_a_premise, words

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Weights beside a candidate's mean log-probability, tuned on dev.
KEEPS_NEEDED_WORDS = 1.0
DROPS_SPENT_WORDS = 0.1
INVENTS_A_WORD = 0.05
FAULT = 10.0


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...]  # the sentences to write from
    make_prompt: Callable[[Sequence[str]], str]  # given the sources as the generator can spell them
    hypothesis: str = ""
    elsewhere: tuple[str, ...] = ()  # the sentences that the result must go on to connect with
    invention_cost: float = INVENTS_A_WORD
    doubt: Callable[[str], float] | None = None  # what the verifier holds against a text, from 0 up


@dataclass(frozen=True)
class Written:
    prompt: str
    text: str
    alternatives: tuple[str, ...]


def write(requests: Sequence[Request], generator: TextGenerator, candidates: int, checked: int = 1) -> list[Written]:
    stand_ins = [StandIns(request.sources, generator.can_spell) for request in requests]
    prompts = [
        _worded(request.make_prompt([names.hide(source) for source in request.sources]), generator)
        for request, names in zip(requests, stand_ins, strict=True)
    ]
    written = []
    for request, names, prompt, beams in zip(
        requests, stand_ins, prompts, generator.generate(prompts, candidates), strict=True
    ):
        context = (request.hypothesis, *request.elsewhere)
        spelled = [
            Candidate(match_spelling(names.reveal(beam.text), request.sources, context), beam.score) for beam in beams
        ]
        ranked = sorted(spelled, key=lambda candidate: -merit(candidate, request))
        first = _after_checking(ranked[:checked], request)
        best, *others = dict.fromkeys(candidate.text for candidate in (first, *ranked))
        written.append(Written(prompt, best, tuple(others)))
    return written


def _after_checking(ranked: Sequence[Candidate], request: Request) -> Candidate:
    """Doubt only lowers a score, so a candidate that is already behind the best need not be checked."""
    if request.doubt is None or len(ranked) == 1:
        return ranked[0]
    best, to_beat = ranked[0], -math.inf
    for candidate in ranked:
        if (score := merit(candidate, request)) <= to_beat:
            break
        if (score := score - request.doubt(candidate.text)) > to_beat:
            best, to_beat = candidate, score
    return best


def _worded(prompt: str, generator: TextGenerator) -> str:
    return generator.frame(as_instruction(prompt) if generator.follows_instructions else str(prompt))


def merit(candidate: Candidate, request: Request) -> float:
    """The generator never sees the hypothesis, so that it can't copy from it. What the tree needs is weighed here."""
    given = content_stems(" ".join(request.sources))
    wanted = content_stems(" ".join((request.hypothesis, *request.elsewhere)))
    stems = content_stems(candidate.text)
    return (
        candidate.score
        + KEEPS_NEEDED_WORDS * _share(given & wanted, stems)
        - DROPS_SPENT_WORDS * _share(given - wanted, stems)
        - request.invention_cost * len(stems - given - wanted)
        - FAULT * _faults(candidate.text, request)
    )


def _faults(text: str, request: Request) -> int:
    return (
        2 * (not words(text))
        + content_stems(text).isdisjoint(content_stems(" ".join(request.sources)))
        + repeats_a_premise(text, request.sources)
        + (canonical(text) == canonical(request.hypothesis))
        + (not set(_NUMBER.findall(text)) <= set(_NUMBER.findall(" ".join(request.sources))))
    )


def _share(stems: frozenset[str], kept: frozenset[str]) -> float:
    return len(stems & kept) / max(len(stems), 1)
