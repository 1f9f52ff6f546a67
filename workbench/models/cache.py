"""Vectors that are slow to compute, kept on disk between runs. Each is stored alone, under a hash of what it embeds."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor
from tqdm import tqdm

from workbench.errors import WorkbenchError
from workbench.paths import cache_dir

Item = TypeVar("Item")
CHUNK = 512  # a killed run loses at most this many
KEPT_VECTORS = 500_000
SECONDS_TO_WAIT_FOR_A_WRITER = 120


def cached_vectors(
    items: Sequence[Item], embed: Callable[[Sequence[Item]], Tensor], fingerprint: str, label: str
) -> Tensor:
    """`embed(items)` in half precision. Only what the model with this fingerprint has not seen before is embedded."""
    keys = [hashlib.sha256(f"{fingerprint}{json.dumps(item)}".encode()).digest()[:16] for item in items]
    file = cache_dir() / "vectors.sqlite"
    # Callers that want the same index take turns, so that it is built once.
    lock = FileLock(cache_dir() / "locks" / f"vectors-{hashlib.sha256(b''.join(keys)).hexdigest()[:2]}")
    try:
        with lock, closing(sqlite3.connect(file, timeout=SECONDS_TO_WAIT_FOR_A_WRITER)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            vectors = dict(_stored(store, keys))
            if missing := {key: item for key, item in zip(keys, items, strict=True) if key not in vectors}:
                with tqdm(desc=label, total=len(vectors) + len(missing), initial=len(vectors), delay=1) as progress:
                    for chunk in _chunks(list(missing)):
                        vectors |= _store(store, chunk, embed([missing[key] for key in chunk]))
                        progress.update(len(chunk))
                _drop_the_oldest(store, spared=set(keys))
    except sqlite3.Error as error:
        raise WorkbenchError(f"Can't use the cache {file}: {error}. It is safe to delete.") from error
    joined = bytearray().join(vectors[key] for key in keys)
    return torch.from_numpy(np.frombuffer(joined, np.float16).reshape(len(keys), -1)).float()


def _store(store: sqlite3.Connection, keys: Sequence[bytes], vectors: Tensor) -> dict[bytes, bytes]:
    rows = dict(zip(keys, map(bytes, vectors.half().numpy()), strict=True))
    with store:
        store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows.items())
    return rows


def _stored(store: sqlite3.Connection, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for chunk in _chunks(keys):
        yield from store.execute(f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(chunk))})", chunk)


def _drop_the_oldest(store: sqlite3.Connection, spared: set[bytes]) -> None:
    (count,) = store.execute("SELECT count(*) FROM vectors").fetchone()
    if count > KEPT_VECTORS:
        rows = store.execute("SELECT rowid, key FROM vectors").fetchall()
        stale = sorted((number,) for number, key in rows if key not in spared)[: count - KEPT_VECTORS]
        with store:
            store.executemany("DELETE FROM vectors WHERE rowid = ?", stale)


def _chunks(keys: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    return (keys[start : start + CHUNK] for start in range(0, len(keys), CHUNK))
