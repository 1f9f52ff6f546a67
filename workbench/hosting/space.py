"""The folder that a Space runs, and its upload."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id

from workbench.errors import WorkbenchError
from workbench.hosting import base_models
from workbench.paths import ASSETS, CHECKPOINTS

HARDWARE = {"cpu": hub.SpaceHardware.CPU_BASIC, "zerogpu": hub.SpaceHardware.ZERO_A10G}
PYTHON_VERSION = "3.12.12"  # the default is too old for transformers, and ZeroGPU offers only a few
_PACKAGE = Path(__file__).parents[1]
_REQUIREMENTS = ASSETS.parent / "requirements.txt"
_APP = """from workbench.cli import main

if __name__ == "__main__":
    raise SystemExit(main({arguments}))
"""
_CARD = """---
{front_matter}
---

# Entailment Workbench

Explains a hypothesis as an entailment tree, and shows what happened at every step. `workbench space` wrote this Space.
"""


def check_name(name: str) -> None:
    try:
        validate_repo_id(name)
    except HFValidationError as error:
        raise WorkbenchError(f"{name!r} can't name a Space. Use letters, digits, - and _, as OWNER/NAME.") from error
    if "/" not in name:
        raise WorkbenchError(f"Name the Space with its owner, as in OWNER/{name}.")


def write_folder(folder: Path, with_data: bool = False) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(f"{folder} already exists. Name a new or empty folder.")
    # Only what the app needs, so that no dotfile or stray key beside the code is published.
    for source, pattern in ((_PACKAGE, "*.py"), (ASSETS, "*"), (CHECKPOINTS, "*")):
        for file in sorted(source.rglob(pattern)):
            relative = file.relative_to(source.parent)
            if file.is_file() and not any(part.startswith(".") for part in relative.parts):
                (folder / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / relative)
    requirements = _REQUIREMENTS.read_text(encoding="utf-8")
    card = hub.SpaceCardData(
        title="Entailment Workbench",
        sdk="gradio",
        sdk_version=re.findall(r"^gradio==(\S+)", requirements, re.MULTILINE)[0],
        python_version=PYTHON_VERSION,
        app_file="app.py",
        emoji="🌳",
        short_description="Explain a hypothesis as an entailment tree",
        preload_from_hub=sorted({name for name, _ in base_models.revisions()}),
    )
    written = {
        "requirements.txt": requirements,
        "README.md": _CARD.format(front_matter=card.to_yaml()),
        "app.py": _APP.format(arguments=json.dumps(["serve", "--with-data"] if with_data else ["serve"])),
    }
    for name, text in written.items():
        (folder / name).write_text(text, encoding="utf-8")


def upload(name: str, hardware: str | None, public: bool, update: bool, with_data: bool) -> str:
    """Create the Space, or with `update` replace the app in it, and return its address."""
    if not hub.get_token():
        raise WorkbenchError("You are not logged in to Hugging Face. Run `hf auth login` with a token that can write.")
    api = hub.HfApi()
    with tempfile.TemporaryDirectory() as folder:
        write_folder(Path(folder), with_data)
        try:
            _prepare(api, name, hardware, public, update)
            stale = ["workbench/*", "assets/*", "checkpoints/*"]
            api.upload_folder(repo_id=name, repo_type="space", folder_path=folder, delete_patterns=stale)
        except WorkbenchError:
            raise
        except Exception as error:  # the Hub's client raises the errors of its HTTP and storage libraries too
            cause = (error.server_message if isinstance(error, HfHubHTTPError) else None) or error
            advice = "If the Space was created, run this again with --update."
            raise WorkbenchError(f"Can't upload {name} ({' '.join(str(cause).split())}). {advice}") from error
    return f"{api.endpoint}/spaces/{name}"


def _prepare(api: hub.HfApi, name: str, hardware: str | None, public: bool, update: bool) -> None:
    if not api.repo_exists(name, repo_type="space"):
        flavour = HARDWARE[hardware or "cpu"]
        api.create_repo(name, repo_type="space", space_sdk="gradio", space_hardware=flavour, private=not public)
    elif not update:
        raise WorkbenchError(f"The Space {name} exists. Add --update to replace the app in it.")
    elif api.space_info(name).private == public:
        advice = "Make it public in its settings" if public else "Add --public, or make it private in its settings"
        raise WorkbenchError(f"The Space {name} is {'private' if public else 'public'}. {advice}.")
    elif hardware:
        api.request_space_hardware(name, HARDWARE[hardware])
