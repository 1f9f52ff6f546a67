"""Where shipped files, downloads and caches live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries assets/ and checkpoints/ inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _ROOT / "assets"
CHECKPOINTS = _ROOT / "checkpoints"


def cache_dir() -> Path:
    return Path(os.environ.get("WORKBENCH_CACHE") or platformdirs.user_cache_dir("entailment-workbench")).expanduser()


def data_dir() -> Path:
    return Path(os.environ.get("WORKBENCH_DATA") or cache_dir() / "entailment_bank").expanduser()
