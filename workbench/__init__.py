"""Explain a hypothesis as an entailment tree."""

from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.reasoning.reasoner import Reasoner

__all__ = ["Reasoner", "WorkbenchError"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `workbench score` and `--help` should not pay.
    if name == "Reasoner":
        from workbench.reasoning.reasoner import Reasoner

        return Reasoner
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
