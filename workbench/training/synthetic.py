"""Rule-made steps, standing in for HiSCG's silver data from Wikipedia."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from workbench.proofs.problem import Problem
from workbench.proofs.step import number_facts

_ARTICLE = r"(?:(?:a|an|the) )?"
_KIND_OF = re.compile(rf"(?P<member>{_ARTICLE}(?P<noun>[a-z ]+)) is a kind of (?P<kind>[a-z ]+)")
_VERBS = "is|has|can|contains|requires|causes|produces|uses|provides|forms|occurs|conducts|absorbs|lives|eats|moves"
_PROPERTY = re.compile(rf"(?P<subject>{_ARTICLE}(?P<noun>[a-z]+(?: [a-z]+)?)) (?P<predicate>(?:{_VERBS}) [^/]+)")
_CAUSES = re.compile(r"(?P<cause>[a-z ]+) causes (?P<effect>[a-z ]+)")


@dataclass(frozen=True)
class SyntheticStep:
    premises: tuple[str, ...]
    conclusion: str
    pattern: str

    def as_problem(self) -> Problem:
        facts = number_facts(self.premises)
        return Problem("synthetic", self.conclusion, facts, f"{' & '.join(facts)} -> hypothesis;")


def synthetic_steps(corpus: Iterable[str], per_rule: int, rng: random.Random) -> list[SyntheticStep]:
    """Up to `per_rule` steps from each rule."""
    facts = sorted(corpus)
    kinds = _matches(_KIND_OF, facts)
    properties = _grouped([match for match in _matches(_PROPERTY, facts) if "kind of" not in match.string], "noun")
    rules = [
        _inherit(kinds, properties, rng),
        _qualify(kinds, properties, rng),
        _pair_members(kinds, rng),
        _chain_causes(_matches(_CAUSES, facts)),
    ]
    steps = []
    for made in map(list, rules):
        steps += rng.sample(made, min(per_rule, len(made)))
    return steps


def _matches(pattern: re.Pattern[str], facts: list[str]) -> list[re.Match[str]]:
    return [match for fact in facts if (match := pattern.fullmatch(fact))]


def _grouped(matches: list[re.Match[str]], group: str) -> dict[str, list[re.Match[str]]]:
    grouped = defaultdict(list)
    for match in matches:
        grouped[match[group]].append(match)
    return grouped


def _inherit(
    kinds: list[re.Match[str]], properties: dict[str, list[re.Match[str]]], rng: random.Random
) -> Iterator[SyntheticStep]:
    for kind in kinds:
        if kind["kind"] in properties:
            fact = rng.choice(properties[kind["kind"]])
            premises = (kind.string, fact.string)
            # The same premises have two conclusions, so only the cases can tell the generator which is wanted.
            if rng.random() < 0.7:
                yield SyntheticStep(premises, f"{kind['member']} {fact['predicate']}", "substitution")
            else:
                yield SyntheticStep(premises, f"{kind.string} that {fact['predicate']}", "conjunction")


def _qualify(
    kinds: list[re.Match[str]], properties: dict[str, list[re.Match[str]]], rng: random.Random
) -> Iterator[SyntheticStep]:
    for kind in kinds:
        if kind["noun"] in properties and rng.random() < 0.3:
            fact = rng.choice(properties[kind["noun"]])
            yield SyntheticStep((kind.string, fact.string), f"{kind.string} that {fact['predicate']}", "conjunction")


def _pair_members(kinds: list[re.Match[str]], rng: random.Random) -> Iterator[SyntheticStep]:
    for kind, members in _grouped(kinds, "kind").items():
        if len(members) > 4:
            first, second = rng.sample(members, 2)
            conclusion = f"{first['member']} and {second['member']} are kinds of {kind}"
            yield SyntheticStep((first.string, second.string), conclusion, "conjunction")


def _chain_causes(causes: list[re.Match[str]]) -> Iterator[SyntheticStep]:
    by_cause = _grouped(causes, "cause")
    for first in causes:
        for second in by_cause.get(first["effect"], []):
            if first["cause"] != second["effect"]:
                conclusion = f"{first['cause']} causes {second['effect']}"
                yield SyntheticStep((first.string, second.string), conclusion, "if_then")
