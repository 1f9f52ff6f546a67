"""How nodes, verdicts and patterns are named and coloured, the same in every view."""

from collections.abc import Iterator

from workbench.proofs.step import ROOT, node_name
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import verdict_of

PATTERN_NAMES = {"substitution": "Substitution", "conjunction": "Conjunction", "if_then": "If-then"}
VERDICT_MARKS = {"supported": "✓", "doubtful": "?", "unsupported": "✗"}
KIND_COLOURS = {
    "hypothesis": "#d9480f",
    "intermediate": "#8b5cf6",
    "used fact": "#1c7ed6",
    "distractor": "#8a929e",
    "assumption": "#b36b00",
}


def caption(explanation: Explanation, node: str) -> str:
    """A node's name, and what state it is in."""
    return " · ".join([goal_name(explanation, node), *_states(explanation, node)])


def goal_name(explanation: Explanation, node: str) -> str:
    return f"Goal {node.removeprefix('int')}" if node in explanation.goals else node_name(node)


def _states(explanation: Explanation, node: str) -> Iterator[str]:
    if node in explanation.off:
        yield "deleted" if node in explanation.deleted else "switched off"
    elif node in explanation.open_goals:
        yield "open" if node == ROOT else "open, assumed"
    elif step := explanation.step_of.get(node):
        if node in explanation.stale:
            yield "stale"
        elif step.validity is not None:
            yield f"{VERDICT_MARKS[verdict_of(step.validity)]} validity {step.validity:.2f}"
        if step.kept:
            yield "locked" if step.locked else "yours"
