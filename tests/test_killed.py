"""A command that is killed outright goes on from where it was. data/test_download.py has the killed download."""

import json
import signal
import subprocess
import sys

from workbench import Reasoner
from workbench.cli import main
from workbench.data import starter
from workbench.models import cache

_DYING = """
import itertools, os, signal, sys
from workbench import Reasoner
from workbench.cli import main
from workbench.models import cache

calls, original = itertools.count(1), {function}
cache.CHUNK = 8
{function} = lambda *args, **options: (
    os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 3 else original(*args, **options)
)
main(sys.argv[1:])
"""


def kill_at_the_third_call(function, command):
    process = subprocess.run([sys.executable, "-c", _DYING.format(function=function), *command], check=False)
    assert process.returncode == -signal.SIGKILL


def calls_to(owner, name, monkeypatch):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: calls.append(args) or original(*args, **options))
    return calls


def test_an_index_build_embeds_only_the_rest(explanation, tmp_path, monkeypatch, capsys):
    # `explanation` has indexed the cases, so the corpus is all that is left to store.
    facts = [f"Locker {number} is a kind of cupboard." for number in range(39)] + ["A cupboard has a door."]
    (tmp_path / "corpus.txt").write_text("\n".join(facts))
    command = ["prove", "Locker 7 has a door.", "--corpus", str(tmp_path / "corpus.txt")]
    kill_at_the_third_call("cache._store", command)
    stored = calls_to(cache, "_store", monkeypatch)
    assert main(command) == 0
    assert sum(len(keys) for _, keys, _ in stored) == len(facts) - 2 * 8
    assert facts[7] in capsys.readouterr().out


def test_a_batch_run_proves_only_the_rest_and_writes_the_same_file(tmp_path, monkeypatch):
    rows = [
        {"id": each.id, "hypothesis": each.hypothesis, "context": " ".join(map(": ".join, each.facts.items()))}
        for each in starter.examples()[:4]
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = ["predict", str(tmp_path / "in.jsonl"), "--task", "2", "--out"]
    whole, resumed = tmp_path / "whole.jsonl", tmp_path / "resumed.jsonl"
    assert main([*command, str(whole)]) == 0
    kill_at_the_third_call("Reasoner.prove", [*command, str(resumed)])
    assert not resumed.exists()
    proved = calls_to(Reasoner, "prove", monkeypatch)
    assert main([*command, str(resumed)]) == 0
    assert [call[1] for call in proved] == [row["hypothesis"] for row in rows[2:]]
    assert resumed.read_bytes() == whole.read_bytes()
    assert not list(tmp_path.glob("*.partial"))
