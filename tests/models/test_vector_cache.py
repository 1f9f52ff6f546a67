import pytest
import torch

from workbench.errors import WorkbenchError
from workbench.models import cache
from workbench.models.cache import cached_vectors
from workbench.reasoning import models
from workbench.reasoning.corpus import Corpus


@pytest.fixture
def embedded(tmp_path, monkeypatch):
    """Indexes some numbers, and returns those that had to be embedded."""
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CHUNK", 4)

    def index(numbers, fingerprint="model", stop_at=None):
        seen = []

        def embed(chunk):
            if stop_at in chunk:
                raise KeyboardInterrupt
            seen.extend(chunk)
            return torch.tensor([[number, -number / 3] for number in chunk])

        vectors = cached_vectors(list(numbers), embed, fingerprint, "Indexing")
        assert torch.equal(vectors, torch.tensor([[number, -number / 3] for number in numbers]).half().float())
        return seen

    return index


def test_only_an_edited_item_is_embedded_again(embedded):
    assert embedded([1, 2, 2, 3]) == [1, 2, 3]
    assert embedded([3, 7, 1]) == [7]
    assert embedded([3], "another model") == [3]


def test_a_stopped_build_goes_on_from_its_last_chunk(embedded):
    with pytest.raises(KeyboardInterrupt):
        embedded(range(12), stop_at=9)
    assert embedded(range(12)) == [8, 9, 10, 11]


def test_the_oldest_vectors_make_room_but_never_those_in_use(embedded, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_VECTORS", 5)
    embedded(range(5))
    embedded([0, 10, 11])
    assert embedded(range(5)) == [1, 2]


def test_a_damaged_cache_is_named(embedded, tmp_path):
    (tmp_path / "vectors.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(WorkbenchError, match=r"vectors\.sqlite.*safe to delete"):
        embedded([1])


def test_indexes_in_memory_are_bounded_by_their_facts(monkeypatch):
    monkeypatch.setattr(models, "KEPT_FACTS", 4)
    first, second, third = (Corpus.of([f"ice {number}", f"fire {number}"]) for number in range(3))
    indexes = [models.fact_index(corpus, True) for corpus in (first, second, first, third)]
    assert models.fact_index(first, True) is indexes[0]
    assert models.fact_index(second, True) is not indexes[1]
