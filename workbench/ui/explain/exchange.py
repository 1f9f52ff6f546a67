"""One request from the browser and its replies. The other end is assets/page/explain/bridge.js."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from workbench.errors import WorkbenchError
from workbench.reasoning import edits
from workbench.reasoning.session import Session
from workbench.reasoning.workspace import Workspace, cases_from_json
from workbench.ui.explain import file_actions, problem_actions, step_actions, views  # noqa: F401 (they add actions)
from workbench.ui.explain.actions import perform
from workbench.ui.explain.desk import Desk, View

Reply = tuple[dict[str, Any], dict[str, str]]  # for the bridge, and the panels


def exchange(desk: Desk, request: Mapping[str, Any], opening: Workspace, may_search: bool) -> Iterator[Reply]:
    """A reply for each stage of the work. The last has `done`."""
    number = request.get("number")
    if not isinstance(number, int) or number <= desk.cancelled:
        return
    desk.reply = {"number": number}
    error = ""
    try:
        if request.get("act") != "cancel" and not _caught_up(desk, request, opening):
            yield desk.reply | {"resend": True}, {}
            return
        _share_cases(desk, request.get("cases"))
        for _ in perform(desk, request, may_search):
            if number <= desk.cancelled:
                return
            yield _reply(desk, searching=True)
    except WorkbenchError as fault:
        error = str(fault)
    if number <= desk.cancelled and request.get("act") != "cancel":
        return
    desk.growing = None
    if desk.sent is None:  # the browser's workspace could not be read
        _start_from(desk, opening)
    if views.wants_suggestions(desk):
        yield _reply(desk, error=error)
        views.add_suggestions(desk)
    desk.reply |= {"done": True, "error": error}
    yield _reply(desk, error=error, store=True)


def _caught_up(desk: Desk, request: Mapping[str, Any], opening: Workspace) -> bool:
    """Make the desk hold what the browser holds, which differs after a reload, a restart or a lost reply."""
    if isinstance(stored := request.get("workspace"), str):
        try:
            _start_from(desk, Workspace.from_json(stored))
        except WorkbenchError:
            desk.reply["unreadable"] = True
            raise
    elif request.get("revision") != desk.revision and not request.get("restart"):
        return False
    elif desk.sent is None or request.get("restart"):
        _start_from(desk, opening)
    return True


def _share_cases(desk: Desk, stored: object) -> None:
    """Own cases belong to the user, so the desk follows what other tabs have taught or removed."""
    # A damaged list must not block every action. The next save replaces it.
    with suppress(WorkbenchError):
        mine = desk.tree.own_cases
        if not isinstance(stored, str) or set(cases := cases_from_json(stored)) == set(mine):
            return
        added, removed = [case for case in cases if case not in mine], set(mine) - set(cases)
        was_sent = desk.workspace is desk.sent
        desk.session.amend(
            lambda tree: edits.with_own_cases(tree, [*(case for case in tree.own_cases if case not in removed), *added])
        )
        if was_sent:  # this is no change to the problem, so there is nothing to store
            desk.sent = desk.workspace


def _start_from(desk: Desk, workspace: Workspace) -> None:
    desk.session, desk.view, desk.panels = Session(workspace), View(), {}
    desk.sent = workspace
    desk.reply["started"] = desk.session.problem


def _reply(desk: Desk, *, searching: bool = False, error: str = "", store: bool = False) -> Reply:
    workspace = desk.workspace
    reply = desk.reply | {"selected": desk.selected, "picked": desk.view.picked}
    reply |= {"problem": desk.session.problem, "example": workspace.example, "corpus": workspace.corpus}
    if store:
        desk.revision = reply["revision"] = secrets.token_hex(8)
        if workspace is not desk.sent:
            reply |= {"workspace": workspace.to_json(), "title": workspace.tree.hypothesis}
            desk.sent = workspace
    return reply, views.render_panels(desk, searching=searching, error=error)
