"""Beam search over a decoder's steps."""

from collections.abc import Callable, Iterator

import numpy as np

from workbench.models.network import LEAST_OUTPUT_TOKENS, Beam

# Each beam's last token, and the ages of the tokens so far [beam, token] -> log-probabilities [beam, vocabulary].
Step = Callable[[np.ndarray, np.ndarray], np.ndarray]


def beam_search(step: Step, count: int, most_tokens: int, *, start: int, end: int, unknown: int) -> list[Beam]:
    """The first `count` beams to end, best first, scored by their mean log-probability a token."""
    beams = [[start]]
    scores = np.zeros(1, np.float32)
    ages = np.zeros((1, 1), np.int64)
    ended: list[Beam] = []
    for length in range(1, most_tokens + 1):
        following = step(np.array([beam[-1] for beam in beams]), ages)
        following[:, [unknown, end] if length <= LEAST_OUTPUT_TOKENS else unknown] = -np.inf
        going_on: list[tuple[int, int, float]] = []
        for rank, (parent, token, score) in enumerate(_best_first(following, scores)):
            if rank < count and (token == end or length == most_tokens):
                ended.append(Beam([*beams[parent][1:], token], score / length))
            elif token != end:
                going_on.append((parent, token, score))
                if len(going_on) == count:
                    break
        if len(ended) >= count:
            break
        beams = [[*beams[parent], token] for parent, token, _ in going_on]
        scores = np.array([score for _, _, score in going_on], np.float32)
        inherited = ages[[parent for parent, _, _ in going_on]]
        ages = np.hstack([inherited + (inherited >= 0), np.eye(count, dtype=np.int64) - 1])
    return sorted(ended, key=lambda beam: -beam.score)[:count]


def _best_first(following: np.ndarray, scores: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Parent, token and score of each continuation. Few are wanted, so nothing is sorted."""
    tokens = following.argmax(1)
    totals = scores + following[np.arange(len(scores)), tokens]
    while True:
        parent = int(totals.argmax())
        yield parent, int(tokens[parent]), float(totals[parent])
        following[parent, tokens[parent]] = -np.inf
        tokens[parent] = following[parent].argmax()
        totals[parent] = scores[parent] + following[parent, tokens[parent]]
