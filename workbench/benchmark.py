"""Time the reasoner beside the cheapest published system, a T5-large that writes a whole proof in one pass."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import psutil
import torch
from tqdm import tqdm
from transformers import T5Config, T5ForConditionalGeneration

from workbench.data import bank, starter
from workbench.figures.sentence_map import sentence_map
from workbench.proofs.problem import Problem
from workbench.reasoning import models
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner

Item = TypeVar("Item")
PEER_TOKENS_IN, PEER_TOKENS_OUT = 425, 45  # a median Task 2 problem and its proof
FEW = 12  # runs of the slower rows


def report() -> Iterator[str]:
    """The lines of a Markdown table."""
    timings = _time_the_reasoner()
    memory = psutil.Process().memory_info().rss / 2**30
    timings["T5-large, one Task 2 proof"] = peer = _time_the_peer()
    yield "| what | runs | median, s | 95th percentile, s | times faster than the T5-large |"
    yield "| --- | --- | --- | --- | --- |"
    for name, seconds in timings.items():
        median = statistics.median(seconds)
        ratio = f"{statistics.median(peer) / median:.0f}" if name.startswith("Task") else ""
        yield f"| {name} | {len(seconds)} | {median:.2f} | {np.percentile(seconds, 95):.2f} | {ratio} |"
    problems = "EntailmentBank dev" if bank.is_installed() else "the starter examples"
    yield f"\nProblems: {problems}. Threads: {torch.get_num_threads()}. Memory after the trees: {memory:.1f} GB."


def _time_the_reasoner() -> dict[str, list[float]]:
    reasoner = Reasoner()
    problems = bank.load_split("dev", 2) if bank.is_installed() else starter.examples()
    corpus = Corpus.worldtree() if bank.is_installed() else Corpus.of(starter.corpus())
    reasoner.prove("Every model and index is loaded.", corpus)

    def prove_among_250(problem: Problem) -> object:
        return reasoner.prove(problem.hypothesis, [*problem.facts.values(), *starter.corpus()][:250])

    trees: list[Explanation] = []
    return {
        "Task 2 tree": _time(lambda each: trees.append(reasoner.prove(each.hypothesis, each.facts)), problems),
        "Task 3 tree": _time(lambda each: reasoner.prove(each.hypothesis, corpus), problems[::4]),
        "A tree from 250 facts": _time(prove_among_250, problems[:FEW]),
        "t-SNE of a query": _time(lambda tree: sentence_map(tree, models.encoder(True)), trees[:FEW]),
    }


def _time_the_peer() -> list[float]:
    # Random weights take as long to run as trained ones.
    config = T5Config(d_model=1024, d_ff=4096, num_layers=24, num_heads=16, decoder_start_token_id=0)
    model = T5ForConditionalGeneration(config).eval()
    prompts = torch.randint(2, config.vocab_size, (3, 1, PEER_TOKENS_IN))
    length = {"min_new_tokens": PEER_TOKENS_OUT, "max_new_tokens": PEER_TOKENS_OUT}
    return _time(lambda prompt: model.generate(prompt, **length), list(prompts))


def _time(run: Callable[[Item], object], items: Sequence[Item]) -> list[float]:
    seconds = []
    for item in tqdm(items, "Timing", leave=False, mininterval=1):
        start = time.perf_counter()
        run(item)
        seconds.append(time.perf_counter() - start)
    return seconds
