"""A run, scored and flagged tree by tree, and cut into the slices that the overview shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.errors import WorkbenchError
from workbench.evaluation import sources
from workbench.evaluation.flags import FLAGS, NEED_THE_VERIFIER, Finding, find_flags, leaf_texts
from workbench.evaluation.metrics import JUDGE_NAME, Marking, Scores, mean_percentages
from workbench.evaluation.predictions import Attempt, copying_note
from workbench.evaluation.record import Row, Run
from workbench.evaluation.significance import Interval, intervals
from workbench.proofs.step import ROOT, leaves_below

# The sunburst's rings (HiSCG figure 7). A wrong tree goes to the first cause that it has.
ERRORS = {
    "step": "Step error",
    "both": "Step and intermediates",
    "wording": "Intermediates error",
    "valid": "Differs, yet verifies",
}
MEANINGS = {
    "step": "The facts, or how they are combined, differ from the gold tree's.",
    "both": "A step error, and an intermediate is badly worded too.",
    "wording": "Every step is the gold one, but an intermediate is badly worded.",
    "valid": "A valid alternative with no flag on its wording. The scorer may be underrating it.",
    "other_wording": "The judge rejects an intermediate, and no flag says why.",
    "twin_fact": "The right fact, under an id or spelling that the scorer counts as another.",
    "alignment": "The gold tree's shape, which the scorer's alignment can't match.",
}
_STEP_CAUSES = ("malformed", "retrieval_miss", "missing_leaf", "distractor_used", "wrong_step")
_WORDING_CAUSES = ("repeated_premise", "early_hypothesis", "dropped_detail", "hallucination")
# The values from which a facet's last bar takes all the rest.
_LAST_BAR = {"leaves": 7, "depth": 5, "width": 4}


@dataclass(frozen=True)
class Example:
    position: int  # in the run
    attempt: Attempt
    scores: Scores | None  # None without a gold tree
    findings: tuple[Finding, ...]
    slices: frozenset[str]  # each is `facet:value`
    gold_steps: tuple[tuple[str, bool], ...]  # a slice for each gold step's width and pattern, and whether it was made

    @cached_property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if f"flag:{flag}" in self.slices]

    @property
    def right(self) -> bool:
        return "result:right" in self.slices

    @cached_property
    def text(self) -> str:
        """What a search looks through."""
        attempt, gold = self.attempt, self.attempt.gold
        leaves = [*leaf_texts(attempt.proof, attempt.facts), *leaf_texts(gold.proof, gold.facts)]
        return " ".join(
            [gold.id, gold.question, gold.hypothesis, attempt.proof, gold.proof, *leaves, *self.flags]
        ).lower()


@dataclass(frozen=True)
class Bar:
    slice: str
    right: int
    total: int


class Analysis:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.problems = sources.problems_of(run.source, run.task)
        if len(self.problems) != len(run.rows):
            raise WorkbenchError(f"This run has {len(run.rows)} rows for {len(self.problems)} problems.")
        self.rows = {position: row for position, row in enumerate(run.rows) if row}
        # One judge and one verifier give all of a run's figures, or none of them.
        judges = {row.bleurt and row.bleurt.by for row in self.rows.values()}
        self.judge = (judges.pop() if run.judge == "bleurt" and len(judges) == 1 else None) or JUDGE_NAME
        checkers = {row.checks and row.checks.by for row in self.rows.values()}
        self.checked_by = checkers.pop() if len(checkers) == 1 else None
        self.examples = {position: self._example(position, row) for position, row in self.rows.items()}
        self.scores = [example.scores for example in self.examples.values() if example.scores]

    def attempt(self, position: int) -> Attempt:
        row = self.rows[position]
        return Attempt(row.proof, self.problems[position], (row.facts or {}) if self.run.task == 3 else None)

    def marking(self, position: int) -> Marking:
        attempt, judgement = self.attempt(position), self.rows[position].bleurt
        if self.judge == JUDGE_NAME or judgement is None:
            return attempt.marking()
        accepted = dict(zip(attempt.marking().pairs, judgement.accepted, strict=False))
        return attempt.marking(lambda predicted, gold: accepted.get((predicted, gold), False))

    def validity(self, position: int) -> list[float | None] | None:
        checks = self.rows[position].checks
        return checks.validity if checks and self.checked_by else None

    @cached_property
    def figures(self) -> dict[str, Interval]:
        return intervals(self.scores) if self.scores else {}

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of trees in each slice."""
        return Counter(name for example in self.examples.values() for name in example.slices)

    @cached_property
    def copying(self) -> str:
        return copying_note([example.attempt for example in self.examples.values()])

    @property
    def flag_counts(self) -> dict[str, int | None]:
        """None for a flag that has not been looked for."""
        return {
            flag: self.counts[f"flag:{flag}"] if self.checked_by or flag not in NEED_THE_VERIFIER else None
            for flag in FLAGS
        }

    @property
    def errors(self) -> dict[str, dict[str, int]]:
        """The wrong trees by kind of error, and then by first cause."""
        causes = {name.removeprefix("error:"): n for name, n in self.counts.most_common() if name.startswith("error:")}
        order = (*_STEP_CAUSES, *_WORDING_CAUSES, "twin_fact", "other_wording", "alignment")
        return {
            kind: {cause: causes[f"{kind}/{cause}"] for cause in order if f"{kind}/{cause}" in causes}
            for kind in ERRORS
            if kind in causes
        }

    @cached_property
    def bars(self) -> dict[str, list[Bar]]:
        """Overall AllCorrect by the gold tree's size, and the share of gold steps made by their kind."""
        outcomes = Counter(step for example in self.examples.values() for step in example.gold_steps)
        outcomes.update(
            (name, example.right)
            for example in self.examples.values()
            for name in example.slices
            if name.startswith(("leaves:", "depth:"))
        )
        found = [
            Bar(name, outcomes[name, True], outcomes[name, True] + outcomes[name, False])
            for name in sorted({name for name, _ in outcomes})
        ]
        facets = ("leaves", "depth", "pattern", "width")
        return {facet: [bar for bar in found if bar.slice.startswith(f"{facet}:")] for facet in facets}

    def to_dict(self) -> dict[str, object]:
        return {
            "flags": {flag: count for flag, count in self.flag_counts.items() if count is not None},
            "trees": len(self.examples),
            "judge": self.judge,
            "scores": mean_percentages(self.scores) if self.scores else {},
            "intervals": {name: [figure.low, figure.high] for name, figure in self.figures.items()},
            "errors": self.errors,
            "accuracy": {
                facet: {bar.slice.partition(":")[2]: {"right": bar.right, "total": bar.total} for bar in bars}
                for facet, bars in self.bars.items()
            },
            "examples": [
                {
                    "id": example.attempt.gold.id,
                    "right": example.right,
                    "flags": [
                        {"flag": found.name, "step": None if found.step is None else found.step + 1, "why": found.text}
                        for found in example.findings
                    ],
                }
                for example in self.examples.values()
            ],
        }

    def _example(self, position: int, row: Row) -> Example:
        attempt, marking, validity = self.attempt(position), self.marking(position), self.validity(position)
        if validity is not None and len(validity) != len(marking.predicted):
            raise WorkbenchError(f"Tree {position + 1} of this run does not have one validity for each step.")
        findings = tuple(find_flags(attempt, marking, validity))
        slices = {f"flag:{finding.name}" for finding in findings}
        if not attempt.gold.proof:
            return Example(position, attempt, None, findings, frozenset(slices), ())
        scores = marking.scores()
        made = [signature in marking.our_steps for signature in marking.gold_steps]
        patterns = row.checks.patterns if row.checks and self.checked_by else []
        gold_steps = (
            *zip((_slice("width", len(step.premises)) for step in marking.reference), made, strict=True),
            *zip((f"pattern:{pattern}" for pattern in patterns), made, strict=False),
        )
        slices |= {name for name, _ in gold_steps} | {*_size(marking), *_outcome(scores, marking, findings)}
        return Example(position, attempt, scores, findings, frozenset(slices), gold_steps)


