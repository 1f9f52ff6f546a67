"""An analysis as HTML, for the tab and for the report."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from workbench.evaluation import bleurt, sources
from workbench.evaluation.analysis import ERRORS, MEANINGS, Analysis
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.flags import FLAGS
from workbench.evaluation.reasons import lost_points
from workbench.evaluation.record import MAX_TREES, Annotations
from workbench.evaluation.summary import FACETS
from workbench.figures.labels import PATTERN_NAMES
from workbench.figures.sunburst import sunburst
from workbench.reasoning.settings import CHOICES, METHODS, RANGES
from workbench.ui import panels
from workbench.ui.analyse.outline import gold_outline, predicted_outline
from workbench.ui.analyse.selection import Selection

PAGE_ROWS = 40
MOST_TREES_DRAWN = 400  # in a report, beyond those with a tag or note
_ASSETS = panels.PAGE_ASSETS / "analyse"
_NAMES = ERRORS | PATTERN_NAMES | {"twin_fact": "Same fact, other id or spelling", "alignment": "Scorer's alignment"}
_SLICES = {"leaves": "{} leaves", "depth": "Depth {}", "width": "Has a gold step: {} premises"}
_SLICES |= {"width:1": "Has a gold step: 1 premise", "leaves:1": "1 leaf", "pattern": "Has a gold step: {}"}
_SLICES |= {"lost": "{} not all correct", "result": "{} trees"}


def run_label(name: str, task: int, source: str) -> str:
    return f"{name} · Task {task} · {source}"


def label(name: str) -> str:
    """A flag, cause or other internal name, in plain words."""
    return _NAMES.get(name) or name.replace("_", " ").capitalize()


def slice_label(name: str) -> str:
    facet, _, value = name.partition(":")
    if facet in ("tag", "noted"):
        return f"Tag: {value}" if facet == "tag" else "Has a note"
    return (_SLICES.get(name) or _SLICES.get(facet, "{}")).format(": ".join(map(label, value.split("/"))))


def forms() -> str:
    methods = {name: vars(settings) for name, settings in METHODS.items()}
    settings = {"methods": methods, "ranges": RANGES, "choices": CHOICES}
    return _render("forms", splits=sources.installed_splits(), **settings, most_trees=MAX_TREES)


def overview(analysis: Analysis, comparison: Comparison | None, live: bool = True) -> str:
    values = {"analysis": analysis, "run": analysis.run, "comparison": comparison, "live": live, "facets": FACETS}
    values |= {"source": sources.describe(analysis.run.source), "has_bleurt": bool(bleurt.configured())}
    return _render("overview", sectors=list(sunburst(analysis.errors)), meanings=FLAGS | MEANINGS, **values)


def table(
    analysis: Analysis,
    comparison: Comparison | None,
    annotations: Annotations,
    selection: Selection,
    order: Sequence[int],
    page: int,
) -> str:
    pages = max(1, -(-len(order) // PAGE_ROWS))
    page = min(page, pages - 1)
    return _render(
        "table",
        examples=[analysis.examples[position] for position in order[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]],
        comparison=comparison,
        annotations=annotations,
        selection=selection,
        own_slices=_own_slices(annotations),
        found=len(order),
        total=len(analysis.examples),
        page=page,
        pages=pages,
    )


def example(analysis: Analysis, comparison: Comparison | None, position: int, live: bool = True) -> str:
    shown, marking = analysis.examples[position], analysis.marking(position)
    lost = lost_points(shown.attempt, marking) if shown.scores else []
    faults = [finding.step for finding in (*lost, *shown.findings) if finding.step is not None]
    baseline = None
    if comparison and position in comparison.partner:
        other, at = comparison.baseline, comparison.partner[position]
        baseline = {"name": other.run.name, "example": other.examples[at], "validity": other.validity(at)}
        baseline |= {
            "tree": predicted_outline(other.attempt(at), other.marking(at)),
            "change": comparison.change[position],
        }
    return _render(
        "example",
        example=shown,
        run=analysis.run,
        judge=analysis.judge,
        validity=analysis.validity(position),
        predicted=predicted_outline(shown.attempt, marking),
        gold=gold_outline(shown.attempt, marking),
        lost=lost,
        first_bad=min(faults, default=None),
        baseline=baseline,
        live=live,
    )


def report(analysis: Analysis, comparison: Comparison | None, annotations: Annotations) -> str:
    """One file that asks nothing of any server."""
    wrong_first = sorted(analysis.examples, key=lambda position: analysis.examples[position].right)
    drawn = {*wrong_first[:MOST_TREES_DRAWN], *(annotations.keys() & analysis.examples.keys())}
    return _render(
        "report",
        analysis=analysis,
        comparison=comparison,
        annotations=annotations,
        overview=overview(analysis, comparison, live=False),
        trees={position: example(analysis, comparison, position, live=False) for position in sorted(drawn)},
        style="".join(file.read_text(encoding="utf-8") for file in sorted(_ASSETS.glob("*.css"))),
        script=(_ASSETS / "links.js").read_text(encoding="utf-8"),
    )


def _own_slices(annotations: Annotations) -> Counter[str]:
    tags = Counter(f"tag:{tag}" for annotation in annotations.values() for tag in annotation.tags)
    return tags + Counter("noted:yes" for annotation in annotations.values() if annotation.note)


def _render(template: str, **values: Any) -> str:
    return panels.render(f"analyse/{template}", label=label, slice_label=slice_label, flags=FLAGS, **values)
