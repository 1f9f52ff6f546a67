"""No cache, batch, order or thread changes a result, by so much as a bit."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from workbench.cases.prompts import connection_prompt
from workbench.data import starter
from workbench.models import threads
from workbench.reasoning import models

STEPS = [next(problem.worked_steps()) for problem in starter.examples()[:8]]
CALLS = {
    "encoder": lambda steps: models.encoder(True).embed([text for _, text in steps]).tolist(),
    "words": lambda steps: [each.word_vectors.tolist() for each in models.encoder(True).encode([t for _, t in steps])],
    "protonet": lambda steps: models.protonet().embed([premises for premises, _ in steps]).tolist(),
    "generator": lambda steps: models.generator().generate([connection_prompt(given) for given, _ in steps], 4),
    "verifier": lambda steps: models.verifier().validity(steps),
}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(threads, "THREADS", 2)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_result_is_the_same_alone_in_company_and_remembered(call):
    models.forget()
    alone = [call([step])[0] for step in STEPS]
    models.forget()
    assert call(STEPS[::-1])[::-1] == alone
    assert call(STEPS) == alone


def test_a_tree_is_the_same_whatever_else_is_asked_and_however_its_facts_are_ordered(reasoner):
    def prove(problem, seed):
        facts = dict(random.Random(seed).sample(list(problem.facts.items()), len(problem.facts)))
        return reasoner.prove(problem.hypothesis, facts).to_dict()["steps"]

    problems, alone = starter.examples()[:4], []
    for problem in problems:
        models.forget()
        alone.append(prove(problem, 0))
    models.forget()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(prove, problems * 2, range(1, 9))) == alone * 2


def test_changing_a_result_changes_no_later_one():
    vectors = models.encoder(True).embed(["ice is cold"])
    expected = vectors.clone()
    vectors.zero_()
    assert torch.equal(models.encoder(True).embed(["ice is cold"]), expected)


def test_a_caller_does_not_wait_for_another_callers_work():
    working, release = threading.Semaphore(0), threading.Event()
    slow = threading.Thread(target=threads.in_parallel, args=(lambda _: (working.release(), release.wait()), range(4)))
    slow.start()
    try:
        assert working.acquire(timeout=30) and working.acquire(timeout=30)
        assert threads.in_parallel(str, range(3)) == ["0", "1", "2"]
    finally:
        release.set()
        slow.join()


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.in_parallel(lambda number: 1 / number, range(-20, 20))
