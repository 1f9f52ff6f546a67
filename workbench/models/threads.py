"""Spreading texts over the cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import joblib
import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

# torch honours OMP_NUM_THREADS, but counts the host's cores. joblib knows a container's quota.
THREADS = min(torch.get_num_threads(), joblib.cpu_count())
torch.set_num_threads(THREADS)
_helpers = ThreadPoolExecutor(max(THREADS - 1, 1), "models")


@contextmanager
def small_tensors() -> Iterator[None]:
    """Keep torch in this thread. Its pool gains little on small tensors, and stalls on each whenever a core is busy."""
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(THREADS)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item. The caller works too, and idle helpers join it, so it never queues behind another caller."""
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}

    def take_turns() -> None:
        while True:
            try:
                index, item = waiting.popleft()
            except IndexError:
                return
            results[index] = work(item)

    invited = [_helpers.submit(take_turns) for _ in range(min(THREADS, len(items)) - 1)]
    try:
        take_turns()
    finally:
        waiting.clear()  # after an error or Ctrl-C, the helpers stop too
    for helper in invited:
        if not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(items))]
