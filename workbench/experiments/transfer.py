"""HiSCG's table 5: choosing the two facts of a single step, on data from outside EntailmentBank."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import ndcg_score
from tqdm import tqdm

from workbench.errors import WorkbenchError
from workbench.evaluation.significance import Interval
from workbench.experiments.outside import Chain, eobqa_questions, qasc_steps
from workbench.experiments.runs import with_interval
from workbench.experiments.tables import table
from workbench.models.controller.panel import SETS_SCORED
from workbench.reasoning import models
from workbench.reasoning.selection import Selector
from workbench.reasoning.settings import Settings
from workbench.training.verifier.negatives import Example


def report(eobqa: Path | None = None, qasc: Path | None = None) -> Iterator[str]:
    if not (eobqa or qasc):
        raise WorkbenchError("Give --eobqa, --qasc or both.")
    if eobqa:
        yield from _rank_chains(eobqa_questions(eobqa))
    if qasc:
        yield from _pick_pairs(list(qasc_steps(qasc, distractors=8)))


def _rank_chains(questions: Sequence[Sequence[Chain]]) -> Iterator[str]:
    """Tied chains share the credit."""
    rankers: dict[str, Callable[[Sequence[Chain]], Sequence[float]]] = {
        "controller": _chain_probabilities,
        "verifier": _validities,
        "chance": lambda chains: [0.0] * len(chains),
    }

    def row(name: str) -> list[str]:
        ranked = [([[chain.valid for chain in chains]], [rankers[name](chains)]) for chains in questions]
        return [name, *(_mean([ndcg_score(*pair, k=cut_off) for pair in ranked]) for cut_off in (1, None))]

    yield from table([f"eOBQA, {len(questions)} questions", "P@1", "NDCG"], map(row, rankers))


def _pick_pairs(steps: Sequence[Example]) -> Iterator[str]:
    pickers = {"controller": _likeliest_pair, "the two nearest, by the untuned encoder": _nearest_two}
    rows = (
        [name, _mean([pick(step) == set(step.premises) for step in tqdm(steps, "Choosing", leave=False)])]
        for name, pick in pickers.items()
    )
    yield from table([f"QASC, {len(steps)} questions", "both facts right"], rows)


def _validities(chains: Sequence[Chain]) -> list[float]:
    return models.verifier().validity([(chain.facts, chain.hypothesis) for chain in chains])


def _chain_probabilities(chains: Sequence[Chain]) -> list[float]:
    facts = [fact for chain in chains for fact in chain.facts]
    return [_leaf_sets(chain.hypothesis, facts).get(frozenset(chain.facts), 0.0) for chain in chains]


def _likeliest_pair(step: Example) -> frozenset[str]:
    sets = _leaf_sets(step.conclusion, [*step.premises, *step.distractors])
    return next((leaves for leaves in sets if len(leaves) == 2), frozenset())


def _nearest_two(step: Example) -> frozenset[str]:
    facts = sorted([*step.premises, *step.distractors])
    vectors = models.encoder(False).embed([step.conclusion, *facts])
    return frozenset(facts[row] for row in (vectors[1:] @ vectors[0]).topk(2).indices.tolist())


def _leaf_sets(hypothesis: str, facts: Sequence[str]) -> dict[frozenset[str], float]:
    """Likeliest first."""
    selector = Selector(Settings(fact_threshold=0.0))
    choices, _ = selector.choose(hypothesis, {fact: fact for fact in facts}, (), {}, SETS_SCORED)
    return {frozenset(leaves.nodes): leaves.probability for leaves in choices}


def _mean(values: Sequence[float]) -> str:
    points = 100 * np.array(values, dtype=float)
    low, high = bootstrap([points], np.mean, method="percentile", rng=0).confidence_interval
    return with_interval(Interval(points.mean(), low, high))
