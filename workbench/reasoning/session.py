"""A workspace with a history."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from workbench.data.files import read_text
from workbench.errors import WorkbenchError
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.workspace import Workspace

MAX_UNDO = 2000
Move = Callable[..., Explanation | Iterator[Explanation]]


class Session:
    def __init__(self, start: Explanation | Workspace) -> None:
        self.workspace = start if isinstance(start, Workspace) else Workspace(start)
        self.past: deque[Workspace] = deque(maxlen=MAX_UNDO)
        self.future: list[Workspace] = []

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
            self.past.append(self.workspace)
            self.future.clear()
            self.workspace = workspace

    def undo(self) -> Explanation:
        if not self.past:
            raise WorkbenchError("There is nothing to undo.")
        self.future.append(self.workspace)
        self.workspace = self.past.pop()
        return self.tree

    def redo(self) -> Explanation:
        if not self.future:
            raise WorkbenchError("There is nothing to redo.")
        self.past.append(self.workspace)
        self.workspace = self.future.pop()
        return self.tree

    def save(self, path: str | Path) -> None:
        partial = Path(f"{path}.partial")
        partial.write_text(self.workspace.to_json(), encoding="utf-8")
        partial.replace(path)

    @classmethod
    def open(cls, path: str | Path) -> "Session":
        return cls(Workspace.from_json(read_text(Path(path))))
