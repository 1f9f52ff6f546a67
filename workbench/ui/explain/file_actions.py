"""What comes in from outside the tab, and what goes out."""

import base64
import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel

from workbench.cases.case import Case
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import score_tree
from workbench.figures import formats
from workbench.proofs.problem import Problem
from workbench.reasoning import edits, pasted
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.workspace import Reference, Workspace
from workbench.ui.explain.actions import action
from workbench.ui.explain.desk import Desk


class Gold(BaseModel):
    facts: dict[str, str]
    proof: str


def scores_against(reference: Reference, tree: Explanation) -> dict[str, float]:
    same_ids = reference.facts.items() <= tree.facts.items()
    gold = Problem("", tree.hypothesis, reference.facts, reference.proof)
    return asdict(score_tree(tree.proof, gold, None if same_ids else tree.facts))


@action
def show(desk: Desk) -> None:
    """Every request brings the desk up to date with the browser, and this one does nothing more."""


@action
def open_stored(desk: Desk, text: str) -> None:
    """The cases that it was stored with may since have been removed."""
    desk.open(_with_cases(Workspace.from_json(text), desk.tree.own_cases))


@action
def take_upload(desk: Desk) -> None:
    upload, desk.inbox = desk.inbox, None
    if isinstance(upload, Workspace):
        mine = desk.tree.own_cases
        desk.open(_with_cases(upload, [*mine, *upload.tree.own_cases]))
        desk.reply["keep"] = True
        if count := len(desk.tree.own_cases) - len(mine):
            desk.reply["note"] = f"The file added {count} case{'s' * (count > 1)} to your own, under Save and export."
    elif upload:
        desk.do(edits.add_facts, upload)
    elif desk.uploaded_corpus:
        desk.change(corpus="upload")
        desk.reply["note"] = f"Your corpus has {len(desk.uploaded_corpus.facts):,} facts."


@action
def paste_proof(desk: Desk, text: str) -> None:
    tree = pasted.paste(desk.tree, text)
    if (tree.hypothesis, tree.facts) == (desk.tree.hypothesis, desk.tree.facts):
        desk.do(lambda _: tree)
    else:
        desk.open(Workspace(tree, corpus=desk.workspace.corpus))
        desk.reply["keep"] = True


@action
def open_attempt(desk: Desk, hypothesis: str, facts: dict[str, str], proof: str, reference: Gold | None = None) -> None:
    """A predicted tree from the Analyse tab."""
    tree, faults = pasted.with_proof(pasted.problem_like(desk.tree, hypothesis, facts), proof, own=False)
    gold = None
    if reference:
        if len(reference.model_dump_json()) > pasted.MAX_PROOF_CHARACTERS or reference.proof.count(";") > 100:
            raise WorkbenchError("The reference tree is too large.")
        gold = Reference(reference.facts, reference.proof)
        gold = replace(gold, first_scores=scores_against(gold, tree))
    desk.open(Workspace(tree, corpus=desk.workspace.corpus, reference=gold))
    if faults:
        desk.reply["note"] = f"Left out {len(faults)} malformed step{'s' * (len(faults) > 1)}. {faults[0]}"


@action
def edit_notes(desk: Desk, text: str) -> None:
    desk.change(notes=text)


@action
def export(desk: Desk, key: str) -> None:
    desk.reply["download"] = _file(f"tree.{'txt' if key == 'proof' else key}", formats.export(desk.tree, key))


@action
def save_workspace(desk: Desk) -> None:
    desk.reply["download"] = _file("workspace.json", desk.workspace.to_json().encode())


@action
def export_cases(desk: Desk) -> None:
    rows = (
        {"pattern": case.pattern, "premises": case.premises, "conclusion": case.conclusion}
        for case in desk.tree.own_cases
    )
    desk.reply["download"] = _file("cases.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows).encode())


def _with_cases(workspace: Workspace, cases: Iterable[Case]) -> Workspace:
    return replace(workspace, tree=edits.with_own_cases(workspace.tree, cases))


def _file(name: str, content: bytes) -> dict[str, Any]:
    """It travels in the reply, so the server keeps no file that another visitor could fetch."""
    return {"name": name, "base64": base64.b64encode(content).decode()}
