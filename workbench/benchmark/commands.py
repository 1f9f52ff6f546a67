"""Whole commands, each in a new process."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from workbench.benchmark.timing import Timings, problems, seconds
from workbench.data import bank
from workbench.errors import WorkbenchError

RUNS = 3
_COMMAND = [sys.executable, "-c", "from workbench.cli import main; raise SystemExit(main())"]


def time_commands(first_start: bool) -> Timings:
    with tempfile.TemporaryDirectory() as scratch:
        problem, facts = problems()[-1], Path(scratch) / "facts.txt"
        facts.write_text("\n".join(problem.facts.values()), encoding="utf-8")
        prove = ["prove", problem.hypothesis, "--facts", str(facts)]
        commands = {"`workbench --help`": ["--help"], "`workbench prove`, whole command": prove}
        if bank.is_installed():
            gold = Path(scratch) / "gold.tsv"
            gold.write_text("".join(f"$proof$ = {each.proof}\n" for each in problems()), encoding="utf-8")
            commands[f"`workbench score`, {len(problems())} trees"] = ["score", str(gold), "--task=2", "--split=dev"]
        timings = {name: [_run(arguments) for _ in range(RUNS)] for name, arguments in commands.items()}
        if first_start:
            data = {"WORKBENCH_CACHE": str(Path(scratch) / "cache"), "WORKBENCH_DATA": str(Path(scratch) / "no data")}
            timings["the very first tree of a fresh install"] = [_run(prove, **data)]
    return timings


@contextmanager
def server() -> Iterator[tuple[str, int]]:
    """The address and process id of a new `workbench serve` on loopback, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["serve", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*_COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(trust_env=False) as client:
                while not _answers(client, f"http://127.0.0.1:{port}"):
                    if process.poll() is not None:
                        raise WorkbenchError("The server did not start. `workbench serve` gives the reason.")
                    time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


def _answers(client: httpx.Client, url: str) -> bool:
    try:
        return client.get(url).is_success
    except httpx.TransportError:
        return False


def _run(arguments: list[str], **environment: str) -> float:
    command = [*_COMMAND, *arguments]
    return seconds(lambda: subprocess.run(command, env=os.environ | environment, capture_output=True, check=True))
