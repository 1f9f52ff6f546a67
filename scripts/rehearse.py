"""Install the app as a Space, from a wheel or from git, in a new environment, and use it as an ordinary user."""

import argparse
import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx
from huggingface_hub import RepoCard
from playwright.sync_api import expect, sync_playwright

from workbench.data import starter
from workbench.hosting.space import write_folder

REPOSITORY = Path(__file__).resolve().parents[1]
# How to reach package indexes and the Hub is passed on. Tokens and the app's own settings are not.
INHERITED = re.compile(r"PIP_.*|HF_HUB_.*|HF_ENDPOINT|SSL_CERT_.*|.*_CA_BUNDLE|.*_(PROXY|proxy)|OMP_NUM_THREADS")
OFFLINE = {"HF_HUB_OFFLINE": "1"}
# A Space preloads whole repositories. The app never reads these other copies of the weights.
PRELOAD = """import sys, huggingface_hub
unused = ["*.onnx", "openvino/*", "*.bin", "*.h5", "*.msgpack", "*.ot"]
for name in sys.argv[1:]:
    huggingface_hub.snapshot_download(name, ignore_patterns=unused)
"""


class Sandbox:
    """A new virtual environment, and a user who is not root and whose home is empty."""

    def __init__(self, root: Path, python: str) -> None:
        self.root, self.home, self.bin = root, root / "home", root / "venv" / "bin"
        self._environment = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
        self._environment["PATH"] = os.pathsep.join([str(self.bin), os.defpath])
        self._user: dict[str, Any] = {}
        root.chmod(0o755)
        self.home.mkdir()
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.home, nobody.pw_uid, nobody.pw_gid)
        subprocess.run([python, "-m", "venv", root / "venv"], check=True)
        try:
            self.run("python", "-V")
        except PermissionError:
            sys.exit(f"Only root can run {python}. Name another, as in PYTHON=/usr/bin/python3.")

    def pip(self, *arguments: str | Path) -> None:
        print("pip", *arguments, flush=True)
        subprocess.run([self.bin / "pip", "--quiet", *arguments], cwd=self.root, env=self._environment, check=True)

    def start(self, *command: str, cwd: Path | None = None, stdout: int | None = None, **variables: str) -> Any:
        print(*(f"{name}={value}" for name, value in variables.items()), *command[:2], flush=True)
        environment = self._environment | {"HOME": str(self.home), "USER": "visitor"} | variables
        program = [str(self.bin / command[0]), *command[1:]]
        return subprocess.Popen(program, cwd=cwd or self.home, env=environment, stdout=stdout, **self._user)

    def run(self, *command: str, **variables: Any) -> bytes:
        process = self.start(*command, stdout=subprocess.PIPE, **variables)
        output = process.communicate()[0]
        if process.returncode:
            sys.exit(f"{' '.join(command[:2])} failed.")
        return output


def rehearse_space(box: Sandbox) -> None:
    folder = box.root / "space"
    write_folder(folder)
    card = RepoCard.load(folder / "README.md").data
    # As on a Space, the requirements are installed with Gradio's extras, and without the repository.
    requirements = shutil.copy(folder / "requirements.txt", box.root)
    box.pip("install", "-r", requirements, f"gradio[oauth,mcp]=={card['sdk_version']}", "spaces")
    box.run("python", "-c", PRELOAD, *card["preload_from_hub"])
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    # Offline, which shows that the preloaded models are all that it needs.
    visit(box, "python", card["app_file"], cwd=folder, SPACE_ID="rehearsal/workbench", **OFFLINE)


def rehearse_wheel(box: Sandbox) -> None:
    box.pip("wheel", "--no-deps", "--wheel-dir", box.root / "dist", REPOSITORY)
    use_package(box, str(next((box.root / "dist").glob("*.whl"))))


def rehearse_git(box: Sandbox) -> None:
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=REPOSITORY, text=True).strip()
    use_package(box, f"git+{REPOSITORY.as_uri()}@{commit}")


def use_package(box: Sandbox, package: str) -> None:
    # The tested torch, and otherwise whatever a user's pip would choose today.
    torch = re.findall(r"^torch==\S+", (REPOSITORY / "requirements.txt").read_text(), re.MULTILINE)
    box.pip("install", *torch, package)
    (box.home / "facts.csv").write_text("id;fact\n1;A wren is a kind of bird.\n2;Birds lay eggs.\n3;Fish swim.\n")
    prove = ("workbench", "prove", "A wren lays eggs.", "--facts", "facts.csv", "--format", "json")
    first = json.loads(box.run(*prove))
    assert first["proof"] == "sent1 & sent2 -> hypothesis;", first["proof"]
    assert json.loads(box.run(*prove, **OFFLINE)) == first
    box.run("workbench", "space", "rehearsal/workbench", "--dry-run")
    assert (box.home / "space" / "checkpoints" / "generator" / "config.json").is_file()
    visit(box, "workbench", "serve", **OFFLINE)


def visit(box: Sandbox, *command: str, **options: Any) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = box.start(*command, GRADIO_SERVER_PORT=str(port), **options)
    try:
        url, deadline = f"http://127.0.0.1:{port}/", time.monotonic() + 600
        while not _answers(url):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit("The server did not start.")
            time.sleep(1)
        browse(url)
    finally:
        server.terminate()
        server.wait()


def browse(url: str) -> None:
    example = starter.examples()[1]
    expect.set_options(timeout=180_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_chromium(), args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        requests: list[str] = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url, timeout=180_000)
        expect(page.locator("#tree svg").first).to_be_visible()
        page.get_by_label("Example", exact=True).click()
        page.get_by_role("option").nth(1).click()
        for word in [*example.hypothesis.split(), "validity"]:  # word by word, as a node wraps its lines
            expect(page.locator("#node-hypothesis")).to_contain_text(word)
    outside = [request for request in requests if not request.startswith((url, "data:", "blob:"))]
    assert not outside, outside


def _answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _chromium() -> str:
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return found or sys.exit("This needs Chromium on the PATH.")


def main() -> None:
    rehearsals = {"space": rehearse_space, "wheel": rehearse_wheel, "git": rehearse_git}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", choices=rehearsals)
    parser.add_argument("--python", default="python3", help="the interpreter of the new environment")
    args = parser.parse_args()
    _chromium()
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="rehearsal-") as root:
        rehearsals[args.rehearsal](Sandbox(Path(root), args.python))
    print(f"The {args.rehearsal} rehearsal passed.")


if __name__ == "__main__":
    main()
