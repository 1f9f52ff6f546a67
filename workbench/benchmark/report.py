"""Every timing in one table, beside a T5-large that writes a whole proof in one pass."""

import statistics
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

import numpy as np
import psutil
import torch

from workbench.benchmark import commands, page, reasoning
from workbench.benchmark.timing import time_each
from workbench.data import bank
from workbench.experiments.tables import table
from workbench.models.threads import THREADS

PEER = "T5-large, one Task 2 proof"
PEER_TOKENS_IN, PEER_TOKENS_OUT = 425, 45  # a median Task 2 problem and its proof


def report(thorough: bool = False) -> Iterator[str]:
    """The lines of a Markdown table, and of the notes below it."""
    # A shared machine's speed drifts, so the peer runs on both sides of the trees.
    peer = _in_another_process(_time_the_peer)
    with _peak_memory() as peak:
        timings = reasoning.time_reasoning()
    peer += _in_another_process(_time_the_peer)
    notes = [f"Peak memory while reasoning: {peak[0]:.1f} GB."]
    if thorough:
        early, late = reasoning.memory_over_many_trees()
        notes.append(f"Over {reasoning.SOAK} more trees: {early:.2f} GB after a fifth, {late:.2f} GB after all.")
        timings |= reasoning.time_large_corpus()
    timings |= commands.time_commands(first_start=thorough)
    if thorough and page.can_time_page():
        clicks, serving = page.time_page()
        timings |= clicks
        notes.append(f"The server held {serving:.1f} GB.")
    timings[PEER] = peer

    def row(name: str) -> list[object]:
        median = statistics.median(timings[name])
        ratio = f"{statistics.median(timings[PEER]) / median:.0f}" if name.startswith("Task") else ""
        return [name, len(timings[name]), f"{median:.3f}", f"{np.percentile(timings[name], 95):.3f}", ratio]

    yield from table(
        ["what", "runs", "median, s", "95th percentile, s", "times faster than the T5-large"], map(row, timings)
    )
    yield f"Problems: {'EntailmentBank dev' if bank.is_installed() else 'the starter examples'}. {' '.join(notes)}"


def _in_another_process(measure: Callable[[], list[float]]) -> list[float]:
    """So that its memory is not counted as the reasoner's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure).result()


def _time_the_peer() -> list[float]:
    from transformers import T5Config, T5ForConditionalGeneration

    torch.set_num_threads(THREADS)
    # Random weights take as long to run as trained ones.
    config = T5Config(d_model=1024, d_ff=4096, num_layers=24, num_heads=16, decoder_start_token_id=0)
    model = T5ForConditionalGeneration(config).eval()
    prompts = torch.randint(2, config.vocab_size, (2, 1, PEER_TOKENS_IN))
    length = {"min_new_tokens": PEER_TOKENS_OUT, "max_new_tokens": PEER_TOKENS_OUT}
    return time_each(lambda prompt: model.generate(prompt, **length), list(prompts))


@contextmanager
def _peak_memory() -> Iterator[list[float]]:
    """A list whose one item is the most gigabytes held so far."""
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            peak[0] = max(peak[0], psutil.Process().memory_info().rss / 2**30)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()
