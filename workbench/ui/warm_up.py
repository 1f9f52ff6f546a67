"""Loading the models while the page is already being served."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from threading import Lock

from workbench.hosting import base_models
from workbench.reasoning import models
from workbench.reasoning.workspace import Workspace
from workbench.ui.explain.opening import opening_workspace


class WarmUp:
    """No visitor waits for all of it: each model is also loaded by whoever needs it first."""

    def __init__(self) -> None:
        self.progress: str | None = None
        self._opening: Workspace | None = None
        self._finding_opening = Lock()

    def opening(self) -> Workspace:
        """Only the very first start needs the models for this. Later ones read it from the cache."""
        with self._finding_opening:
            self._opening = self._opening or opening_workspace()
            return self._opening

    def run(self) -> None:
        stages: dict[str, Callable[[], object]] = {
            "fetching the base models": base_models.fetch_missing,
            "loading the encoders": lambda: [models.encoder(hierarchical) for hierarchical in (True, False)],
            "loading the controllers": lambda: [models.controller(hierarchical) for hierarchical in (True, False)],
            "indexing the cases": models.case_base,
            "loading the generator": models.generator,
            "loading the verifier": models.verifier,
            "explaining the first example": self.opening,
            "loading t-SNE": partial(import_module, "workbench.figures.sentence_map"),
        }
        for number, (name, stage) in enumerate(stages.items(), 1):
            self.progress = f"Starting, {number} of {len(stages)}: {name}…"
            stage()
        self.progress = None
