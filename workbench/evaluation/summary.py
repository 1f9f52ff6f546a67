"""An analysis as plain text."""

from workbench.evaluation import sources
from workbench.evaluation.analysis import ERRORS, Analysis

FACETS = {
    "leaves": "Trees all correct, by gold leaves",
    "depth": "Trees all correct, by gold depth",
    "pattern": "Gold steps made, by pattern",
    "width": "Gold steps made, by premises",
}


def summary(analysis: Analysis) -> str:
    run = analysis.run
    lines = [
        f"Task {run.task}, {sources.describe(run.source)}, {len(analysis.examples)} trees. Judge: {analysis.judge}."
    ]
    lines += [analysis.copying, "", "Figures, with 95% bootstrap intervals"]
    lines += [f"  {name:27}{it.mean:6.2f}  {it.low:.1f} to {it.high:.1f}" for name, it in analysis.figures.items()]
    lines += ["", "Trees with each flag"]
    lines += [f"  {flag:27}{'not checked' if n is None else n:>6}" for flag, n in analysis.flag_counts.items()]
    lines += ["", "Wrong trees, by first cause"]
    for kind, causes in analysis.errors.items():
        lines += [f"  {ERRORS[kind]:27}{sum(causes.values()):6}", *(f"    {c:25}{n:6}" for c, n in causes.items())]
    for facet, bars in analysis.bars.items():
        lines += ["", FACETS[facet]] if bars else []
        lines += [
            f"  {bar.slice.partition(':')[2]:27}{100 * bar.right / bar.total:6.1f}  of {bar.total}" for bar in bars
        ]
    return "\n".join(lines)
