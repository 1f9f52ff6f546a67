"""How often a whole tree comes out `supported`, on sound problems and on broken ones."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from tqdm import tqdm

from workbench.data.files import read_json_lines
from workbench.experiments.tables import table
from workbench.paths import ASSETS
from workbench.reasoning.reasoner import Reasoner

KINDS = ("sound", "key fact missing", "contradicted", "unrelated")


def problems(split: str) -> Iterator[tuple[str, str, str, list[str]]]:
    """The domain, kind, hypothesis and facts of each problem. Thresholds are chosen on "tune", never on "test"."""
    rows: list[dict[str, Any]] = read_json_lines(ASSETS / "evaluation" / "verdicts.jsonl")
    for domain in ("science", "other"):
        chosen = [row for row in rows if (row["domain"], row["split"]) == (domain, split)]
        for row, other in zip(chosen, [*chosen[1:], chosen[0]], strict=True):
            rest = [fact for at, fact in enumerate(row["needed"]) if at != row["key"]] + row["distractors"]
            versions = [[*rest, row["needed"][row["key"]]], rest, [*rest, row["contradiction"]]]
            for kind, facts in zip(KINDS, [*versions, other["needed"] + other["distractors"]], strict=True):
                yield domain, kind, row["hypothesis"], facts


def report(split: str = "test") -> Iterator[str]:
    reasoner, supported = Reasoner(), defaultdict(list)
    for domain, kind, hypothesis, facts in tqdm(list(problems(split)), "Proving"):
        supported[domain, kind].append(reasoner.prove(hypothesis, facts).verdict == "supported")

    def share(domain: str, *kinds: str) -> str:
        found = [verdict for kind in kinds for verdict in supported[domain, kind]]
        return f"{fmean(found):.0%} ({sum(found)} of {len(found)})"

    rows = ([d, *(share(d, kind) for kind in KINDS), share(d, *KINDS[1:])] for d in ("science", "other"))
    yield from table(["`supported`", *KINDS, "all broken"], rows)
