"""Explain a hypothesis as an entailment tree."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.reasoning.reasoner import Reasoner
    from workbench.reasoning.session import Session

__all__ = ["Reasoner", "Session", "WorkbenchError"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `workbench score` and `--help` should not pay.
    if name in ("Reasoner", "Session"):
        return getattr(import_module(f"workbench.reasoning.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
