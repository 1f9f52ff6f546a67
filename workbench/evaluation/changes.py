"""What changed between two trees of one problem."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.proofs.step import ROOT, leaves_below
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import TracedStep


@dataclass(frozen=True)
class Change:
    old: TracedStep | None  # None: the step was added
    new: TracedStep | None  # None: it was removed


def changes(before: Explanation, after: Explanation) -> list[Change]:
    """The steps that differ in a premise or in their conclusion. An old and a new one pair up by their leaves."""
    gone = [step for step in before.steps if _wording(before, step) not in {_wording(after, s) for s in after.steps}]
    come = [step for step in after.steps if _wording(after, step) not in {_wording(before, s) for s in before.steps}]
    pairs = dict(_pairs(before, gone, after, come))
    paired = {old.id for old in pairs.values()}
    return [Change(pairs.get(new.id), new) for new in come] + [
        Change(old, None) for old in gone if old.id not in paired
    ]


def _pairs(
    before: Explanation, gone: list[TracedStep], after: Explanation, come: list[TracedStep]
) -> Iterator[tuple[str, TracedStep]]:
    old_leaves, new_leaves = leaves_below(before.steps), leaves_below(after.steps)

    def likeness(old: TracedStep, new: TracedStep) -> float:
        if ROOT in (old.id, new.id):
            return float(old.id == new.id)
        first, second = old_leaves[old.id], new_leaves[new.id]
        return len(first & second) / max(len(first | second), 1)

    old_taken, new_taken = set[str](), set[str]()
    for old, new in sorted(((old, new) for old in gone for new in come), key=lambda pair: -likeness(*pair)):
        if likeness(old, new) and old.id not in old_taken and new.id not in new_taken:
            old_taken.add(old.id)
            new_taken.add(new.id)
            yield new.id, old


def _wording(tree: Explanation, step: TracedStep) -> tuple[frozenset[str], str]:
    return frozenset(tree.premises_of(step)), step.conclusion
