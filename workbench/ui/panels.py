"""The page's HTML panels. The templates escape every value, so users' text stays text."""

from typing import Any

import jinja2

from workbench.figures.labels import PATTERN_NAMES, VERDICT_MARKS
from workbench.paths import ASSETS
from workbench.proofs.step import node_name
from workbench.reasoning.trace import verdict_of

PAGE_ASSETS = ASSETS / "page"
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE_ASSETS), autoescape=True, undefined=jinja2.StrictUndefined
)
_templates.globals.update(name=node_name, verdict_of=verdict_of, marks=VERDICT_MARKS, pattern_names=PATTERN_NAMES)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def notice(text: str, kind: str = "working") -> str:
    return render("notice", text=text, kind=kind)
