"""Checkpoints from a folder, and from a stand-in for the Hub on loopback."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Checkpoint
from workbench.models.verifier import Verifier
from workbench.paths import CHECKPOINTS

COMMIT = "c0ffee" + "0" * 34
FILES = {f"protonet/{file.name}": file.read_bytes() for file in (CHECKPOINTS / "protonet").iterdir()}
FILES |= {"config.json": b"{}", "protonet/adapter_model.bin": b"a pickle", "protonet/code.py": b"print()"}


class Hub(BaseHTTPRequestHandler):
    """One repository, owner/models."""

    def do_GET(self):
        path, body = self.path.split("?")[0], None
        self.server.asked.append(path)
        if re.fullmatch(r"/api/models/owner/models(/revision/\w+)?", path):
            body = json.dumps({"id": "owner/models", "sha": COMMIT}).encode()
        elif path.startswith("/api/models/owner/models/tree/"):
            listed = [
                {"type": "file", "path": name, "size": len(FILES[name]), "oid": _hash(FILES[name])} for name in FILES
            ]
            body = json.dumps(listed).encode()
        elif file := re.fullmatch(r"/owner/models/resolve/\w+/(.+)", path):
            body = FILES.get(file[1])
        self.send_response(200 if body else 404)
        headers = {"X-Repo-Commit": COMMIT, "ETag": _hash(body)} if body else {"X-Error-Code": "RepoNotFound"}
        for name, value in (headers | {"Content-Length": str(len(body or b""))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def _hash(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    server.asked = []

    def run(program, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | variables
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hub")}
        environment |= {"WORKBENCH_CACHE": str(tmp_path / "cache")}
        program = f"from workbench.models.checkpoint import *; from workbench.cli import main; {program}"
        return subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)

    server.run = run
    yield server
    server.shutdown()
    server.server_close()


def test_checkpoints_come_from_a_repository_and_then_work_without_it(hub):
    program = "[print(it.fingerprint, it.folder.parent.name) for it in map(Checkpoint.find, ['protonet', 'encoder'])]"
    protonet, encoder = (Checkpoint(CHECKPOINTS / name).fingerprint for name in ("protonet", "encoder"))
    expected = [protonet, COMMIT, encoder, "checkpoints"]
    assert hub.run(program, WORKBENCH_CHECKPOINTS="hf://owner/models").stdout.split() == expected
    assert {path.rpartition(".")[2] for path in hub.asked if "/resolve/" in path} == {"json", "safetensors"}
    hub.shutdown()
    hub.server_close()
    assert hub.run(program, WORKBENCH_CHECKPOINTS="hf://owner/models").stdout.split() == expected


def test_a_backbone_is_pinned_to_its_commit(hub):
    assert hub.run("print(Backbone.named('owner/models').revision)").stdout.strip() == COMMIT


@pytest.mark.parametrize(
    ("variables", "model"),
    [
        ({"WORKBENCH_CHECKPOINTS": "hf://owner/missing"}, "owner/missing"),
        ({"HF_HUB_OFFLINE": "1"}, "sentence-transformers/all-MiniLM-L6-v2"),
    ],
)
def test_a_model_that_cannot_be_fetched_is_named_in_one_line(hub, tmp_path, variables, model):
    (tmp_path / "facts.txt").write_text("A wren is a bird.\nBirds fly.\n")
    run = hub.run(f"exit(main(['prove', 'A wren flies.', '--facts', {str(tmp_path / 'facts.txt')!r}]))", **variables)
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert f"Can't fetch the model {model} " in line
    assert "Connect to the internet" in line


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_pickled_weights_are_never_read(tmp_path, monkeypatch, precision):
    folder = shutil.copytree(CHECKPOINTS / "verifier", tmp_path / "verifier")
    (folder / "adapter_model.safetensors").rename(folder / "adapter_model.bin")
    monkeypatch.setenv("WORKBENCH_CHECKPOINTS", str(tmp_path))
    monkeypatch.setenv("WORKBENCH_PRECISION", precision)
    with pytest.raises(WorkbenchError, match=r"adapter_model\.safetensors is missing or damaged"):
        Verifier(Checkpoint.find("verifier"))


@pytest.mark.parametrize(
    ("source", "message"), [(CHECKPOINTS / "encoder", "holds no trained model"), ("owner/models", "hf://OWNER/NAME")]
)
def test_a_wrong_folder_does_not_fall_back_to_the_shipped_models(monkeypatch, source, message):
    monkeypatch.setenv("WORKBENCH_CHECKPOINTS", str(source))
    with pytest.raises(WorkbenchError, match=message):
        Checkpoint.find("encoder")
