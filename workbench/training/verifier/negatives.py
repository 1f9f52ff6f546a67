"""Ways to break a sound step, and ways to change it that leave it sound."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.proofs.problem import Problem
from workbench.proofs.words import STOP_WORDS, content_stems, stem, token_f1, words

_AUXILIARY = re.compile(r"\b(is|are|was|were|will|can|must|may|should|does|do|did)\b(?! not\b|')")
_NEGATION = re.compile(r"(?<=\bcan)not\b| not\b| never\b")
_VERB = re.compile(r"\b(contain|require|cause|produce|need|mean|eat|use|provide|absorb|live|get|make|occur)s\b")
_OPPOSITES = "increase decrease, increases decreases, more less, high low, higher lower, hot cold, most least, \
positive negative, before after, above below, large small, larger smaller, greater less, faster slower, \
renewable nonrenewable, living nonliving, towards away, same different, older younger, inside outside, always never, \
longer shorter"
_OPPOSITE = {one: other for pair in _OPPOSITES.split(", ") for one, other in (pair.split(), pair.split()[::-1])}
_LINKS = r"is a kind of|is (?:a )?part of|causes|requires|contains|is made of|eats|is \w+er than"
_RELATIONS = [
    re.compile(rf"(?P<first>[^,/]+?) (?P<link>{_LINKS}) (?P<second>[^,/]+?)\.?"),
    re.compile(r"if (?P<first>.+?),? (?P<link>then) (?P<second>.+?)\.?"),
]
_NUMBER = re.compile(r"\b\d+\b")
_FUNCTION_WORDS = STOP_WORDS | set(
    re.findall(r"\w+", "kind something then when from with have their they this which into than some must every")
)


@dataclass(frozen=True)
class Example:
    """A step in lower case, with what its tree offers for changing it."""

    premises: tuple[str, ...]
    conclusion: str
    distractors: tuple[str, ...] = ()
    derivations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the premises of each intermediate

    @classmethod
    def of(cls, premises: Sequence[str], conclusion: str) -> "Example":
        return cls(tuple(map(str.lower, premises)), conclusion.lower())

    @property
    def sentences(self) -> tuple[str, ...]:
        return (*self.premises, self.conclusion)

    def with_sentence(self, index: int, text: str) -> "Example":
        *premises, conclusion = (text if at == index else old for at, old in enumerate(self.sentences))
        return replace(self, premises=tuple(premises), conclusion=conclusion)


def examples_of(problem: Problem) -> Iterator[Example]:
    leaves = problem.reference().leaves
    distractors = tuple(text.lower() for node, text in problem.facts.items() if node not in leaves)
    steps = [Example.of(*step) for step in problem.worked_steps()]
    derivations = {step.conclusion: step.premises for step in steps}
    return (replace(step, distractors=distractors, derivations=derivations) for step in steps)


def swapped(step: Example, rng: random.Random) -> Example | None:
    """A premise gives way to one of the problem's distractors."""
    if not step.distractors:
        return None
    return step.with_sentence(rng.randrange(len(step.premises)), rng.choice(step.distractors))


def dropped(step: Example, rng: random.Random) -> Example | None:
    if len(step.premises) < 2:
        return None
    return replace(step, premises=tuple(rng.sample(step.premises, len(step.premises) - 1)))


def missing_link(step: Example, rng: random.Random) -> Example | None:
    """An intermediate gives way to just one of its own premises, as in a tree that lacks a fact."""
    options = [
        step.with_sentence(at, below)
        for at, premise in enumerate(step.premises)
        for below in step.derivations.get(premise, ())
        if len(step.derivations[premise]) > 1
    ]
    return _any(options, rng)


def negation(step: Example, rng: random.Random) -> Example | None:
    return _change_a_sentence(step, rng, _negated)


def reversed_relation(step: Example, rng: random.Random) -> Example | None:
    return _change_a_sentence(step, rng, _reversed)