def _slice(facet: str, value: int) -> str:
    return f"{facet}:{value}" if value < _LAST_BAR[facet] else f"{facet}:{_LAST_BAR[facet]}+"


def _size(marking: Marking) -> tuple[str, str]:
    depth: dict[str, int] = {}
    for step in marking.reference:
        depth[step.id] = 1 + max(depth.get(node, 0) for node in step.premises)
    return _slice("leaves", len(marking.gold_leaves)), _slice("depth", depth[ROOT])


def _outcome(scores: Scores, marking: Marking, findings: Sequence[Finding]) -> Iterator[str]:
    if scores.overall_all_correct:
        yield "result:right"
        return
    yield "result:wrong"
    yield from (f"lost:{name}" for name in ("leaves", "steps", "intermediates") if getattr(scores, f"{name}_f1") < 1)
    flags = {finding.name for finding in findings}
    step_cause = None
    if scores.leaves_f1 < 1 or scores.steps_f1 < 1:
        step_cause = next(
            filter(flags.__contains__, _STEP_CAUSES), "twin_fact" if scores.leaves_f1 < 1 else "alignment"
        )
    # Wrong steps nearly always cost Intermediates too. That is a fault of wording only if the words show one.
    wording_cause = next(filter(flags.__contains__, _WORDING_CAUSES), None)
    if "valid_alternative" in flags and not wording_cause:
        kind = "valid"
    elif step_cause:
        kind = "both" if wording_cause or _misworded(marking) else "step"
    else:
        kind = "wording"
    yield f"error:{kind}"
    yield f"error:{kind}/{step_cause or wording_cause or 'other_wording'}"


def _misworded(marking: Marking) -> bool:
    """Whether the judge rejects an intermediate that has the very leaves of its gold one."""
    ours, theirs = leaves_below(marking.predicted), leaves_below(marking.reference)
    return any(
        match and match.id != ROOT and ours[node] == theirs[match.id] and marking.texts[node] not in marking.accepted
        for node, match in marking.alignment.items()
    )
