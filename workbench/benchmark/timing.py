"""The stopwatch, and the problems that it is used on."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from tqdm import tqdm

from workbench.data import bank, starter
from workbench.proofs.problem import Problem

Item = TypeVar("Item")
Timings = dict[str, list[float]]


def problems() -> list[Problem]:
    return bank.load_split("dev", 2) if bank.is_installed() else starter.examples()


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def time_each(
    run: Callable[[Item], object], items: Sequence[Item], before: Callable[[], None] = lambda: None
) -> list[float]:
    times = []
    for item in tqdm(items, "Timing", leave=False, mininterval=1):
        before()
        times.append(seconds(lambda item=item: run(item)))  # type: ignore[misc]
    return times
