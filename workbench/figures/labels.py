"""How nodes, verdicts and patterns are named and coloured, the same in every view."""

from workbench.proofs.step import node_name
from workbench.reasoning.trace import TracedStep, verdict_of

PATTERN_NAMES = {"substitution": "Substitution", "conjunction": "Conjunction", "if_then": "If-then"}
VERDICT_MARKS = {"supported": "✓", "doubtful": "?", "unsupported": "✗"}
KIND_COLOURS = {"hypothesis": "#d9480f", "intermediate": "#8b5cf6", "used fact": "#1c7ed6", "distractor": "#8a929e"}


def step_caption(step: TracedStep) -> str:
    if step.validity is None:
        return node_name(step.id)
    return f"{node_name(step.id)} · {VERDICT_MARKS[verdict_of(step.validity)]} validity {step.validity:.2f}"
