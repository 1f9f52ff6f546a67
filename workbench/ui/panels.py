"""The page's HTML panels. The templates escape every value, so users' text stays text."""

from typing import Any

import jinja2

from workbench.figures.labels import PATTERN_NAMES, VERDICT_MARKS, node_name
from workbench.figures.tree import tree_svg
from workbench.paths import ASSETS
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import TracedStep, verdict_of

PAGE_ASSETS = ASSETS / "page"
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE_ASSETS), autoescape=True, undefined=jinja2.StrictUndefined
)
_templates.globals.update(name=node_name, verdict_of=verdict_of, marks=VERDICT_MARKS, pattern_names=PATTERN_NAMES)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def notice(text: str, kind: str = "working") -> str:
    return render("notice", text=text, kind=kind)


def step_for(explanation: Explanation, node: str | None) -> TracedStep | None:
    """The step that concludes `node`, or uses it if it is a fact. With no node, the first step."""
    steps = [step for step in explanation.steps if node in (step.id, None)]
    return next(iter(steps + [step for step in explanation.steps if node in step.premises]), None)


def status(explanation: Explanation) -> str:
    if not explanation.finished:
        return notice(f"Building the tree from {len(explanation.leaves)} facts…")
    return render("verdict", explanation=explanation)


def tree(explanation: Explanation) -> str:
    step = step_for(explanation, None)
    return render("tree", svg=tree_svg(explanation), selected=step.id if step else "")


def step(explanation: Explanation, node: str | None = None, **extra: Any) -> str:
    values = {"explanation": explanation, "sentences": explanation.sentences, "trial": None} | extra
    return render("step", step=step_for(explanation, node), **values)


def facts(explanation: Explanation) -> str:
    def rank(node: str) -> tuple[bool, float]:
        return node not in explanation.leaves, -explanation.fact_scores.get(node, -1)

    return render("facts", explanation=explanation, nodes=sorted(explanation.facts, key=rank))
