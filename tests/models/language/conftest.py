import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.models.language.choice import load_generator
from workbench.reasoning import models


@pytest.fixture
def choose(monkeypatch):
    """Makes the reasoner use the generator that the given WORKBENCH_LLM_* variables describe."""

    def load(model="chat-model", **variables):
        monkeypatch.setenv("WORKBENCH_LLM", model)
        for name, value in variables.items():
            monkeypatch.setenv(f"WORKBENCH_LLM_{name.upper()}", str(value))
        generator = load_generator()
        monkeypatch.setattr(models, "generator", lambda: generator)
        return generator

    return load


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self)
        self.server.script(self)

    def send(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"content-type": "application/json", "retry-after-ms": "1", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def say(self, content, finish_reason="stop"):
        self.send(200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    """Starts servers on loopback that record each request and hand it to a function."""
    servers = []

    def start(script=lambda request: request.say("Tom is a pet.")):
        server = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedHandler)
        server.script, server.requests, server.url = script, [], f"http://127.0.0.1:{server.server_port}/v1"
        server.handle_error = lambda *_: None  # a client that gives up breaks the pipe
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
