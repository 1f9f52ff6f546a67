"""Serving the page."""

from typing import Any

import gradio as gr

from workbench.data.limits import MAX_FILE_BYTES
from workbench.errors import WorkbenchError
from workbench.ui import panels
from workbench.ui.page import build


def launch(host: str | None = None, port: int | None = None, **options: Any) -> gr.Blocks:
    if port is not None and not 0 < port < 2**16:
        raise WorkbenchError(f"A port is a number from 1 to 65535, not {port}.")
    page = build()
    # System fonts, so that the page asks nothing of other servers.
    theme = gr.themes.Default(primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"])
    page.launch(
        server_name=host,
        server_port=port,
        theme=theme,
        css_paths=sorted(panels.PAGE_ASSETS.rglob("*.css")),
        max_file_size=MAX_FILE_BYTES,
        run_history=False,
        ssr_mode=False,
        footer_links=[],
        **options,
    )
    return page
