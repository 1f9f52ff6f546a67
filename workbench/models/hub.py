"""Files from the Hugging Face Hub. The library is imported on use, as a warm start has no need of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.errors import WorkbenchError

SCHEME = "hf://"


@contextmanager
def fetching(name: str) -> Iterator[None]:

    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import httpx

    try:
        yield
    except (OSError, httpx.HTTPError, HFValidationError) as error:
        raise WorkbenchError(
            f"Can't fetch the model {name} from Hugging Face. Connect to the internet once and try again. If it is a "
            "model of your choice, check its name and that it has safetensors weights; a private one needs HF_TOKEN."
        ) from error


def download_file(name: str, revision: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    with fetching(name):
        return Path(hf_hub_download(name, file, revision=revision))


def download_folder(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    with fetching(name):
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
