"""Which cases go in a step's prompt (CBD sections 3.1 and 3.2, and their ablations)."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from torch import Tensor

from workbench.cases.case import RetrievedCase, curriculum
from workbench.proofs.words import canonical
from workbench.reasoning import models
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import TracedStep


def with_cases(tree: Explanation, step: TracedStep, embedding: Tensor) -> TracedStep:
    """`embedding` is the ProtoNet's, of the step's premises."""
    steering, settings = step.steering, tree.settings
    keep = settings.cases_kept if steering.count is None else steering.count
    if not (keep or settings.cases_kept or steering.pinned):
        return replace(step, retrieved=(), cases=())
    premises = sorted(tree.premises_of(step), key=canonical)
    rng = random.Random(" ".join(premises))
    found = _retrieve(tree, step, embedding, rng)
    usable = [each for each in found if each.case not in steering.dropped]
    kept = curriculum(usable, keep, steering.pinned, _worth(settings.case_ranking, premises))
    if settings.case_order == "shuffled":
        rng.shuffle(kept)
    return replace(step, retrieved=tuple(found), cases=tuple(kept))


def same_premises(some: Sequence[str], others: Sequence[str]) -> bool:
    return set(map(canonical, some)) == set(map(canonical, others))


def _retrieve(tree: Explanation, step: TracedStep, embedding: Tensor, rng: random.Random) -> list[RetrievedCase]:
    """Most similar first, and then any pinned case that was not found."""
    method, count, premises = tree.settings.case_retrieval, tree.settings.cases_retrieved, tree.premises_of(step)
    base = models.case_base(dense=method == "dense")
    if method == "dense":
        embedding = base.embedder.embed([premises])[0]
    pattern = step.pattern if method == "protonet" else step.steering.pattern
    drawn_by = rng if method == "random" else None
    found = base.retrieve(embedding, pattern, count, premises=premises, hypothesis=tree.hypothesis, drawn_by=drawn_by)
    # The user's own cases are meant to give the answer away, so none is left out.
    own = [case for case in tree.own_cases if pattern in (None, case.pattern) or same_premises(case.premises, premises)]
    found = sorted([*base.measure(embedding, own), *found], key=lambda each: -each.similarity)[:count]
    listed = [each.case for each in found]
    return found + base.measure(embedding, [case for case in step.steering.pinned if case not in listed])


def _worth(ranking: str, premises: Sequence[str]) -> Callable[[RetrievedCase], float]:
    if ranking == "cross-encoder":
        return lambda found: models.reranker().relevance(" ".join(premises), " ".join(found.case.sentences))
    return lambda found: found.entropy if ranking == "entropy" else found.similarity
