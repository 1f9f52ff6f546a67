"""How far a figure, or the gap between two runs, could be chance."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from workbench.evaluation.metrics import Scores

RESAMPLES = 2000


@dataclass(frozen=True)
class Interval:
    """A mean, and its 95% percentile bootstrap interval over trees, in points out of 100."""

    mean: float
    low: float
    high: float


def intervals(scores: Sequence[Scores], baseline: Sequence[Scores] | None = None) -> dict[str, Interval]:
    """Of each figure or, given the `baseline`'s scores on the same problems, of the gain over it."""
    table = _table(scores) if baseline is None else _table(scores) - _table(baseline)  # [tree, figure]
    # Trees with the same scores are drawn as one, so the cost hardly grows with the run.
    rows, counts = np.unique(table, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(table), counts / len(table), RESAMPLES)
    low, high = np.percentile(drawn @ rows / len(table), [2.5, 97.5], axis=0).tolist()
    return dict(
        zip((field.name for field in fields(Scores)), map(Interval, table.mean(0).tolist(), low, high), strict=True)
    )


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided p-value that a tree is as likely to be fixed as broken."""
    from scipy.stats import binomtest  # slow to import, and `analyze` does not compare

    return float(binomtest(fixed, fixed + broken).pvalue) if fixed + broken else 1.0


def _table(scores: Sequence[Scores]) -> np.ndarray:
    return 100 * np.array([list(vars(tree).values()) for tree in scores], dtype=float)
