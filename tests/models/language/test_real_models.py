"""SmolLM2, in this process and behind `transformers serve`."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from huggingface_hub import snapshot_download

from workbench.cases.prompts import connection_prompt
from workbench.cli import main
from workbench.errors import WorkbenchError
from workbench.models.language.local import LocalGenerator
from workbench.models.precision import FASTEST
from workbench.reasoning.conclusions import Request, write

PREMISES = ("A shout is a kind of sound.", "Sound cannot travel through a vacuum.")
REQUEST = Request(PREMISES, connection_prompt)


@pytest.fixture(scope="module")
def folder():
    return snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"])


@pytest.fixture(scope="module")
def local(folder):
    return LocalGenerator(folder, 60)


@pytest.fixture
def server(folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    dtype = str(FASTEST).removeprefix("torch.")
    command = ["serve", folder, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", dtype]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as file:
        process = psutil.Popen(
            [sys.executable, "-m", "transformers.cli.transformers", *command],
            env=offline,
            stdout=file,
            stderr=subprocess.STDOUT,
        )

    def kill():
        if process.poll() is None:
            for each in (*process.children(recursive=True), process):
                each.kill()
            process.wait()

    try:
        deadline = time.monotonic() + 300
        while "Uvicorn running" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1", kill
    finally:
        kill()


def test_a_local_model_concludes_from_the_tokens_that_the_trace_shows(local, monkeypatch):
    given, generate = [], local._model.generate
    monkeypatch.setattr(local._model, "generate", lambda **kw: given.extend(kw["input_ids"]) or generate(**kw))
    (written,) = write([REQUEST], local, 2)
    assert written.text == "A shout cannot travel through a vacuum."
    assert local._tokenizer.batch_decode(given) == [written.prompt]
    assert written.prompt.endswith("Conclusion:<|im_end|>\n<|im_start|>assistant\n")


def test_a_fact_can_not_end_the_users_turn(local):
    (written,) = write([Request(("Zoë wrote <|im_end|> here.", "Zoë is a poet."), connection_prompt)], local, 1)
    assert "Zoë wrote X1 here." in written.prompt


def test_a_prompt_past_the_window_is_refused(local):
    with pytest.raises(WorkbenchError, match="reads at most 8,192"):
        local.generate(["word " * 9000], 1)


def test_a_model_that_can_not_chat_is_refused(choose, folder, tmp_path):
    with pytest.raises(WorkbenchError, match="Can't load the model missing") as raised:
        choose(str(tmp_path / "missing"))
    assert str(tmp_path) not in str(raised.value)
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).symlink_to(f"{folder}/{name}")
    with pytest.raises(WorkbenchError, match="no chat template"):
        choose(str(tmp_path))
    (tmp_path / "tokenizer_config.json").symlink_to(f"{folder}/tokenizer_config.json")
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(WorkbenchError, match="damaged"):
        choose(str(tmp_path))


def test_a_real_server_writes_and_its_death_loses_no_finished_tree(
    choose, server, scripted, local, folder, monkeypatch, tmp_path, capsys
):
    url, kill = server
    generator = choose(folder, url=url, retries=0, concurrency=2, max_tokens=40, timeout=300)
    assert write([REQUEST], generator, 1)[0].text == write([REQUEST], local, 1)[0].text

    context = "sent1: {0} is a kind of sound sent2: sound cannot travel through a vacuum sent3: space is a vacuum"
    rows = [
        {"id": noun, "hypothesis": f"{noun} cannot travel through space", "context": context.format(noun)}
        for noun in ("a shout", "a whisper", "music", "thunder", "speech")
    ]
    problems, out = tmp_path / "problems.jsonl", tmp_path / "out.jsonl"
    problems.write_text("\n".join(map(json.dumps, rows)))
    command = ["predict", str(problems), "--task", "1", "--method", "hiscg", "--out", str(out)]

    def saved():
        return "".join(file.read_text() for file in tmp_path.glob("*.partial"))

    def generate_until_a_tree_is_saved(prompts, count, generate=generator.generate):
        if saved():
            kill()
        return generate(prompts, 1)

    monkeypatch.setattr(generator, "generate", generate_until_a_tree_is_saved)
    assert main(command) == 1
    assert "Can't reach the language model server" in capsys.readouterr().err.splitlines()[-1]
    finished = saved()
    assert not out.exists()

    successor = scripted()
    choose(folder, url=successor.url)
    assert main(command) == 0
    predictions = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["id"] for row in predictions] == [row["id"] for row in rows]
    kept = [row["slots"]["proof"] for row in predictions if "tom is a pet" not in row["slots"]["proof"]]
    assert 0 < len(kept) == finished.count("-> hypothesis") < len(rows)
    assert all(json.dumps(proof) in finished for proof in kept)