def number(step: Example, rng: random.Random) -> Example | None:
    """A number that two sentences share changes in one of them."""
    return _break_a_shared_word(step, rng, _NUMBER.findall, lambda old: [str(int(old) + rng.randint(1, 9))])


def entity(step: Example, rng: random.Random) -> Example | None:
    """A term that two sentences share changes in one of them."""
    used = content_stems(" ".join(step.sentences))
    others = [word for word in _terms(" ".join(step.distractors)) if stem(word) not in used]
    return _break_a_shared_word(step, rng, _terms, lambda _: others)


BREAKS: dict[str, Callable[[Example, random.Random], Example | None]] = {
    "swapped premise": swapped,
    "dropped premise": dropped,
    "missing link": missing_link,
    "negation": negation,
    "reversed relation": reversed_relation,
    "changed number": number,
    "changed entity": entity,
}


def is_barely_changed(broken: Example, step: Example) -> bool:
    """A distractor may only reword the premise that it replaced, and a dropped premise may have added nothing."""
    lost, new = set(step.premises) - set(broken.premises), set(broken.premises) - set(step.premises)
    reworded = any(content_stems(old) <= content_stems(text) for old in lost for text in new)
    return reworded or any(token_f1(text, broken.conclusion) > 0.92 for text in broken.premises)


def still_sound(step: Example, rng: random.Random) -> Iterator[Example]:
    """Without these the verifier would count premises, and distrust any word that it has not seen used."""
    if step.distractors:
        yield replace(step, premises=(*step.premises, rng.choice(step.distractors)))
        yield replace(step, premises=(step.conclusion, *rng.sample(step.distractors, rng.randint(0, 1))))
    for at, premise in enumerate(step.premises):
        if premise in step.derivations and len(step.premises) + len(step.derivations[premise]) < 6:
            yield replace(step, premises=(*step.premises[:at], *step.derivations[premise], *step.premises[at + 1 :]))
        if content_stems(premise) < content_stems(step.conclusion) and " and " in step.conclusion:
            yield replace(step, premises=(step.conclusion,), conclusion=premise)


def _change_a_sentence(step: Example, rng: random.Random, changes: Callable[[str], Iterator[str]]) -> Example | None:
    return _any([step.with_sentence(at, new) for at, old in enumerate(step.sentences) for new in changes(old)], rng)


def _negated(text: str) -> Iterator[str]:
    if _NEGATION.search(text):
        yield _NEGATION.sub("", text, count=1)
        return
    for match in _AUXILIARY.finditer(text):
        yield f"{text[: match.end()]}{'' if match[0] == 'can' else ' '}not{text[match.end() :]}"
    if _VERB.search(text):
        yield _VERB.sub(r"does not \1", text, count=1)
    for word in dict.fromkeys(words(text)):
        if word in _OPPOSITE and _OPPOSITE[word] not in text:
            yield _replace_word(text, word, _OPPOSITE[word])


def _reversed(text: str) -> Iterator[str]:
    for relation in _RELATIONS:
        if (match := relation.fullmatch(text)) and not match["first"].startswith(("if ", "when ", "as ")):
            yield f"{text[: match.start('first')]}{match['second']} {match['link']} {match['first']}"


def _break_a_shared_word(
    step: Example, rng: random.Random, find: Callable[[str], list[str]], others: Callable[[str], list[str]]
) -> Example | None:
    found = [find(text) for text in step.sentences]
    shared = [
        (at, word)
        for at, terms in enumerate(found)
        for word in terms
        if sum(stem(word) in map(stem, other) for other in found) == 2
    ]
    if not shared:
        return None
    at, word = rng.choice(shared)
    if not (replacements := others(word)):
        return None
    return step.with_sentence(at, _replace_word(step.sentences[at], word, rng.choice(replacements)))


def _terms(text: str) -> list[str]:
    return [word for word in words(text) if len(word) > 3 and word not in _FUNCTION_WORDS]


def _replace_word(text: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}\b", new, text)


def _any(options: Sequence[Example], rng: random.Random) -> Example | None:
    return rng.choice(options) if options else None
