"""Everything that a user has made of one problem, and its versioned JSON."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from workbench.cases.case import Case
from workbench.data.limits import MAX_QUESTION_CHARACTERS, check_facts, check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.step import PATTERNS, ROOT
from workbench.reasoning import edits
from workbench.reasoning.explanation import Explanation

VERSION: Final = 1
MAX_WORKSPACE_CHARACTERS = 16 * 2**20
MAX_NOTES_CHARACTERS = 20_000
_LONGEST_CONCLUSION = 10_000  # a generator may write more than a user may type
_CASES = TypeAdapter(tuple[Case, ...])


@dataclass(frozen=True)
class Reference:
    """A gold tree to score against."""

    facts: Mapping[str, str]
    proof: str
    first_scores: Mapping[str, float] = field(default_factory=dict)  # of the tree as it was opened


@dataclass(frozen=True)
class Workspace:
    tree: Explanation
    before: Explanation | None = None  # the last finished tree that differs from this one
    notes: str = ""
    question: str = ""
    answer: str = ""
    corpus: Literal["starter", "worldtree", "upload"] = "starter"  # the one that the page searches
    retrieves: bool = False  # Task 3: whether a full search starts by retrieving from it
    example: str | None = None  # the id of the example that it began as
    reference: Reference | None = None

    def __post_init__(self) -> None:
        limits = {"notes": MAX_NOTES_CHARACTERS, "question": MAX_QUESTION_CHARACTERS, "answer": MAX_QUESTION_CHARACTERS}
        for name, limit in limits.items():
            if len(text := getattr(self, name)) > limit:
                raise WorkbenchError(f"The {name} field has {len(text):,} characters; the limit is {limit:,}.")
            # Any text may stand here, even none, so long as it can be stored.
            check_sentence(f"a{text}", f"The {name} field", limit + 1)

    def with_tree(self, tree: Explanation) -> "Workspace":
        moved_on = self.tree.finished and _wording(self.tree) != _wording(tree)
        return replace(self, tree=tree, before=replace(self.tree, beam=(), own_cases=()) if moved_on else self.before)

    def to_json(self) -> str:
        return _File(format="entailment-workbench workspace", version=VERSION, workspace=self).model_dump_json()

    @classmethod
    def from_json(cls, text: str) -> "Workspace":
        if len(text) > MAX_WORKSPACE_CHARACTERS:
            raise WorkbenchError(f"A workspace can have at most {MAX_WORKSPACE_CHARACTERS // 2**20} MB.")
        try:
            if (version := _Header.model_validate_json(text).version) > VERSION:
                raise WorkbenchError(f"This workspace has format version {version}. Update the Workbench to open it.")
            workspace = _File.model_validate_json(text).workspace
        except ValidationError as error:
            fault = error.errors(include_url=False, include_input=False)[0]
            place = ".".join(map(str, fault["loc"]))[:80] or "the file"
            cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
            raise WorkbenchError(f"This is not a workspace, or it is damaged ({place}: {cause}).") from error
        for tree in filter(None, (workspace.tree, workspace.before)):
            _check(tree)
        return workspace


def cases_from_json(text: str) -> tuple[Case, ...]:
    """Own cases by themselves, in the form that a workspace holds them in."""
    try:
        cases = _CASES.validate_json(text)
    except ValidationError as error:
        raise WorkbenchError("Your stored cases are damaged.") from error
    _check_own_cases(cases)
    return cases


class _Header(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["entailment-workbench workspace"]
    version: int


class _File(_Header):
    version: Literal[1]
    workspace: Workspace


def _wording(tree: Explanation) -> object:
    return [(step.id, step.premises, tree.basis_of(step)) for step in tree.proof_steps]


def _check(tree: Explanation) -> None:
    """A file can hold what no edit would have let in."""
    if tree.hypothesis or ROOT in tree.step_of:
        check_sentence(tree.hypothesis, "The hypothesis")
    if tree.facts:
        check_facts(tree.facts.values())
    for text in _written(tree):
        check_sentence(text, "A sentence of the workspace", _LONGEST_CONCLUSION)
    edits.with_own_cases(tree, tree.own_cases)
    _check_own_cases(tree.own_cases)
    if ROOT in tree.step_of and tree.step_of[ROOT].conclusion != tree.hypothesis:
        raise WorkbenchError("The workspace's last step does not conclude its hypothesis.")
    for step in tree.steps:
        if not step.patterns.keys() <= set(PATTERNS) or not 0 <= (step.validity or 0) <= 1:
            raise WorkbenchError("A step of the workspace has an unknown pattern or an impossible validity.")
    for outline in tree.beam:
        tree.with_steps(outline.steps)
        if any(
            step.missing and (len(step.premises) != 2 or step.missing not in step.premises) for step in outline.steps
        ):
            raise WorkbenchError("One of the workspace's other trees is damaged.")


def _check_own_cases(cases: Iterable[Case]) -> None:
    for case in cases:
        if case.pattern not in PATTERNS or not case.premises:
            raise WorkbenchError("One of the workspace's own cases lacks a pattern or premises.")
        for text in case.sentences:
            check_sentence(text, "A sentence of an own case", _LONGEST_CONCLUSION)


def _written(tree: Explanation) -> Iterator[str]:
    yield from tree.goals.values()
    yield from (step.conclusion for step in tree.steps)
    for case in (case for step in tree.steps for case in step.steering.pinned):
        yield from case.sentences
