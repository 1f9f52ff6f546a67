"""The tab's wiring. All else is imported when a visitor first opens it, so the app starts no slower."""

import json
from typing import Any

import gradio as gr

from workbench.ui import panels
from workbench.ui.events import QUICK

_SCRIPTS = ("storage", "links", "server", "notes", "jobs", "forms", "tab")
# A run joins the Explain tab's queue again for every turn, so visitors' searches go in between.
_TURN: dict[str, Any] = QUICK | {"concurrency_id": "search", "trigger_mode": "multiple"}
_HAND_OVER = "(answer) => { document.dispatchEvent(new CustomEvent('workbench:turn', {detail: answer})); }"


def analyse_tab() -> None:
    folder = panels.PAGE_ASSETS / "analyse"
    view = gr.HTML(
        (folder / "shell.html").read_text(encoding="utf-8"),
        js_on_load="\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS),
        server_functions=[ask],
        apply_default_css=False,
        elem_id="analyse",
    )
    answer = gr.Textbox(visible=False)
    turn = view.submit(_take_turn, None, answer, **_TURN)
    turn.then(None, answer, js=_HAND_OVER, api_visibility="private")


def ask(request: Any) -> dict[str, Any]:
    """Gradio calls this outside its queue, so a click waits for no one."""
    from workbench.ui.analyse import calls

    return calls.answer(request)


def _take_turn(event: gr.EventData) -> str:
    from workbench.ui.analyse import turns

    return json.dumps(turns.take_turn(event._data))
