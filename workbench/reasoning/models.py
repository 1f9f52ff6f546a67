"""The models of a process: each is loaded when first needed, once, and shared by every reasoner."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cache, wraps
from threading import Lock
from typing import ParamSpec, TypeVar

from workbench.cases.base import CaseBase, bank_cases, starter_cases
from workbench.data import bank
from workbench.data.limits import MAX_CORPUS_FACTS
from workbench.errors import WorkbenchError
from workbench.models.baselines import DenseRetriever, Reranker
from workbench.models.checkpoint import LOADING, Checkpoint
from workbench.models.controller.controller import Controller
from workbench.models.controller.ranker import FactIndex
from workbench.models.encoder import Encoder
from workbench.models.language.choice import load_generator
from workbench.models.language.protocol import TextGenerator
from workbench.models.protonet import ProtoNet
from workbench.models.verifier import Verifier
from workbench.reasoning.corpus import Corpus

Arguments = ParamSpec("Arguments")
Model = TypeVar("Model")
KEPT_INDEXES = 8
KEPT_FACTS = MAX_CORPUS_FACTS + 50_000  # the largest corpus, beside WorldTree and some small ones
_indexes: OrderedDict[tuple[Corpus, bool], FactIndex] = OrderedDict()
_changing_indexes = Lock()


def _one_at_a_time(load: Callable[Arguments, Model]) -> Callable[Arguments, Model]:
    """A second caller waits for the first one's model. Models that are already loaded stay usable meanwhile."""
    loading = Lock()

    @wraps(load)
    def locked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Model:
        with loading:
            return load(*args, **kwargs)

    return locked


@_one_at_a_time
@cache
def encoder(hierarchical: bool) -> Encoder:
    if hierarchical:
        return Encoder.tuned(Checkpoint.find("encoder"))
    return Encoder.base(Checkpoint.find("controller-base").backbone)


@_one_at_a_time
@cache
def controller(hierarchical: bool) -> Controller:
    checkpoint = Checkpoint.find("controller" if hierarchical else "controller-base")
    if hierarchical and checkpoint.backbone != (backbone := Checkpoint.find("encoder").backbone):
        raise WorkbenchError(
            f"The controller was not trained for this encoder, {backbone.name}. "
            "Run `workbench train controller` with the encoder's --out."
        )
    return Controller.load(checkpoint)


@_one_at_a_time
@cache
def protonet() -> ProtoNet:
    return ProtoNet.load(Checkpoint.find("protonet"))


@_one_at_a_time
@cache
def generator() -> TextGenerator:
    with LOADING:
        return load_generator()


@_one_at_a_time
@cache
def verifier() -> Verifier:
    return Verifier(Checkpoint.find("verifier"))


@_one_at_a_time
@cache
def reranker() -> Reranker:
    return Reranker()


def case_base(dense: bool = False) -> CaseBase:
    """The starter pack's cases, and EntailmentBank's from the moment that it is installed."""
    base = _case_base(bank.is_installed())
    return _embedded_densely(base) if dense else base


@_one_at_a_time
@cache
def _case_base(with_bank: bool) -> CaseBase:
    return CaseBase((bank_cases() if with_bank else []) + starter_cases(), protonet())


@_one_at_a_time
@cache
def _embedded_densely(base: CaseBase) -> CaseBase:
    return CaseBase(base.cases, DenseRetriever(encoder(False)))


def fact_index(corpus: Corpus, hierarchical: bool) -> FactIndex:
    """The indexes used last are kept, up to a total number of facts."""
    key = (corpus, hierarchical)
    index = _indexes.get(key) or corpus.index(encoder(hierarchical), controller(hierarchical).lexicon)
    with _changing_indexes:
        _indexes[key] = index
        _indexes.move_to_end(key)
        while len(_indexes) > KEPT_INDEXES or sum(len(kept.facts) for kept in _indexes.values()) > KEPT_FACTS:
            _indexes.popitem(last=False)
    return index


def forget() -> None:
    """Drop the results that the models of `full` remember, so that a timing sees none of them."""
    for model in (encoder(True), encoder(False), protonet(), generator(), verifier()):
        if hasattr(model, "forget"):
            model.forget()
