"""Serving the page and the API, with settings that are safe in public."""

import os
import sys
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from workbench.data.limits import MAX_UPLOAD_BYTES
from workbench.errors import WorkbenchError
from workbench.ui import panels, scratch
from workbench.ui.api import add_api
from workbench.ui.guard import Guard
from workbench.ui.page import build
from workbench.ui.warm_up import WarmUp

MAX_SESSIONS = 2000


def launch(
    host: str | None = None, port: int | None = None, prevent_thread_lock: bool = False, **options: Any
) -> gr.Blocks:
    """Start serving, then load the models. If one can't be loaded, the server stops and its error is raised.

    Without a host, Gradio binds to GRADIO_SERVER_NAME, which a Space sets, or else to loopback.
    """
    if port is not None and not 0 < port < 2**16:
        raise WorkbenchError(f"A port is a number from 1 to 65535, not {port}.")
    folder = scratch.claim()
    # Even with monitoring off, Gradio would summarise its last 10,000 events in pandas after every click.
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(sys.maxsize)
    warm_up = WarmUp()
    page = build(warm_up)
    add_api(page)
    page.api_open = False  # otherwise a plain POST skips the queue, and its bound
    # System fonts, so that the page asks nothing of other servers.
    theme = gr.themes.Default(primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"])
    page.launch(
        server_name=host,
        server_port=port,
        theme=theme,
        css_paths=sorted(panels.PAGE_ASSETS.rglob("*.css")),
        max_file_size=MAX_UPLOAD_BYTES,
        state_session_capacity=MAX_SESSIONS,
        app_kwargs={"middleware": [Middleware(Guard, trimmer=scratch.Trimmer(folder))]},
        share=False,  # in a hosted notebook Gradio would open a public tunnel unasked
        enable_monitoring=False,
        mcp_server=False,
        run_history=False,
        ssr_mode=False,
        footer_links=[],
        prevent_thread_lock=True,
        **options,
    )
    try:
        warm_up.run()
    except BaseException:
        page.close(verbose=False)
        raise
    if not prevent_thread_lock:
        page.block_thread()
    return page
