"""What a real server can't be made to do on demand."""

import base64
import json
import logging
import threading
import time
import traceback
from urllib.parse import quote

import pytest

from workbench.errors import WorkbenchError
from workbench.evaluation.runs import recipe
from workbench.figures.formats import export
from workbench.reasoning.session import Session
from workbench.ui.explain.desk import Desk
from workbench.ui.explain.views import render_panels

KEY = "sk-Zq81/xv+Lm03Tt7Yw"


def texts(generator, prompts=("Go on.",), count=1):
    return [[candidate.text for candidate in candidates] for candidates in generator.generate(prompts, count)]


def failure(generator):
    with pytest.raises(WorkbenchError) as raised:
        texts(generator)
    assert "\n" not in str(raised.value)
    return raised.value


def test_the_trace_has_the_message_that_the_server_got(choose, scripted, reasoner, example):
    server = scripted(lambda request: request.say("Sure! Here it is:\n**A shout is a sound in space.** Anything else?"))
    choose(url=server.url, key=KEY)
    result = reasoner.prove(example.hypothesis, list(example.facts.values())).to_dict()
    written = [step for step in result["steps"] if step["prompt"]]
    sent = {json.dumps(request.body["messages"]) for request in server.requests}
    assert sent == {json.dumps([{"role": "user", "content": step["prompt"]}]) for step in written}
    assert {step["conclusion"] for step in written} == {"A shout is a sound in space."}


def test_no_panel_export_or_log_has_the_key_or_the_address(choose, scripted, reasoner, example, caplog, capfd):
    caplog.set_level(logging.INFO)
    server = scripted()
    choose(url=server.url, key=KEY)
    desk = Desk()
    desk.session = Session(reasoner.prove(example.hypothesis, list(example.facts.values())))
    shown = [export(desk.tree, name).decode() for name in ("text", "proof", "json", "jsonl", "dot", "svg")]
    shown += [*render_panels(desk).values(), desk.workspace.to_json(), json.dumps(recipe(reasoner))]
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert not any(secret in text for text in shown for secret in (KEY[:7], server.url))
    assert KEY[:7] not in "".join([caplog.text, *capfd.readouterr()])


def test_candidates_need_neither_n_nor_log_probabilities(choose, scripted):
    server = scripted(
        lambda request: request.say(f"{request.body['messages'][0]['content']} {request.body.get('seed')}")
    )
    assert texts(choose(url=server.url), ["a", "b"], 3) == [["a None", "a 1", "a 2"], ["b None", "b 1", "b 2"]]
    assert not any({"n", "logprobs"} & request.body.keys() for request in server.requests)


def test_requests_overlap_up_to_the_limit(choose, scripted):
    together, in_hand, crowds = threading.Barrier(3, timeout=30), [], []

    def script(request):
        in_hand.append(request)
        crowds.append(len(in_hand))
        together.wait()
        in_hand.remove(request)
        request.say("Yes.")

    generator = choose(url=scripted(script).url, concurrency=3, retries=0)
    assert texts(generator, ["a", "b", "c"], 2) == [["Yes.", "Yes."]] * 3
    assert max(crowds) == generator.concurrency == 3


def test_passing_trouble_is_retried(choose, scripted):
    statuses = [429, 503]
    server = scripted(lambda request: request.send(statuses.pop(), {}) if statuses else request.say("Yes."))
    assert texts(choose(url=server.url)) == [["Yes."]]
    assert len(server.requests) == 3


def test_an_option_that_the_server_refuses_is_left_out(choose, scripted):
    def script(request):
        refused = next((name for name in ("max_tokens", "temperature", "seed") if name in request.body), None)
        request.send(400, {"error": {"message": f"Unsupported: {refused}"}}) if refused else request.say("Yes.")

    assert texts(choose(url=scripted(script).url), count=2) == [["Yes.", "Yes."]]


def trickle(request):
    request.send(200, "")
    for _ in range(1000):
        request.wfile.write(b" ")
        time.sleep(0.02)


@pytest.mark.parametrize("script", [lambda request: request.rfile.read(1), trickle], ids=["silent", "trickling"])
def test_a_slow_server_is_given_up_on(choose, scripted, script):
    generator = choose(url=scripted(script).url, timeout=0.2, retries=0)
    assert "did not answer within 0.2 s" in str(failure(generator))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda request: None, "Can't reach the language model server (Server disconnected"),
        (lambda request: request.send(401, {}), "401 Unauthorized. Check WORKBENCH_LLM_KEY."),
        (lambda request: request.send(404, {"error": {"message": "No such\nmodel."}}), "(No such model). Check"),
        (lambda request: request.send(400, {"detail": "Too long"}), "400 Bad Request (Too long)."),
        (lambda request: request.send(429, {"error": "Slow down"}), "429 Too Many Requests (Slow down)."),
        (lambda request: request.send(502, "<html>Oops</html>"), "502 Bad Gateway."),
        (lambda request: request.send(200, "<html>Welcome</html>"), "not a chat completion"),
        (lambda request: request.send(200, {"choices": []}), "not a chat completion"),
        (lambda request: request.say(None), "no whole sentence"),
        (lambda request: request.say("<think>Well. So", "length"), "raise WORKBENCH_LLM_MAX_TOKENS"),
        (lambda request: request.say(f"Bad key {KEY}."), "answered with its credentials"),
    ],
)
def test_a_failure_names_its_cause(choose, scripted, script, cause):
    assert cause in str(failure(choose(url=scripted(script).url, key=KEY, retries=0)))


@pytest.mark.parametrize("in_url", [False, True], ids=["key", "password"])
def test_credentials_reach_the_server_and_nothing_else(choose, scripted, caplog, in_url):
    def echo(request):
        forms = [request.headers["authorization"], KEY, quote(KEY, safe=""), f"{KEY[:5]}***{KEY[-4:]}"]
        request.send(401, {"error": {"message": f"Wrong: {' '.join(forms)}"}})

    caplog.set_level(logging.DEBUG)
    server, login = scripted(echo), base64.b64encode(f"owner:{KEY}".encode()).decode()
    with_password = server.url.replace("//", f"//owner:{quote(KEY, safe='')}@")
    generator = choose(url=with_password) if in_url else choose(url=server.url, key=f"{KEY}\n")
    shown = "".join(traceback.format_exception(failure(generator))) + caplog.text + repr(vars(generator))
    assert server.requests[0].headers["authorization"] == (f"Basic {login}" if in_url else f"Bearer {KEY}")
    assert "Wrong:" in shown
    assert not any(part in shown for part in (KEY[:5], KEY[-4:], login))


def test_ambient_settings_are_neither_used_nor_sent(choose, scripted, monkeypatch):
    named, other = scripted(), scripted()
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Token: ambient")
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    texts(choose(url=named.url))
    (request,) = named.requests
    assert "ambient" not in str(request.headers)
    assert "authorization" not in request.headers
    assert not other.requests


def test_a_redirect_is_not_followed(choose, scripted):
    other = scripted()
    named = scripted(lambda request: request.send(307, "", location=f"{other.url}/chat/completions"))
    assert "redirects elsewhere" in str(failure(choose(url=named.url)))
    assert not other.requests
