"""One browser tab's side of the server. The browser keeps the workspace, so losing a desk loses only its history."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from workbench.data import starter
from workbench.errors import WorkbenchError
from workbench.proofs.step import is_fact
from workbench.reasoning.automatic import Removal
from workbench.reasoning.conclusions import Written
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.manual import Abduction, Draft
from workbench.reasoning.planner import Suggestion
from workbench.reasoning.session import Move, Session
from workbench.reasoning.workspace import Workspace


@dataclass
class View:
    """What is on screen beside the tree. It belongs to one tree, and is dropped when that changes."""

    selected: str | None = None
    picked: tuple[str, ...] = ()
    draft: Draft | None = None
    abduction: Abduction | None = None
    trial: Written | None = None  # the generator's own conclusion for the last step
    replayed: int | None = None  # how many steps of a replay are shown
    suggestions: list[Suggestion] | None = None
    closest: dict[str, dict[str, float]] = field(default_factory=dict)  # facts near each open goal
    removals: list[Removal] | None = None


class Desk:
    def __init__(self) -> None:
        self.session = Session(Explanation("", {}))
        self.view = View()
        self.growing: Explanation | None = None  # shown while a search runs, and committed when it ends
        self.revision: str | None = None  # names the workspace that the browser was last sent
        self.sent: Workspace | None = None
        self.panels: dict[int, object] = {}  # the value last sent to each component
        self.cancelled = 0  # the number of the last action that was cancelled
        self.found: tuple[str, dict[str, float]] = ("", {})  # the last search of the corpus
        self.uploaded_corpus: Corpus | None = None
        self.inbox: list[str] | Workspace | None = None  # an upload that waits its turn among the actions
        self.reply: dict[str, Any] = {}  # what the current action tells the browser besides the panels

    @property
    def workspace(self) -> Workspace:
        return self.session.workspace

    @property
    def tree(self) -> Explanation:
        return self.session.tree

    @property
    def shown(self) -> Explanation:
        """The tree on screen, which with picked facts, a search or a replay is not the workspace's."""
        if self.view.replayed is None:
            picked = tuple(filter(is_fact, self.view.picked))
            return self.growing or (replace(self.tree, chosen=picked) if picked else self.tree)
        later = [step.id for step in sorted(self.tree.steps, key=lambda step: step.turn)[self.view.replayed :]]
        return self.tree.with_steps((), without=later, chosen=self.tree.leaves)

    @property
    def selected(self) -> str:
        """The node that was clicked, or else the first open goal, or else the first step."""
        tree = self.shown
        if self.view.selected in tree.sentences and (
            not is_fact(self.view.selected) or self.view.selected in tree.used
        ):
            return self.view.selected
        return next(iter([*([] if self.growing else tree.open_goals), *tree.step_of, *tree.open_goals]))

    @property
    def corpus(self) -> Corpus:
        if self.workspace.corpus != "upload":
            return Corpus.worldtree() if self.workspace.corpus == "worldtree" else _starter_corpus()
        if self.uploaded_corpus is None:
            raise WorkbenchError(
                "Upload your corpus under Find facts, or choose another. It is not kept over a reload."
            )
        return self.uploaded_corpus

    def do(self, move: Move, *args: Any, select: str | None = None) -> None:
        self.session.do(move, *args)
        self.view = View(select)

    def change(self, **fields: Any) -> None:
        self.session.commit(replace(self.workspace, **fields))

    def open(self, workspace: Workspace) -> None:
        """Turn to another problem. The browser then stores it beside the last one, not over it."""
        self.session.turn_to(workspace)
        self.view = View()

    def grow(self, stages: Iterator[Explanation], number: int) -> Iterator[None]:
        """Show each stage of the search that is action `number`, and commit the last."""
        self.view = View()
        for stage in stages:
            if self.cancelled >= number:
                return
            self.growing = stage
            if not stage.finished:
                yield
        self.stop_growing()

    def stop_growing(self) -> None:
        if self.growing:
            self.session.commit(self.workspace.with_tree(replace(self.growing, chosen=())))
        self.growing = None


@cache
def _starter_corpus() -> Corpus:
    return Corpus.of(starter.corpus())
