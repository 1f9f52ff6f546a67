"""The models of a process: each is loaded when first needed, once, and shared by every reasoner."""

from collections.abc import Callable
from functools import cache, lru_cache, wraps
from threading import Lock
from typing import ParamSpec, TypeVar

from workbench.cases.base import CaseBase, bank_cases, starter_cases
from workbench.data import bank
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
    checkpoint = Checkpoint.find("encoder")
    return Encoder.tuned(checkpoint) if hierarchical else Encoder.base(checkpoint.backbone)


@_one_at_a_time
@cache
def controller(hierarchical: bool) -> Controller:
    return Controller.load(Checkpoint.find("controller" if hierarchical else "controller-base"))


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


def case_base() -> CaseBase:
    """The starter pack's cases, and EntailmentBank's from the moment that it is installed."""
    return _case_base(bank.is_installed())


@_one_at_a_time
@cache
def _case_base(with_bank: bool) -> CaseBase:
    return CaseBase((bank_cases() if with_bank else []) + starter_cases(), protonet())


@lru_cache(maxsize=4)
def fact_index(corpus: Corpus, hierarchical: bool) -> FactIndex:
    return corpus.index(encoder(hierarchical), controller(hierarchical).lexicon)
