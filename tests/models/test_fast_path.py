"""The int8 graphs, against transformers in fp32."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from workbench.cases.base import starter_cases
from workbench.cases.prompts import case_prompt, statement_prompt
from workbench.data import starter
from workbench.errors import WorkbenchError
from workbench.models import runtime
from workbench.models.checkpoint import Checkpoint
from workbench.models.encoder import Encoder
from workbench.models.generator import Generator
from workbench.models.int8 import bert, convert
from workbench.models.int8.network import Int8Network
from workbench.models.protonet import ProtoNet
from workbench.models.reference import ReferenceNetwork
from workbench.models.verifier import Verifier
from workbench.proofs.words import token_f1
from workbench.reasoning import models

STEPS = [next(problem.worked_steps()) for problem in starter.examples()[:16]]
# Longer than the distances that DeBERTa and T5 tell apart.
LONG = " ".join(starter.corpus()[:30])


@pytest.fixture
def both(monkeypatch):
    def load(loader, name):
        monkeypatch.setenv("WORKBENCH_DEVICE", "cpu")
        for precision, kind in (("int8", Int8Network), ("fp32", ReferenceNetwork)):
            monkeypatch.setenv("WORKBENCH_PRECISION", precision)
            model = loader(Checkpoint.find(name))
            assert isinstance(model._network, kind)
            yield model

    return load


def test_the_encoder_agrees_with_fp32(both):
    fast, exact = both(Encoder.tuned, "encoder")
    sentences = [*(conclusion for _, conclusion in STEPS), "Zoë's CO₂ 水", LONG]
    assert fast.fingerprint != exact.fingerprint
    for ours, theirs in zip(fast.encode(sentences), exact.encode(sentences), strict=True):
        assert ours.vector @ theirs.vector > 0.98
        assert (ours.word_vectors * theirs.word_vectors).sum(1).mean() > 0.98


def test_the_protonet_agrees_with_fp32(both):
    fast, exact = (model.embed([premises for premises, _ in STEPS]) for model in both(ProtoNet.load, "protonet"))
    assert torch.cosine_similarity(fast, exact).min() > 0.97


def test_the_verifier_agrees_with_fp32(both):
    broken = [(premises[:1], conclusion) for premises, conclusion in STEPS]
    long = [([LONG, *premises], conclusion) for premises, conclusion in STEPS[:2]]
    fast, exact = (model.validity(STEPS + broken + long) for model in both(Verifier, "verifier"))
    assert np.abs(np.subtract(fast, exact)).mean() < 0.02


@pytest.mark.parametrize("count", [1, 4])
def test_the_generator_agrees_with_fp32(both, count):
    prompts = [case_prompt(premises, starter_cases()[at : at + 3]) for at, (premises, _) in enumerate(STEPS[:8])]
    prompts += [statement_prompt(problem.question, problem.answer) for problem in starter.examples()[:4]]
    fast, exact = (model.generate(prompts, count) for model in both(Generator, "generator"))
    assert {len(beams) for beams in fast + exact} == {count}
    best = [(ours[0], theirs[0]) for ours, theirs in zip(fast, exact, strict=True)]
    assert np.mean([token_f1(ours.text, theirs.text) for ours, theirs in best]) > 0.9
    assert np.mean([abs(ours.score - theirs.score) for ours, theirs in best]) < 0.05


def test_a_warm_start_needs_neither_transformers_nor_the_network(explanation):
    program = (
        "import os, sys, workbench;"
        "workbench.Reasoner().prove('a wren flies', ['a wren is a bird', 'a bird has wings', 'wings fly'], True);"
        "print(*{'transformers', 'peft', 'huggingface_hub', 'onnx'} & set(sys.modules));"
        "print(os.getenv('ORT_DISABLE_TELEMETRY'))"
    )
    environment = os.environ | {"WORKBENCH_DEVICE": "cpu", "HF_HUB_OFFLINE": "1"}
    environment.pop("ORT_DISABLE_TELEMETRY")
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["1"]


def test_a_stopped_conversion_is_not_taken_for_a_whole_one(tmp_path, monkeypatch):
    checkpoint = Checkpoint.find("encoder")
    expected = Int8Network(checkpoint.backbone, checkpoint).read([101, 2000, 102], [0, 0, 0])
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))

    def stop_half_way(weights, config, folder):
        (folder / "encoder.onnx").write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setitem(convert._WRITERS, "bert", stop_half_way)
    with pytest.raises(KeyboardInterrupt):
        Int8Network(checkpoint.backbone, checkpoint)
    monkeypatch.setitem(convert._WRITERS, "bert", bert.write)
    assert np.array_equal(Int8Network(checkpoint.backbone, checkpoint).read([101, 2000, 102], [0, 0, 0]), expected)
    assert not list(tmp_path.rglob("*.partial"))


def test_the_end_of_a_very_long_sentence_still_counts():
    start = "한국어 " * 120  # three tokens a letter, so far past the encoder's 512
    first, second = models.encoder(True).encode([f"{start} ice", f"{start} fire"])
    assert first.word_vectors[-1] @ second.word_vectors[-1] < 0.99
    assert not torch.equal(*models.protonet().embed([["a", f"{start} ice"], ["a", f"{start} fire"]]))
    assert len(set(models.verifier().validity([([start], "ice is cold"), ([start], "ice is hot")]))) == 2


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [("WORKBENCH_PRECISION", "fp4", "int8 or fp32"), ("WORKBENCH_DEVICE", "cuda:99", "no device 'cuda:99'")],
)
def test_a_wrong_choice_is_named(monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(WorkbenchError, match=message):
        Encoder.tuned(Checkpoint.find("encoder"))


def test_a_gpu_is_chosen_when_there_is_one(monkeypatch):
    monkeypatch.delenv("WORKBENCH_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "zeros", lambda *_, **__: torch.ones(1))
    assert runtime.choose_device().type == "cuda"


def test_a_step_too_long_to_read_whole_is_refused():
    with pytest.raises(WorkbenchError, match="this verifier reads 2,048"):
        models.verifier().validity([([LONG] * 20, "ice is cold")])
    with pytest.raises(WorkbenchError, match="this generator reads 2,048"):
        models.generator().generate([LONG * 20], 1)
