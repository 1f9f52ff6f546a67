"""The Analyse tab in a real Chromium. The predictions are a small stand-in, so that no dataset is needed."""

import csv
import json
import threading

import pytest
from playwright.sync_api import expect

from workbench.data import starter
from workbench.evaluation import jobs, runs
from workbench.ui.analyse import shelf, turns

PROBLEMS = starter.examples()[:4]
NOTE = '=HYPERLINK("x") <b>Zoë</b>'
REPEATS = (
    f"sent4 & sent6 -> int1: {PROBLEMS[0].facts['sent6']}; sent7 & sent1 -> int2: <i>x</i>; int1 & int2 -> hypothesis;"
)


@pytest.fixture
def visit(browser, app):
    """Opens the tab in a new browser or, given a page, in a second tab of that one."""
    contexts, faults = [], []

    def visit(beside=None, script=""):
        if not beside:
            contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.add_init_script(script)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith((app.local_url, "data:", "blob:")) or faults.append(sent))
        page.goto(app.local_url)
        return to_analyse(page)

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def to_analyse(page):
    page.get_by_role("tab", name="Analyse").click()
    expect(page.locator(".analysis")).to_have_attribute("aria-busy", "false")
    expect(part(page, "count")).to_be_visible()
    return page


def part(page, name):
    return page.locator(f'#analyse [data-part="{name}"]')


def press(page, name):
    page.locator("#analyse").get_by_role("button", name=name, exact=True).click()


def import_file(page, file, problems=None):
    press(page, "Import")
    dialog = page.get_by_role("dialog", name="Import")
    dialog.locator("[name=file]").set_input_files(file)
    if problems:
        dialog.locator("[name=kind]").select_option("file")
        dialog.locator("[name=problems]").set_input_files(problems)
    press(page, "Import file")
    return dialog


def export(page, kind, folder):
    part(page, "menu").locator("summary").click()
    with page.expect_download() as download:
        page.locator(f'[data-export="{kind}"]').click()
    download.value.save_as(folder / f"export.{kind}")
    return folder / f"export.{kind}"


def open_example(page, position):
    page.locator(f'[data-position="{position}"]').click()
    expect(page.locator(f'[data-position="{position}"]')).to_have_attribute("aria-current", "true")


