"""The whole page."""

import gradio as gr

from workbench.data import bank
from workbench.data.download import install
from workbench.reasoning import models
from workbench.ui import panels
from workbench.ui.analyse.tab import analyse_tab
from workbench.ui.cases_tab import cases_tab
from workbench.ui.events import QUICK, SLOW, TQDM_PROGRESS, shown_to_the_user
from workbench.ui.examples import example_choices
from workbench.ui.explain_tab import ExplainTab
from workbench.ui.problem_form import corpus_choices

DAY = 24 * 60 * 60


def build() -> gr.Blocks:
    with gr.Blocks(
        title="Entailment Workbench", analytics_enabled=False, fill_width=True, delete_cache=(DAY, DAY)
    ) as page:
        with gr.Row(elem_id="masthead"):
            header = gr.HTML(_header(), js_on_load=None)
            download = gr.Button("Download EntailmentBank", size="sm", scale=0, min_width=210, visible=False)
        with gr.Tabs():
            with gr.Tab("Explain", id="explain"):
                form = ExplainTab(page).form
            with gr.Tab("Analyse", id="analyse"):
                analyse_tab()
            with gr.Tab("Cases", id="cases") as tab:
                cases_tab(tab)
            with gr.Tab("About", id="about"):
                gr.Markdown((panels.PAGE_ASSETS / "about.md").read_text(encoding="utf-8"), elem_id="about")
        dataset_views = [header, download, form.example, form.corpus]
        page.load(_dataset_views, None, dataset_views, **QUICK)
        download.click(_download, None, dataset_views, show_progress_on=header, **SLOW)
    return page.queue(max_size=200)


def _header() -> str:
    return panels.render("header", base=models.case_base())


def _dataset_views() -> tuple[str, gr.Button, gr.Dropdown, gr.Radio]:
    download = gr.Button(visible=not bank.is_installed())
    return _header(), download, gr.Dropdown(choices=example_choices()), gr.Radio(choices=corpus_choices())


def _download(_: gr.Progress = TQDM_PROGRESS) -> tuple[str, gr.Button, gr.Dropdown, gr.Radio]:
    with shown_to_the_user():
        install()
        views = _dataset_views()
    gr.Info("EntailmentBank's dev questions, its cases and the WorldTree corpus are ready.", title="Installed")
    return views
