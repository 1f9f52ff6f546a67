"""The API, and what a visitor may ask of the server."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gradio as gr
import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from workbench.data import limits
from workbench.paths import ASSETS
from workbench.ui import guard, scratch

PROOF = "sent1 & sent2 -> int1: a wren is an animal; int1 & sent3 -> hypothesis;"


def visitor(app):
    return Client(app.local_url, verbose=False, analytics_enabled=False, token=False)


@pytest.fixture(scope="module")
def client(app):
    client = visitor(app)
    yield client
    client.close()


@pytest.fixture
def http(app):
    with httpx.Client(base_url=f"{app.local_url}gradio_api/", timeout=60) as http:
        yield http


def upload(http, content):
    return Path(http.post("upload", files={"files": ("facts.txt", content)}).json()[0])


def test_only_explain_and_score_are_listed(client):
    listed = client.view_api(all_endpoints=True, return_format="dict")
    assert (list(listed["named_endpoints"]), listed["unnamed_endpoints"]) == (["/explain", "/score"], {})


def test_explain_returns_what_python_does(client, explanation):
    result = client.predict(explanation.hypothesis, list(explanation.facts.values()), api_name="/explain")
    assert result == explanation.to_dict()


def test_score(client):
    flat = client.predict("A wren breathes.", "sent1 & sent2 -> hypothesis;", PROOF, api_name="/score")
    assert (flat["leaves_f1"], flat["overall_all_correct"]) == (80, 0)
    assert client.predict("A wren breathes.", PROOF, PROOF, api_name="/score")["overall_all_correct"] == 100


def test_score_over_plain_http(http):
    event = http.post("call/score", json={"data": ["A wren breathes.", "", PROOF]}).json()["event_id"]
    assert json.loads(http.get(f"call/score/{event}").text.split("data: ")[-1])[0]["leaves_f1"] == 0


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("explain", ["", ["a"]], "hypothesis is empty"),
        ("explain", ["h", "facts.txt"], "list of sentences"),
        ("explain", ["h", ["a"] * 501], "limit is 500"),
        ("explain", ["h", ["a"], "owner/model"], "no method 'owner/model'"),
        ("explain", ["h", ["a"], ["full"]], "method must be text"),
        ("explain", ["h", ["a"], "full", "no"], "true or false"),
        ("score", ["h", PROOF, "no proof"], "reference must end"),
        ("score", ["h", "a -> b;" * 101, PROOF], "100 steps"),
    ],
)
def test_bad_input_is_told_its_cause(client, name, arguments, cause):
    with pytest.raises(AppError, match=cause):
        client.predict(*arguments, api_name=f"/{name}")


def test_eight_visitors_at_once_each_get_their_own_trees(app):
    def visit(name):
        problems = [(f"{name} {does}.", [f"{name} is a {kind}.", f"A {kind} {does}."]) for kind, does in kinds]
        client = visitor(app)
        jobs = [client.submit(*problem, use_all=True, api_name="/explain") for problem in problems]
        results = [job.result(300) for job in jobs]
        client.close()
        assert [(result["hypothesis"], list(result["facts"].values())) for result in results] == problems
        assert all(result["steps"][-1]["conclusion"] == result["hypothesis"] for result in results)
        return json.dumps(results)

    kinds = [("bird", "lays eggs"), ("fish", "swims")]
    names = ["Quilla", "Zorvin", "Maboo", "Texley", "Ulfa", "Pindar", "Wexa", "Jorum"]
    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(visit, names))
    assert [[name for name in names if name in text] for text in seen] == [[name] for name in names]


def test_it_is_local_silent_and_queued(app, http):
    assert (app.server_name, app.share, app.analytics_enabled) == ("127.0.0.1", False, False)
    assert 0 < app._queue.max_size <= 1000
    assert "explain" in (searches := [fn.api_name for fn in app.fns.values() if fn.concurrency_id == "search"])
    assert len(searches) > 1
    assert http.post("run/score", json={"data": ["h", PROOF, PROOF]}).status_code == 404
    assert http.get(f"{app.local_url}monitoring/summary").status_code == 403


def test_no_statistics_are_computed_after_a_call(app, client):
    for _ in range(2):
        client.predict("A wren breathes.", PROOF, PROOF, api_name="/score")
    assert app._queue.cached_event_analytics_summary == {"functions": {}}


def test_file_routes_serve_an_upload_and_nothing_else(http, tmp_path):
    mine, theirs = upload(http, b"Ice is cold."), upload(http, b"Fish swim.")
    assert http.get(f"file={mine}").text == "Ice is cold."
    assert mine.parent != theirs.parent  # so a file's name is not enough to find it
    folder = mine.parents[1]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    (tmp_path / "notes.txt").write_text("the owner's")
    for path in (folder, mine.parent, tmp_path / "notes.txt", ASSETS / "starter" / "corpus.txt", "app.py"):
        assert http.get(f"file={path}").status_code == 403


def test_a_visitor_cannot_make_the_server_fetch_a_url(app, http, serve_folder, tmp_path):
    url, asked = serve_folder(tmp_path)
    for route in (f"file={url}/a", f"file/{url}/a", f"proxy={url}/a", "deep_link?session_hash=a"):
        assert http.get(route).json() == {"detail": "This route is closed."}
    index = next(index for index, fn in app.fns.items() if gr.UploadButton in map(type, fn.inputs))
    file = {"path": f"{url}/a", "meta": {"_type": "gradio.FileData"}}
    refusal = http.post("queue/join", json={"data": [file], "fn_index": index, "session_hash": "a"})
    assert (refusal.status_code, asked) == (403, [])


def test_oversized_requests_are_refused(http, monkeypatch):
    assert http.post("queue/join", json={"data": ["a" * limits.MAX_REQUEST_BYTES]}).status_code == 413
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 1000)
    assert http.post("upload", files=[("files", ("a.txt", b"a" * 900))] * 5).status_code == 413


def test_the_oldest_uploads_make_room(http, monkeypatch):
    monkeypatch.setattr(scratch, "MAX_BYTES", 2500)
    files = []
    for number in range(4):
        files.append(upload(http, b"%d" % number * 1000))
    assert [file.exists() for file in files] == [False, True, True, True]


def test_keys_reach_no_visitor(app, client, http, monkeypatch, capfd):
    for name in ("HF_TOKEN", "OPENAI_API_KEY", "WORKBENCH_LLM_KEY"):
        monkeypatch.setenv(name, "key-5ecret")

    def failing(*_):
        raise RuntimeError("the server refused key-5ecret")

    shown = [http.get(url).text for url in (app.local_url, f"{app.local_url}config", "info", "openapi.json")]
    shown.append(json.dumps(client.predict("Ice melts.", ["Ice is water."], api_name="/explain")))
    assert "5ecret" not in "".join(capfd.readouterr())
    monkeypatch.setattr("workbench.ui.api.score_tree", failing)
    with pytest.raises(AppError) as fault:
        client.predict("h", PROOF, PROOF, api_name="/score")
    assert "5ecret" not in "".join([*shown, str(fault.value)])
