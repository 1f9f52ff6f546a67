"""What every event handler shares."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from workbench.errors import WorkbenchError

# Gradio drops a click made while the last is being handled, unless told otherwise.
QUICK: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "trigger_mode": "always_last"}
SLOW: dict[str, Any] = {"api_visibility": "private", "show_progress": "minimal"}
# As a handler's default argument, this puts the progress of downloads and indexing on the page.
TQDM_PROGRESS = gr.Progress(track_tqdm=True)


@contextmanager
def shown_to_the_user() -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        # Gradio shows the message as HTML.
        raise gr.Error(html.escape(str(error)), title="Can't do that", print_exception=False) from error