@pytest.fixture
def problems(tmp_path):
    rows = [
        vars(problem) | {"context": " ".join(f"{node}: {text}" for node, text in problem.facts.items())}
        for problem in PROBLEMS
    ]
    (tmp_path / "problems.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "problems.jsonl"


@pytest.fixture
def predictions(tmp_path):
    proofs = [REPEATS, PROBLEMS[1].proof, "sent1 -> -> hypothesis; sent99 & int4 -> int1: a: b;", PROBLEMS[3].proof]
    (tmp_path / "theirs.tsv").write_text("".join(f"$proof$ = {proof}\n" for proof in proofs), encoding="utf-8")
    return tmp_path / "theirs.tsv"


def test_from_imported_predictions_to_an_exported_tag(visit, predictions, problems, tmp_path):
    page = visit()
    expect(part(page, "run")).to_contain_text("Workbench (full) · Task 2 · starter examples")
    expect(import_file(page, predictions)).to_contain_text(
        "theirs.tsv has 4 predictions, but the set of problems has 28"
    )
    press(page, "Close")
    expect(import_file(page, predictions, problems)).to_be_hidden()
    expect(page.locator('[data-figure="overall_all_correct"] b')).to_have_text("50.0")
    expect(part(page, "overview")).to_contain_text("Judge: token F1 of at least 0.6")
    expect(page.locator('[data-slice^="pattern:"]').first).to_be_visible()  # so the steps have been verified

    page.locator('svg [data-slice="error:both/missing_leaf"] text').click()
    expect(part(page, "count")).to_have_text("1 of 4 trees")
    open_example(page, 0)
    trees = part(page, "trees")
    expect(trees.locator(".an-extra")).to_contain_text(PROBLEMS[0].facts["sent1"])
    expect(trees.locator(".an-missed")).to_contain_text(PROBLEMS[0].facts["sent5"])
    expect(trees.locator("svg path")).to_have_count(3)
    expect(trees.locator("del").last).to_have_text("<i>x</i>")
    expect(page.locator(".an-lost")).to_contain_text("Its premises are not gold step 2's")
    page.keyboard.press("b")
    expect(page.locator(".an-node:focus")).to_contain_text("Repeated premise")

    page.locator('[data-tag="gold is wrong"]').click()
    page.get_by_label("New tag").fill("my own")
    page.keyboard.press("Enter")
    page.get_by_label("Note", exact=True).fill(NOTE)
    expect(page.locator('[data-position="0"] .an-own')).to_have_text(["gold is wrong", "my own", "✎ note"])
    page.reload()
    to_analyse(page).get_by_label("Search the examples").fill("zoë")
    expect(part(page, "count")).to_have_text("1 of 4 trees")
    shelf._shelf.clear()  # as after a restart
    table = export(page, "csv", tmp_path)
    first, *others = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    assert (first["id"], first["tags"], first["note"]) == (PROBLEMS[0].id, "gold is wrong; my own", f"'{NOTE}")
    assert [row["tags"] for row in others] == [""] * 3

    colleague = visit()
    expect(part(colleague, "run")).not_to_contain_text("theirs")
    expect(import_file(colleague, export(page, "json", tmp_path))).to_be_hidden()
    expect(import_file(colleague, table)).to_be_hidden()
    open_example(colleague, 0)
    expect(colleague.get_by_label("Note", exact=True)).to_have_value(NOTE)
    expect(colleague.locator("[data-tag][aria-pressed=true]")).to_have_text(["gold is wrong", "my own"])

    report, asked = colleague.context.new_page(), []
    report.on("request", lambda request: asked.append(request.url))
    report.goto(address := export(page, "html", tmp_path).as_uri())
    report.get_by_text(NOTE).click()
    expect(report.locator("details[open] .an-trees svg path")).to_have_count(3)
    assert asked == [address]


def test_keys_comparison_and_the_way_to_explain(visit, predictions, problems):
    page = visit()
    expect(import_file(page, predictions, problems)).to_be_hidden()
    predictions.write_text("\n".join([PROBLEMS[0].proof, "sent1 -> hypothesis;", *(p.proof for p in PROBLEMS[2:])]))
    expect(import_file(page, predictions.rename(predictions.with_stem("newer")), problems)).to_be_hidden()
    part(page, "baseline").select_option(label="theirs · Task 2 · problems.jsonl")
    expect(page.locator(".an-changes button b")).to_have_text(["2", "1", "1", "0"])
    page.locator('[data-slice="change:fixed"]').click()
    expect(part(page, "count")).to_have_text("2 of 4 trees")
    open_example(page, 0)
    page.keyboard.press("ArrowRight")
    expect(part(page, "runs")).to_contain_text("? undefined sent99")
    page.keyboard.press("ArrowLeft")
    expect(part(page, "place")).to_have_text("1 of 2")

    part(page, "run").select_option(label="theirs · Task 2 · problems.jsonl")
    expect(part(page, "count")).to_have_text("4 trees")
    open_example(page, 0)
    press(page, "Fix in Explain")
    expect(page.locator("#rescored")).to_contain_text("Leaves F1 75 → 75")
    page.get_by_role("tab", name="Save and export").click()
    page.get_by_label("Proof", exact=True).fill(PROBLEMS[0].proof)
    page.get_by_role("button", name="View", exact=True).click()
    expect(page.locator("#rescored")).to_contain_text("Leaves F1 75 → 100")
    expect(page.locator("#rescored")).to_contain_text("Overall 0 → 100")


def test_a_run_is_cancelled_reloaded_and_resumed_while_others_click(visit, monkeypatch):
    proved, may_go_on, prove = [], threading.Event(), jobs.prove

    def held_at_the_second(run, problems, keep):
        prove(run, problems, keep)
        proved.extend(problems)
        assert len(proved) != 2 or may_go_on.wait(100)

    monkeypatch.setattr(jobs, "prove", held_at_the_second)
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    page = visit()
    press(page, "New run")
    page.get_by_label("Sample size").fill("4")
    page.locator("[name=method]").select_option("hiscg")
    page.get_by_role("dialog").get_by_text("Settings", exact=True).click()
    page.get_by_role("dialog").get_by_label("Beam size").fill("2")
    page.get_by_role("dialog").get_by_label("Case order").select_option("shuffled")
    press(page, "Start")
    expect(part(page, "job")).to_contain_text("Proving: 1 of 4")
    open_example(visit(), 3)
    press(page, "Cancel")
    may_go_on.set()
    expect(part(page, "job")).to_contain_text("Proving is stopped: 2 of 4")

    page.reload()
    shelf._shelf.clear()
    expect(part(to_analyse(page), "count")).to_have_text("2 trees")
    with monkeypatch.context() as patch:
        patch.setattr(runs, "fingerprints", (runs.fingerprints() | {"encoder": "retrained"}).copy)
        press(page, "Resume")
        expect(part(page, "message")).to_contain_text("no longer has the weights")
    press(page, "Resume")
    expect(part(page, "count")).to_have_text("4 trees")
    assert proved == [0, 1, 2, 3]
    expect(part(page, "overview")).to_contain_text("beam_size=2, max_depth=12, max_premises=2")
    expect(part(page, "overview")).to_contain_text("case_order=shuffled")
    expect(part(page, "overview")).to_contain_text(runs.fingerprints()["generator"])


def test_two_tabs_keep_each_others_tags_and_notes(visit):
    first = visit()
    deaf = visit(first, "BroadcastChannel = class { postMessage() {} };")  # so that its view goes stale
    for page in (first, deaf):
        open_example(page, 1)
    for page, text in ((first, "from one"), (deaf, "from two")):
        page.get_by_label("Note", exact=True).fill(text)
        page.get_by_label("New tag").fill(text)
        press(page, "Add")
        expect(page.locator(f'[data-tag="{text}"]')).to_be_visible()
    expect(part(deaf, "message")).to_contain_text("Both texts are kept")
    expect(deaf.get_by_label("Note", exact=True)).to_have_value("from two\nfrom one")
    first.locator('[data-tag="gold is wrong"]').click()
    expect(first.locator("[data-tag][aria-pressed=true]")).to_have_text(["gold is wrong", "from one", "from two"])


def test_a_failed_save_is_shown_and_can_still_be_exported(visit, tmp_path):
    page = visit(script="IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError'); };")
    open_example(page, 0)
    page.locator('[data-tag="gold is wrong"]').click()
    expect(part(page, "saved")).to_have_text("Not saved")
    expect(part(page, "unsaved")).to_be_visible()
    assert json.loads(export(page, "json", tmp_path).read_text())["table"][0]["tags"] == ["gold is wrong"]


def test_t5_11b_from_its_file_to_an_exported_tag(visit, request, tmp_path):
    page = visit()
    real_bank = request.getfixturevalue("real_bank")  # only now, or loading the page would index its cases
    expect(import_file(page, next(real_bank.glob("**/task2/T5_11B/dev.*.tsv")))).to_be_hidden()
    expect(page.locator('[data-figure="overall_all_correct"] b')).to_have_text("33.2")
    press(page, "Cancel")
    page.locator('[data-slice="flag:repeated_premise"]').click()
    expect(part(page, "count")).to_have_text("31 of 187 trees")
    page.locator("[data-position]").first.click()
    page.locator('[data-tag="repeated_premise"]').click()
    rows = csv.DictReader(export(page, "csv", tmp_path).read_text(encoding="utf-8-sig").splitlines())
    assert ["repeated_premise" in row["flags"] for row in rows if row["tags"] == "repeated_premise"] == [True]
