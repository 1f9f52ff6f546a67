"""The whole page."""

import gradio as gr

from workbench.data import bank
from workbench.data.download import install, visitors_may_install
from workbench.errors import WorkbenchError
from workbench.reasoning import models
from workbench.ui import panels
from workbench.ui.analyse.tab import analyse_tab
from workbench.ui.cases_tab import cases_tab
from workbench.ui.events import QUICK, SLOW, TQDM_PROGRESS, shown_to_the_user
from workbench.ui.examples import corpus_choices, example_choices
from workbench.ui.explain_tab import ExplainTab
from workbench.ui.warm_up import WarmUp

DAY = 24 * 60 * 60


def build(warm_up: WarmUp) -> gr.Blocks:
    """It loads no model, so that the server is up while they load."""

    def header_views() -> tuple[str, gr.Timer]:
        progress = warm_up.progress
        return _header(progress), gr.Timer(active=bool(progress))

    with gr.Blocks(
        title="Entailment Workbench", analytics_enabled=False, fill_width=True, delete_cache=(DAY, DAY)
    ) as page:
        with gr.Row(elem_id="masthead"):
            header = gr.HTML(panels.render("header", progress=None, base=None), js_on_load=None)
            download = gr.Button("Download EntailmentBank", size="sm", scale=0, min_width=210, visible=False)
        with gr.Tabs():
            with gr.Tab("Explain", id="explain"):
                explain = ExplainTab(warm_up.opening)
            with gr.Tab("Analyse", id="analyse"):
                analyse_tab()
            with gr.Tab("Cases", id="cases") as tab:
                cases_tab(tab)
            with gr.Tab("About", id="about"):
                gr.Markdown((panels.PAGE_ASSETS / "about.md").read_text(encoding="utf-8"), elem_id="about")
        starting = gr.Timer(1, active=False)
        dataset_views = [download, explain.example, explain.corpus]
        page.load(_dataset_views, None, dataset_views, **QUICK)
        download.click(_download, None, [header, *dataset_views], show_progress_on=header, **SLOW)
        gr.on([page.load, starting.tick], header_views, None, [header, starting], **QUICK)
    return page.queue(max_size=200)


def _dataset_views() -> tuple[gr.Button, gr.Dropdown, gr.Radio]:
    download = gr.Button(visible=visitors_may_install() and not bank.is_installed())
    return download, gr.Dropdown(choices=example_choices()), gr.Radio(choices=corpus_choices())


def _download(_: gr.Progress = TQDM_PROGRESS) -> tuple[str, gr.Button, gr.Dropdown, gr.Radio]:
    with shown_to_the_user():
        if not visitors_may_install():  # hiding the button does not close its handler
            raise WorkbenchError("Only this app's owner can install EntailmentBank.")
        install()
        header = _header(None)
    gr.Info("EntailmentBank's dev questions, its cases and the WorldTree corpus are ready.", title="Installed")
    return header, *_dataset_views()


def _header(progress: str | None) -> str:
    return panels.render("header", progress=progress, base=None if progress else models.case_base())
