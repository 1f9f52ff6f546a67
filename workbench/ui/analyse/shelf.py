"""The analyses that are in use. A browser sends its run again when the server has let it go."""

import hashlib
from collections import OrderedDict
from threading import Lock

from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import Analysis
from workbench.evaluation.record import MAX_RUN_BYTES, Run

MOST_BYTES = 100 * 2**20
# Rough memory for each byte of a run's JSON, and for what is worked out about each tree.
_PER_BYTE, _PER_TREE = 4, 6000
_TREE_BYTES, _CHECKS_BYTES = {1: 600, 2: 600, 3: 3000}, 250  # generous means, as JSON

_shelf: OrderedDict[str, tuple[Analysis, int]] = OrderedDict()
_lock = Lock()


class Forgotten(WorkbenchError):
    pass


def check_room(run: Run) -> None:
    """Refuse a new run now, rather than when the work on it has made it too large to open."""
    to_come = run.rows.count(None) * _TREE_BYTES[run.task]
    to_come += sum(_CHECKS_BYTES for row in run.rows if not (row and row.checks))
    if len(run.model_dump_json().encode()) + to_come > MAX_RUN_BYTES:
        raise WorkbenchError(
            f"This run would pass the page's limit of {MAX_RUN_BYTES // 2**20} MB. Use fewer problems."
        )


def put(run: Run) -> str:
    """The key is a hash of the whole run, so only someone who has the run can ask about it."""
    content = run.model_dump_json().encode()
    key = hashlib.sha256(content).hexdigest()
    entry = _shelf.get(key) or (Analysis(run), _PER_BYTE * len(content) + _PER_TREE * len(run.rows))
    with _lock:
        _shelf[key] = entry
        _shelf.move_to_end(key)
        # The last two always stay, as they may be under comparison.
        while len(_shelf) > 2 and sum(size for _, size in _shelf.values()) > MOST_BYTES:
            _shelf.popitem(last=False)
    return key


def get(key: str) -> Analysis:
    with _lock:
        if key not in _shelf:
            raise Forgotten("The server is too busy to hold this run. Try again in a moment.")
        _shelf.move_to_end(key)
        return _shelf[key][0]
