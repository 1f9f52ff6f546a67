"""Two runs on the problems that they share."""

from collections import Counter

from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import Analysis, Example
from workbench.evaluation.metrics import mean_percentages
from workbench.evaluation.significance import intervals, mcnemar

_CHANGES = {(False, True): "fixed", (True, False): "broken", (True, True): "both_right", (False, False): "both_wrong"}


class Comparison:
    """`run` against `baseline`: a tree is fixed if only `run` has it all correct."""

    def __init__(self, run: Analysis, baseline: Analysis) -> None:
        if run.judge != baseline.judge:
            raise WorkbenchError(f"These runs have different judges: {run.judge}, and {baseline.judge}.")
        ours, theirs = _by_problem(run), _by_problem(baseline)
        pairs = [(example, theirs[problem]) for problem, example in ours.items() if problem in theirs]
        if not pairs:
            raise WorkbenchError("These runs share no scored problem, so they can't be compared.")
        self.baseline = baseline
        self.partner = {example.position: other.position for example, other in pairs}
        self.change = {example.position: _CHANGES[other.right, example.right] for example, other in pairs}
        self.counts = dict.fromkeys(_CHANGES.values(), 0) | Counter(self.change.values())
        self.p_value = mcnemar(self.counts["fixed"], self.counts["broken"])
        after, before = ([example.scores for example in side if example.scores] for side in zip(*pairs, strict=True))
        self.after, self.before, self.gains = (
            mean_percentages(after),
            mean_percentages(before),
            intervals(after, before),
        )


def _by_problem(analysis: Analysis) -> dict[tuple[str, str, int], Example]:
    """Ids repeat, even in EntailmentBank, so repeats are paired in their order."""
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for position, problem in enumerate(analysis.problems):
        seen[key := (problem.id, problem.hypothesis)] += 1
        if problem.proof and position in analysis.examples:
            found[(*key, seen[key])] = analysis.examples[position]
    return found
