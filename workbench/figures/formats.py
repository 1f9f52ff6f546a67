"""An explanation in each format that it can be printed or exported in."""

import json
from collections.abc import Callable, Iterator

from workbench.errors import WorkbenchError
from workbench.figures.drawing import draw
from workbench.figures.labels import caption, goal_name
from workbench.figures.tree import tree_dot, tree_svg
from workbench.proofs.step import ROOT, node_name
from workbench.reasoning.explanation import Explanation


def tree_text(explanation: Explanation) -> str:
    shown: set[str] = set()

    def lines(node: str, branch: str, indent: str) -> Iterator[str]:
        yield f"{branch}{explanation.sentences[node]}  [{caption(explanation, node)}]"
        premises = explanation.step_of[node].premises if node in explanation.step_of.keys() - shown else ()
        shown.add(node)
        for premise in premises:
            last = premise == premises[-1]
            yield from lines(premise, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))

    return "\n".join([*lines(ROOT, "", ""), "", *_verdict_lines(explanation)])


def _verdict_lines(explanation: Explanation) -> Iterator[str]:
    if explanation.finished:
        weakest = explanation.weakest_step
        yield f"Weakest step: {node_name(weakest.id)}, validity {weakest.validity:.2f}"
    yield "The verdict is about whether the hypothesis follows, not about whether the facts are true."
    yield f"Verdict: {explanation.verdict}"


def _proof(explanation: Explanation) -> str:
    if assumed := explanation.assumed:
        name = goal_name(explanation, assumed[0])
        raise WorkbenchError(f"{name} is only assumed, which the proof notation can't say. Settle it, or export JSON.")
    if not explanation.steps:
        raise WorkbenchError("There are no steps to export yet.")
    return explanation.proof


def _bank_row(explanation: Explanation) -> str:
    """One line that serves as an EntailmentBank problem and as a prediction."""
    facts, proof = explanation.to_dict()["facts"], _proof(explanation)
    row = {
        "id": "workbench",
        "hypothesis": explanation.hypothesis,
        "context": " ".join(f"{node}: {text}" for node, text in facts.items()),
        "facts": facts,
        "proof": proof,
        "slots": {"proof": proof},
        "worldtree_provenance": {node: {"uuid": "", "original_text": text} for node, text in facts.items()},
    }
    return json.dumps(row)


_FORMATS: dict[str, Callable[[Explanation], str]] = {
    "text": tree_text,
    "proof": _proof,
    "jsonl": _bank_row,
    "json": lambda explanation: json.dumps(explanation.to_dict(), indent=2, ensure_ascii=False),
    "dot": tree_dot,
    "svg": tree_svg,
}
_PICTURES = {"png": {"dpi": "144", "size": "60,60"}, "pdf": {}}


def render(explanation: Explanation, format_name: str) -> str:
    if format_name not in _FORMATS:
        raise WorkbenchError(f"There is no format {format_name!r}. Choose from {', '.join([*_FORMATS, *_PICTURES])}.")
    return _FORMATS[format_name](explanation)


def export(explanation: Explanation, format_name: str) -> bytes:
    """The content of a file in any of `render`'s formats, or PNG or PDF."""
    if format_name in _PICTURES:
        return draw(tree_dot(explanation, bgcolor="white", **_PICTURES[format_name]), format_name)
    return f"{render(explanation, format_name)}\n".encode()
