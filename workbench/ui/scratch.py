"""The folder of visitors' uploads: private to this process, and bounded."""

import os
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

MAX_BYTES = 2**30
MAX_FILES = 5000


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    parent = os.environ.get("GRADIO_TEMP_DIR")
    if parent:
        Path(parent).mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="workbench-", dir=parent or None, ignore_cleanup_errors=True)


def claim() -> Path:
    """Point Gradio at the folder. It serves any file in its own, which by default every Gradio app shares."""
    folder = Path(_folder().name).resolve()
    os.environ["GRADIO_TEMP_DIR"] = str(folder)
    return folder


class Trimmer:
    """Deletes the oldest files past the limits. Those that the page was built with stay."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept = set(folder.rglob("*"))
        self._last = 0.0

    def trim(self, unless_within: float = 0) -> None:
        if time.monotonic() - self._last < unless_within:
            return
        self._last = time.monotonic()
        files = {}
        for path in set(self._folder.rglob("*")) - self._kept:
            with suppress(OSError):  # Gradio moves and deletes files meanwhile
                if path.is_file():
                    files[path] = path.stat()
                elif time.time() - path.stat().st_mtime > 60:
                    path.rmdir()  # only if empty
        size = 0
        for count, path in enumerate(sorted(files, key=lambda path: -files[path].st_mtime), 1):
            size += files[path].st_size
            if size > MAX_BYTES or count > MAX_FILES:
                with suppress(OSError):
                    path.unlink()
