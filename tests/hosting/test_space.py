import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, create_autospec

import huggingface_hub as hub
import pytest
import torch

from workbench import WorkbenchError
from workbench.cli import main
from workbench.hosting import base_models, space
from workbench.paths import CHECKPOINTS


@pytest.fixture(autouse=True)
def api(monkeypatch):
    """The Hub's client as a mock that keeps its signatures, and notes the files that it is given."""
    api = create_autospec(hub.HfApi, instance=True)
    api.endpoint, api.files = "https://hub.invalid", []
    api.repo_exists.return_value = False
    api.upload_folder.side_effect = lambda folder_path, **_: api.files.extend(listing(Path(folder_path)))
    monkeypatch.setattr(hub, "HfApi", lambda: api)
    monkeypatch.setattr(hub, "get_token", lambda: "token")
    return api


def listing(folder):
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def test_a_dry_run_writes_a_folder_that_runs_alone(tmp_path, api):
    assert main(["space", "me/trees", "--dry-run", str(tmp_path)]) == 0
    assert api.mock_calls == []
    card, lines = hub.RepoCard.load(tmp_path / "README.md").data, (tmp_path / "requirements.txt").read_text().split()
    assert (card["sdk"], card["app_file"], card["python_version"]) == ("gradio", "app.py", "3.12.12")
    assert f"gradio=={card['sdk_version']}" in lines
    assert all("==" in line and line[0].isalpha() for line in lines)
    assert "google/flan-t5-small" in card["preload_from_hub"]
    assert listing(tmp_path / "checkpoints") == listing(CHECKPOINTS)
    assert "--with-data" not in (tmp_path / "app.py").read_text()
    code = "import app; from workbench.data import starter; print(starter.ASSETS if starter.examples() else 0)"
    assert (
        Path(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip()).parent == tmp_path
    )


def test_every_checkpoints_base_model_is_preloaded_and_no_dotfile_is_copied(tmp_path, monkeypatch):
    for name, model in {"one": "a/b", "two": "c/d", "three": "a/b"}.items():
        (folder := tmp_path / "checkpoints" / name).mkdir(parents=True)
        (folder / "config.json").write_text(json.dumps({"backbone": {"name": model, "revision": "0"}}))
        (folder / ".env").write_text("KEY=1")
    monkeypatch.setattr(space, "CHECKPOINTS", tmp_path / "checkpoints")
    monkeypatch.setattr(base_models, "CHECKPOINTS", tmp_path / "checkpoints")
    space.write_folder(tmp_path / "out", with_data=True)
    assert hub.RepoCard.load(tmp_path / "out" / "README.md").data["preload_from_hub"] == ["a/b", "c/d"]
    assert not list((tmp_path / "out").rglob(".*"))
    assert '["serve", "--with-data"]' in (tmp_path / "out" / "app.py").read_text()


@pytest.mark.parametrize(
    ("options", "private", "hardware"),
    [([], True, "cpu-basic"), (["--public", "--hardware", "zerogpu"], False, "zero-a10g")],
)
def test_an_upload_is_private_unless_asked(api, capsys, options, private, hardware):
    assert main(["space", "me/trees", *options]) == 0
    api.create_repo.assert_called_once_with(
        "me/trees", repo_type="space", space_sdk="gradio", space_hardware=hardware, private=private
    )
    assert {"README.md", "app.py", "requirements.txt", "checkpoints/generator/config.json"} < set(api.files)
    assert "https://hub.invalid/spaces/me/trees" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("private", "options", "cause"),
    [(True, [], "--update"), (False, ["--update"], "is public"), (True, ["--update", "--public"], "is private")],
)
def test_an_existing_space_is_not_replaced_or_published_by_accident(api, capsys, private, options, cause):
    api.repo_exists.return_value, api.space_info.return_value = True, SimpleNamespace(private=private)
    assert main(["space", "me/trees", *options]) == 1
    assert (cause in capsys.readouterr().err, api.files) == (True, [])
    assert main(["space", "me/trees", "--update", *([] if private else ["--public"])]) == 0
    assert (api.create_repo.called, "app.py" in api.files) == (False, True)


def test_failures_name_their_cause(api, tmp_path, monkeypatch, capsys):
    (tmp_path / "mine.txt").write_text("mine")
    api.create_repo.side_effect = RuntimeError("Payment\nrequired")
    causes = {
        "OWNER/trees": ["trees"],
        "can't name a Space": ["me/my trees"],
        "new or empty": ["me/trees", "--dry-run", str(tmp_path)],
        "Payment required": ["me/trees"],
    }
    for cause, arguments in causes.items():
        assert main(["space", *arguments]) == 1
        assert cause in capsys.readouterr().err
    assert listing(tmp_path) == ["mine.txt"]
    monkeypatch.setattr(hub, "get_token", lambda: None)
    assert main(["space", "me/trees"]) == 1
    assert "hf auth login" in capsys.readouterr().err


@pytest.fixture
def start(monkeypatch):
    """The order in which `serve` does things."""
    start = Mock()
    monkeypatch.setattr("workbench.data.download.install", start.install)
    monkeypatch.setitem(sys.modules, "workbench.ui.server", start)
    return start


def test_the_dataset_is_fetched_only_if_the_owner_opts_in_and_a_failure_stops_nothing(start, capsys):
    start.install.side_effect = WorkbenchError("Can't download.")
    assert main(["serve"]) == main(["serve", "--with-data"]) == 0
    assert [call[0] for call in start.mock_calls] == ["launch", "install", "launch"]
    assert "Can't download. Starting with the starter pack." in capsys.readouterr().err


def test_zero_gpu_gets_its_function_before_the_launch(start, monkeypatch):
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setitem(sys.modules, "spaces", start)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)  # as `spaces` leaves it
    assert main(["serve"]) == 0
    assert [call[0] for call in start.mock_calls] == ["GPU", "launch"]
    assert not torch.cuda.is_available()
