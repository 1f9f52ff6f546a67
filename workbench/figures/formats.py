"""An explanation in each of the command line's formats."""

import json
from collections.abc import Callable, Iterator

from workbench.figures.labels import node_name, step_caption
from workbench.figures.tree import tree_dot, tree_svg
from workbench.proofs.step import ROOT
from workbench.reasoning.explanation import Explanation


def tree_text(explanation: Explanation) -> str:
    steps, sentences = {step.id: step for step in explanation.steps}, explanation.sentences

    def lines(node: str, branch: str, indent: str) -> Iterator[str]:
        yield f"{branch}{sentences[node]}  [{step_caption(steps[node]) if node in steps else node_name(node)}]"
        premises = steps[node].premises if node in steps else ()
        for premise in premises:
            last = premise == premises[-1]
            yield from lines(premise, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))

    return "\n".join([*lines(ROOT, "", ""), "", f"Verdict: {explanation.verdict}"])


_FORMATS: dict[str, Callable[[Explanation], str]] = {
    "text": tree_text,
    "proof": lambda explanation: explanation.proof,
    "json": lambda explanation: json.dumps(explanation.to_dict(), indent=2, ensure_ascii=False),
    "dot": tree_dot,
    "svg": tree_svg,
}


def render(explanation: Explanation, format_name: str) -> str:
    return _FORMATS[format_name](explanation)
