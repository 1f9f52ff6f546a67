"""An explanation in each format that it can be printed or exported in."""

import json
from collections.abc import Callable, Iterator

from workbench.errors import WorkbenchError
from workbench.figures.drawing import draw, inline_svg, label_of
from workbench.figures.labels import VERDICT_MARKS, caption, goal_name
from workbench.figures.tree import tree_dot
from workbench.proofs.step import ROOT, node_name
from workbench.reasoning.explanation import Explanation

_CAVEAT = "The verdict is about whether the hypothesis follows, not about whether the facts are true."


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
    yield _CAVEAT
    yield f"Verdict: {explanation.verdict}"


def _picture(explanation: Explanation, **graph_attributes: str) -> str:
    """Away from the page a tree must carry its verdict, or any tree would look like a proof."""
    verdict = explanation.verdict
    heading = f"{VERDICT_MARKS[verdict]} Verdict: {verdict}" if explanation.finished else "Unfinished: not a proof"
    title = {"label": label_of([heading, _CAVEAT]), "labelloc": "t", "fontname": "Helvetica", "fontsize": "12"}
    return tree_dot(explanation, bgcolor="white", **title, **graph_attributes)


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
    "dot": _picture,
    "svg": lambda explanation: inline_svg(_picture(explanation)),
}
_PICTURES = {"png": {"dpi": "144", "size": "60,60"}, "pdf": {}}


def render(explanation: Explanation, format_name: str) -> str:
    if format_name not in _FORMATS:
        raise WorkbenchError(f"There is no format {format_name!r}. Choose from {', '.join([*_FORMATS, *_PICTURES])}.")
    return _FORMATS[format_name](explanation)


def export(explanation: Explanation, format_name: str) -> bytes:
    """The content of a file in any of `render`'s formats, or PNG or PDF."""
    if format_name in _PICTURES:
        return draw(_picture(explanation, **_PICTURES[format_name]), format_name)
    return f"{render(explanation, format_name)}\n".encode()
