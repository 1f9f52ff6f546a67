"""What a visitor can do to the tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from workbench.cases.case import Case
from workbench.errors import WorkbenchError
from workbench.proofs.step import ROOT
from workbench.reasoning import automatic, edits, manual
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.trace import Steering, TracedStep
from workbench.reasoning.writer import conclude_last_step
from workbench.ui.explain.actions import action
from workbench.ui.explain.desk import Desk, View
from workbench.ui.explain.problem_actions import one_line

_GONE = "That is no longer on the page. Pick the premises again."


@action
def select(desk: Desk, node: str) -> None:
    desk.view = replace(desk.view, selected=node, picked=(), draft=None, abduction=None, trial=None)


@action
def pick(desk: Desk, node: str) -> None:
    picked = desk.view.picked
    if node == ROOT:
        raise WorkbenchError("The hypothesis can't be a premise. Pick facts or conclusions.")
    _set_picks(desk, tuple(other for other in picked if other != node) if node in picked else (*picked, node))


@action
def preview(desk: Desk, nodes: str) -> None:
    _set_picks(desk, tuple(nodes.split()))


@action
def draft_alone(desk: Desk) -> None:
    desk.view.draft = manual.draft(desk.tree, desk.view.picked)


@action
def take(desk: Desk, nodes: str, goal: str = "") -> None:
    if goal:
        desk.do(manual.conclude, nodes.split(), goal)
    else:
        desk.do(manual.accept, manual.draft(desk.tree, nodes.split()))


@action
def accept(desk: Desk, text: str) -> None:
    if desk.view.draft is None:
        raise WorkbenchError(_GONE)
    desk.do(manual.accept, desk.view.draft, one_line(text))


@action
def work_backwards(desk: Desk, node: str, goal: str) -> None:
    desk.view.abduction = manual.abduce(desk.tree, node, goal, _corpus_if_there(desk))


@action
def assume(desk: Desk, node: str, goal: str, text: str) -> None:
    desk.do(manual.assume, node, one_line(text), goal)


@action
def conclude_with_fact(desk: Desk, node: str, goal: str, text: str) -> None:
    desk.do(manual.conclude_with_fact, node, text, goal)


@action
def find_for_goal(desk: Desk, goal: str) -> None:
    if goal not in desk.tree.goals:
        raise WorkbenchError(_GONE)
    facts = [desk.tree.facts[node] for node in desk.tree.enabled]
    desk.view.closest[goal] = manual.closest_facts(desk.tree.goals[goal], _corpus_if_there(desk), facts)


@action
def supply_goal(desk: Desk, goal: str, node: str = "", text: str = "") -> None:
    desk.do(manual.supply if node else manual.supply_fact, goal, node or text)


@action
def reword(desk: Desk, node: str, text: str) -> None:
    desk.do(manual.reword, node, one_line(text), select=node)


@action
def lock(desk: Desk, node: str, on: bool) -> None:
    desk.do(edits.lock, node, on, select=node)


@action
def delete_step(desk: Desk, node: str) -> None:
    desk.do(edits.delete_step, node, select=node)


@action
def clear_steps(desk: Desk) -> None:
    desk.do(edits.clear_steps)


@action
def teach(desk: Desk, node: str) -> None:
    desk.do(edits.teach, node, select=node)
    desk.reply["note"] = "Saved as your own case. It is listed under Save and export."


@action
def forget_case(desk: Desk, row: int) -> None:
    kept = [case for at, case in enumerate(desk.tree.own_cases) if at != row]
    desk.do(edits.with_own_cases, kept, select=desk.view.selected)


@action
def steer_pattern(desk: Desk, node: str, key: str) -> None:
    steering = _step(desk, node).steering
    _steer(desk, node, replace(steering, pattern=None if key == steering.pattern else key))


@action
def steer_count(desk: Desk, node: str, text: int) -> None:
    _steer(desk, node, replace(_step(desk, node).steering, count=text))


@action
def steer_case(desk: Desk, node: str, row: int, mark: Literal["pin", "drop"]) -> None:
    step = _step(desk, node)
    if not 0 <= row < len(step.retrieved):
        raise WorkbenchError(_GONE)
    case, old = step.retrieved[row].case, step.steering

    def toggled(cases: tuple[Case, ...], chosen: bool) -> tuple[Case, ...]:
        others = tuple(other for other in cases if other != case)
        return (*others, case) if chosen and case not in cases else others

    pinned, dropped = toggled(old.pinned, mark == "pin"), toggled(old.dropped, mark == "drop")
    _steer(desk, node, replace(old, pinned=pinned, dropped=dropped))


@action
def try_last_step(desk: Desk) -> None:
    edits.step_named(desk.tree, ROOT)
    desk.view.trial = conclude_last_step(desk.tree)


@action
def replay(desk: Desk, count: int) -> None:
    """Show the first `count` steps in the order that they were taken. A negative count ends the replay."""
    taken = sorted(desk.tree.steps, key=lambda step: step.turn)[: max(count, 0)]
    desk.view = View(taken[-1].id, replayed=len(taken)) if taken else View()


@action
def undo(desk: Desk) -> None:
    desk.session.undo()
    desk.view = View()


@action
def redo(desk: Desk) -> None:
    desk.session.redo()
    desk.view = View()


@action
def cancel(desk: Desk, number: int) -> None:
    desk.cancelled = number
    desk.reply["note"] = "Cancelled. The tree is as far as it got." if desk.growing else "Cancelled."
    desk.stop_growing()


@action
def take_step(desk: Desk, number: int) -> Iterator[None]:
    yield from desk.grow(automatic.take_step(desk.tree), number)


@action
def finish(desk: Desk, number: int) -> Iterator[None]:
    yield from desk.grow(automatic.finish(desk.tree), number)


@action
def regenerate(desk: Desk, number: int) -> Iterator[None]:
    yield from desk.grow(automatic.regenerate(desk.tree), number)


@action
def switch_to(desk: Desk, row: int, number: int) -> Iterator[None]:
    yield from desk.grow(automatic.switch_to(desk.tree, row), number)


@action
def which_facts_matter(desk: Desk, number: int) -> Iterator[None]:
    removals = desk.view.removals = []
    for removal in automatic.remove_each_leaf(desk.tree):
        if desk.cancelled >= number:
            return
        removals.append(removal)
        yield


def _set_picks(desk: Desk, picked: tuple[str, ...]) -> None:
    edits.check_premises(desk.tree, picked)
    draft = manual.draft(desk.tree, picked) if len(picked) > 1 else None
    desk.view = replace(desk.view, picked=picked, draft=draft, abduction=None, replayed=None)


def _step(desk: Desk, node: str) -> TracedStep:
    draft = desk.view.draft
    return draft.step if draft and draft.step.id == node else edits.step_named(desk.tree, node)


def _steer(desk: Desk, node: str, steering: Steering) -> None:
    old = _step(desk, node)
    if desk.view.draft and old is desk.view.draft.step:
        desk.view.draft = manual.draft(desk.tree, old.premises, steering)
    else:
        desk.do(manual.steer, node, steering, select=node)
    if node == ROOT:
        try_last_step(desk)
    elif (new := _step(desk, node).conclusion) == old.conclusion:
        desk.reply["note"] = "Written again from the new prompt. The conclusion came out the same."
    else:
        desk.reply["note"] = f"The conclusion changed from “{old.conclusion}” to “{new}”"


def _corpus_if_there(desk: Desk) -> Corpus | None:
    return None if desk.workspace.corpus == "upload" and desk.uploaded_corpus is None else desk.corpus
