"""Install EntailmentBank: every file is checked before any of it appears."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import httpx
from filelock import FileLock
from tqdm import tqdm

from workbench.data.files import read_text
from workbench.data.limits import MAX_FILE_BYTES, is_public
from workbench.errors import WorkbenchError
from workbench.paths import ASSETS, data_dir

UPSTREAM = "https://raw.githubusercontent.com/allenai/entailment_bank/daac2fdb7ab52ec3ef8f2953f59288c1edd7c2f0"


def checksums() -> dict[str, str]:
    """The SHA-256 of each file, by its path in the upstream repository."""
    return json.loads(read_text(ASSETS / "entailment_bank.json"))


def visitors_may_install() -> bool:
    """On a public host the owner decides, as WorldTree's terms restrict redistribution."""
    return not is_public()


def install(source: str = UPSTREAM, expected: Mapping[str, str] | None = None) -> list[str]:
    """Copy the dataset from a URL or a folder in upstream's layout, and return the test files that it lacked.

    Files that are already right are not fetched again, so a stopped download resumes.
    """
    expected = expected or checksums()
    target = data_dir().resolve()
    wanted = {name: digest for name, digest in expected.items() if not _matches(target / name, digest)}
    if not wanted:
        return []
    if not _is_url(source) and not Path(source).is_dir():
        raise WorkbenchError(f"{source} is neither a folder nor an http(s) URL.")
    staging = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(target.with_name(f"{target.name}.lock")),
            httpx.Client(follow_redirects=True, timeout=30) as client,
        ):
            absent = [
                name
                for name, digest in tqdm(wanted.items(), "Fetching EntailmentBank", unit="file", delay=0.5)
                if not _stage(client, source, name, digest, staging)
            ]
            _move_into_place(staging, target, [name for name in wanted if name not in absent])
    except OSError as error:
        raise WorkbenchError(f"Can't install the dataset in {target}: {error.strerror}.") from error
    return absent


def _stage(client: httpx.Client, source: str, name: str, digest: str, staging: Path) -> bool:
    file = staging / name
    if _matches(file, digest):
        return True
    content = _fetch(client, source, name)
    if content is None:
        # Copies that hold the test split back are still enough for everything else.
        if file.name.startswith("test."):
            return False
        raise WorkbenchError(f"{source} has no {name}. Nothing was installed.")
    if hashlib.sha256(content).hexdigest() != digest:
        raise WorkbenchError(f"{name} from {source} has the wrong checksum. Nothing was installed.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return True


def _fetch(client: httpx.Client, source: str, name: str) -> bytes | None:
    if not _is_url(source):
        file = Path(source) / name
        return file.read_bytes() if file.is_file() else None
    try:
        with client.stream("GET", f"{source.rstrip('/')}/{name}") as response:
            if response.status_code == httpx.codes.NOT_FOUND:
                return None
            return b"".join(_up_to_the_limit(response.raise_for_status().iter_bytes()))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = (str(error) or type(error).__name__).splitlines()[0]
        raise WorkbenchError(f"Can't download from {source} ({cause}). Nothing was installed; try again.") from error


def _up_to_the_limit(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_FILE_BYTES:
            return
        yield chunk


def _move_into_place(staging: Path, target: Path, names: Iterable[str]) -> None:
    if not target.exists():
        staging.rename(target)
        return
    # The folder may hold the user's own files, so it is repaired rather than replaced.
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(target / name)
    shutil.rmtree(staging, ignore_errors=True)


def _matches(file: Path, digest: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == digest


def _is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))
