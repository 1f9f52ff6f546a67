"""EntailmentBank's notation: `sent1: ...` for facts, `sent1 & sent2 -> int1: ...;` for proofs."""

import re
from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT, Step

PROOF_PREFIX = "$proof$ = "
_FACT_LABEL = re.compile(r"(?:^|\s)(sent\d+):")
# The official parser splits on `;` and `:` and others on `&` and `->`, so conclusions carry look-alikes.
_LOOK_ALIKES = {";": "；", ":": "：", "&": "＆", "->": "→"}


def parse_context(context: str) -> dict[str, str]:
    before, *parts = _FACT_LABEL.split(context)
    if before.strip() or not parts:
        raise WorkbenchError("A context must look like `sent1: first fact sent2: second fact`.")
    facts = {label: text.strip() for label, text in zip(parts[::2], parts[1::2], strict=True)}
    if 2 * len(facts) < len(parts):
        raise WorkbenchError("A context gives the same `sentN:` label to two facts.")
    return facts


def parse_steps(proof: str, hypothesis: str) -> list[Step]:
    """Read a proof as the official scorer does: malformed segments are skipped, and nothing is validated."""
    steps = []
    for segment in proof.strip().removeprefix(PROOF_PREFIX.strip()).split(";"):
        head, *texts = segment.split(":")
        if head.count(" -> ") != 1:
            continue
        premises, name = (side.strip() for side in head.split(" -> "))
        text = texts[0].strip() if len(texts) == 1 else ""
        names = tuple(premise.strip() for premise in premises.split("&"))
        steps.append(Step(name, names, hypothesis if name == ROOT else text))
    return steps


def write_proof(steps: Iterable[Step]) -> str:
    return " ".join(f"{' & '.join(step.premises)} -> {_conclusion(step)};" for step in steps)


def _conclusion(step: Step) -> str:
    if step.id == ROOT:
        return ROOT
    text = " ".join(step.conclusion.split())
    for reserved, look_alike in _LOOK_ALIKES.items():
        text = text.replace(reserved, look_alike)
    return f"{step.id}: {text}"
