"""Tests run as a fresh install does, without EntailmentBank, unless they ask for the `real_bank` fixture."""

import hashlib
import json
import os
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.data import bank, starter
from workbench.paths import data_dir

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
REAL_BANK = data_dir().resolve() if bank.is_installed() else None


@pytest.fixture(scope="session", autouse=True)
def fresh_install(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in [name for name in os.environ if name.startswith(("WORKBENCH_DATA", "WORKBENCH_LLM"))]:
            patch.delenv(name)
        yield Path(os.environ["WORKBENCH_CACHE"])


@pytest.fixture(autouse=True)
def forget_the_dataset():
    """A process keeps one dataset, but tests swap it."""
    yield
    if "workbench.reasoning.models" in sys.modules:
        from workbench.reasoning import models
        from workbench.reasoning.corpus import Corpus

        Corpus.worldtree.cache_clear()
        models._case_base.__wrapped__.cache_clear()


@pytest.fixture
def real_bank(monkeypatch):
    if REAL_BANK is None:
        pytest.skip("needs EntailmentBank: run `workbench data`, or set WORKBENCH_DATA")
    monkeypatch.setenv("WORKBENCH_DATA", str(REAL_BANK))
    return REAL_BANK


@pytest.fixture(scope="session")
def upstream(tmp_path_factory):
    """A small stand-in for the upstream repository, made of this project's own problems."""
    root = tmp_path_factory.mktemp("upstream")
    splits = {"train": starter.training_problems()[:24], "dev": starter.examples()[:3]}
    files = {}
    for split, problems in splits.items():
        for task in (1, 2) if split == "train" else (1, 2, 3):
            rows = [_row(problem, split, task) for problem in problems]
            files[bank.split_file(split, task)] = "".join(json.dumps(row) + "\n" for row in rows)
    facts = ["DUMMY", "A bus is a kind of vehicle; machine"]
    facts += [fact for problems in splits.values() for problem in problems for fact in problem.facts.values()]
    files[bank.WORLDTREE] = json.dumps({f"uuid-{number}": fact for number, fact in enumerate(facts)})
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def _row(problem, split, task):
    leaves = problem.reference().leaves
    context = " ".join(f"{node}: {text.lower()}" for node, text in problem.facts.items() if task > 1 or node in leaves)
    slots = {"question": problem.question, "answer": problem.answer, "hypothesis": problem.hypothesis.lower()}
    slots["context"] = context
    if split == "dev":
        return {"id": f"dev-{problem.id}", **slots, "proof": "" if task == 3 else problem.proof.lower()}
    packed = " ; ".join(f"${name}$ = {value}" for name, value in slots.items())
    return {"id": problem.id, "input": f"$proof$ ; {packed}", "output": f"$proof$ = {problem.proof.lower()}"}


@pytest.fixture
def small_bank(upstream, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DATA", str(upstream))
    return upstream


@pytest.fixture
def upstream_checksums(upstream):
    files = sorted(file for file in upstream.rglob("*") if file.is_file())
    return {file.relative_to(upstream).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


@pytest.fixture
def serve_folder():
    """Serves folders on loopback, and records the paths asked for."""
    servers = []

    def serve(folder):
        asked = []

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                asked.append(self.path)

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}", asked

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def reasoner():
    from workbench import Reasoner

    return Reasoner()


@pytest.fixture(scope="session")
def example():
    return starter.examples()[0]


@pytest.fixture(scope="session")
def explanation(reasoner, example):
    return reasoner.prove(example.hypothesis, list(example.facts.values()))
