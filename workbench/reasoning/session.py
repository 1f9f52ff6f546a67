"""A workspace with a history."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from workbench.data.files import read_text
from workbench.errors import WorkbenchError
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.workspace import Workspace

MAX_UNDO = 2000
Move = Callable[..., Explanation | Iterator[Explanation]]


class _State(NamedTuple):
    workspace: Workspace
    problem: str


class Session:
    def __init__(self, start: Explanation | Workspace) -> None:
        self.workspace = start if isinstance(start, Workspace) else Workspace(start)
        self.problem = secrets.token_hex(8)  # tells apart the problems that one history passes through
        self.past: deque[_State] = deque(maxlen=MAX_UNDO)
        self.future: list[_State] = []

    @property
    def tree(self) -> Explanation:
        return self.workspace.tree

    def do(self, move: Move, *args: Any, **kwargs: Any) -> Explanation:
        """Apply a function of `edits`, `manual`, `automatic` or `pasted` to the tree. If it fails, nothing changes."""
        result = move(self.tree, *args, **kwargs)
        tree = result if isinstance(result, Explanation) else deque(result, maxlen=1).pop()
        self.commit(self.workspace.with_tree(tree))
        return tree

    def commit(self, workspace: Workspace) -> None:
        if workspace != self.workspace:
            self._advance(workspace, self.problem)

    def turn_to(self, workspace: Workspace) -> None:
        """Go on to another problem. Undo returns to this one."""
        self._advance(workspace, secrets.token_hex(8))

    def amend(self, change: Callable[[Explanation], Explanation]) -> None:
        """Make a change throughout the history, so that undo does not take it back."""

        def amended(state: _State) -> _State:
            return state._replace(workspace=replace(state.workspace, tree=change(state.workspace.tree)))

        now, past, future = amended(self._now), list(map(amended, self.past)), list(map(amended, self.future))
        self.workspace, self.past, self.future = now.workspace, deque(past, maxlen=MAX_UNDO), future

    def undo(self) -> Explanation:
        if not self.past:
            raise WorkbenchError("There is nothing to undo.")
        self.future.append(self._now)
        self.workspace, self.problem = self.past.pop()
        return self.tree

    def redo(self) -> Explanation:
        if not self.future:
            raise WorkbenchError("There is nothing to redo.")
        self.past.append(self._now)
        self.workspace, self.problem = self.future.pop()
        return self.tree

    def save(self, path: str | Path) -> None:
        partial = Path(f"{path}.partial")
        partial.write_text(self.workspace.to_json(), encoding="utf-8")
        partial.replace(path)

    @classmethod
    def open(cls, path: str | Path) -> "Session":
        return cls(Workspace.from_json(read_text(Path(path))))

    @property
    def _now(self) -> _State:
        return _State(self.workspace, self.problem)

    def _advance(self, workspace: Workspace, problem: str) -> None:
        self.past.append(self._now)
        self.future.clear()
        self.workspace, self.problem = workspace, problem
