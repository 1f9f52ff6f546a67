"""Training on another backbone, and on a user's own trees."""

import json

import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from workbench import Reasoner
from workbench.cli import main
from workbench.data import bank, starter
from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.encoder import Encoder
from workbench.models.generator import Generator
from workbench.models.protonet import ProtoNet
from workbench.models.verifier import Verifier
from workbench.paths import ASSETS
from workbench.reasoning import models
from workbench.training import encoder, loop
from workbench.training.own_trees import read_trees

ROW = {
    "hypothesis": "Zoë's wren can fly.",
    "facts": ["Zoë's wren is a bird.", "Birds have wings.", "What has wings can fly.", "Zoë has a cat."],
    "proof": "sent1 & sent2 -> int1: Zoë's wren has wings.; int1 & sent3 -> hypothesis;",
}


def trees_file(folder, *rows):
    (folder / "trees.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return folder / "trees.jsonl"


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    """Tiny and untrained, and unlike the shipped ones: byte-level tokens, no token types, a limit on length."""
    root, pieces = tmp_path_factory.mktemp("backbones"), ByteLevelBPETokenizer()
    pieces.train_from_iterator(starter.corpus(), 1500, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    learned = json.loads(pieces.to_str())["model"]
    tokenizer = transformers.RobertaTokenizer(vocab=learned["vocab"], merges=list(map(tuple, learned["merges"])))
    torch.manual_seed(0)
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    labels = {"id2label": {0: "OTHER", 1: "ENTAILMENT"}, "label2id": {"OTHER": 0, "ENTAILMENT": 1}}
    halves = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    bart = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in halves.items()}
    roberta = {**sizes, "intermediate_size": 16, "type_vocab_size": 1}
    made = {
        "roberta": transformers.RobertaModel(transformers.RobertaConfig(**roberta)),
        "nli": transformers.RobertaForSequenceClassification(transformers.RobertaConfig(**roberta, **labels)),
        "bart": transformers.BartForConditionalGeneration(
            transformers.BartConfig(vocab_size=len(tokenizer), d_model=16, **bart)
        ),
    }
    for name, model in made.items():
        model.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


@pytest.fixture
def train(backbones, tmp_path, monkeypatch):
    problems, steps = starter.training_problems()[:12], starter.labelled_steps()[::4]
    monkeypatch.setattr(starter, "training_problems", lambda: problems)
    monkeypatch.setattr(starter, "labelled_steps", lambda: steps)
    for name in ("training_steps", "training_statements", "contrasts"):
        monkeypatch.setattr(starter, name, lambda *_: [])
    monkeypatch.setattr("workbench.training.verifier.run.COMPARISONS_AN_EPOCH", 8)

    def run(model, backbone=None, rows=(ROW,), out="out", options=()):
        options = [*options, *(["--backbone", backbones / backbone] if backbone else [])]
        options += ["--trees", trees_file(tmp_path, *rows)] if rows else []
        return main(["train", model, "--out", str(tmp_path / out), "--epochs", "1", *map(str, options)])

    return run


def test_another_encoder_runs_once_it_has_its_controller(train, small_bank, tmp_path, monkeypatch):
    load_controller = models.controller.__wrapped__.__wrapped__
    assert train("encoder", "roberta", options=["--device", "cpu"]) == 0
    monkeypatch.setenv("WORKBENCH_CHECKPOINTS", str(tmp_path / "out"))
    with pytest.raises(WorkbenchError, match="workbench train controller`"):
        load_controller(True)
    assert train("controller") == 0
    tuned, controller = Encoder.tuned(Checkpoint.find("encoder")), load_controller(True)
    (long,) = tuned.encode(["the wren " * 400])
    assert torch.allclose(long.word_vectors.norm(dim=1), torch.ones(400))
    monkeypatch.setattr(models, "encoder", lambda _: tuned)
    monkeypatch.setattr(models, "controller", lambda _: controller)
    assert "-> hypothesis" in Reasoner().prove(ROW["hypothesis"], ROW["facts"]).to_dict()["proof"]


def test_another_protonet_runs(train, small_bank, tmp_path):
    assert train("protonet", "roberta", rows=()) == 0
    protonet = ProtoNet.load(Checkpoint(tmp_path / "out" / "protonet"))
    assert protonet.probabilities(protonet.embed([ROW["facts"][:2]])).sum() == pytest.approx(1)


def test_another_generator_runs_without_entailment_bank(train, tmp_path, capsys):
    assert train("generator", "bart") == 0
    assert "1 of your trees, the shipped trees and not EntailmentBank" in capsys.readouterr().err
    generator = Generator(Checkpoint(tmp_path / "out" / "generator"))
    assert "/" not in generator.description
    assert [len(beams) for count in (1, 3) for beams in generator.generate(["connection: a"], count)] == [1, 3]


def test_another_verifier_runs_and_refuses_what_it_cannot_read_whole(train, tmp_path):
    assert train("verifier", "nli") == 0
    verifier = Verifier(Checkpoint(tmp_path / "out" / "verifier"))
    assert 0 < verifier.validity([(ROW["facts"], ROW["hypothesis"])])[0] < 1
    with pytest.raises(WorkbenchError, match="this verifier reads 510"):
        verifier.validity([(["한" * 200], "a")])


def test_a_run_resumes_only_from_its_own_state(train, tmp_path, monkeypatch):
    def weights(out):
        return (tmp_path / out / "encoder" / "adapter_model.safetensors").read_bytes()

    def stop_at_the_second_batch(*arguments):
        batches.append(arguments)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return batch_loss(*arguments)

    batches, batch_loss, other = [], encoder.batch_loss, [ROW | {"hypothesis": "A wren flies."}]
    assert train("encoder", "roberta", out="whole") == train("encoder", "roberta", other, out="other") == 0
    assert weights("whole") != weights("other")
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(encoder, "batch_loss", stop_at_the_second_batch)
    assert train("encoder", "roberta") == 130
    assert train("encoder", "roberta", other) == 0
    assert weights("out") == weights("other")
    assert train("encoder", "roberta") == 0
    assert weights("out") == weights("whole")
    assert len(batches) == 2 + 2 + 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("controller",), "needs EntailmentBank, even with --trees"),
        (("controller", "roberta"), "its encoder's backbone"),
        (("encoder", "roberta", ()), "This needs EntailmentBank"),
        (("encoder", "bart"), "must be an encoder"),
        (("generator", "roberta"), "must be a sequence-to-sequence model"),
        (("verifier", "roberta"), "must be an NLI model"),
        (("protonet",), "labelled with a pattern"),
        (("encoder", "."), "no backbone with safetensors weights"),
        (("encoder", None, (ROW,), "out", ["--device", "abacus"]), "no device 'abacus'"),
    ],
)
def test_a_choice_that_cannot_work_is_named(train, capsys, arguments, message):
    assert train(*arguments) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_backbone_folder_that_has_changed_is_refused(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"first")
    backbone = Backbone.named(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"second")
    with pytest.raises(WorkbenchError, match="has changed since training"):
        backbone.load(print)


def test_both_forms_of_row_are_read(small_bank):
    files = {
        ASSETS / "starter" / "examples.jsonl": starter.examples(),
        **{small_bank / bank.split_file(split, 2): bank.load_split(split, 2) for split in ("train", "dev")},
    }
    for file, problems in files.items():
        assert [tree.sentences() for tree in read_trees(file)] == [problem.sentences() for problem in problems]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"proof": None}, "`proof` is missing"),
        ({"facts": "a wren"}, "needs `facts`"),
        ({"facts": ["a", 7, "c"]}, "Fact 2 must be text"),
        ({"facts": ["a"] * 51}, "limit for a training tree is 50"),
        ({"proof": "sent1 & sent9 -> hypothesis;"}, "'sent9', which is not among the facts"),
        ({"proof": "sent1 & int1 -> hypothesis;"}, "no earlier step concludes"),
        ({"proof": "sent1 & sent2 -> int1: a; b; int1 & sent3 -> hypothesis;"}, "Can't read the step 'b'"),
        ({"proof": "sent1 & sent2 -> int1; int1 & sent3 -> hypothesis;"}, "Can't read the step"),
        ({"proof": "sent1 & sent2 -> int1: wings;"}, "must end with a step that concludes the hypothesis"),
    ],
)
def test_a_bad_row_is_named(tmp_path, change, message):
    with pytest.raises(WorkbenchError, match=f"trees.jsonl, row 2: .*{message}"):
        read_trees(trees_file(tmp_path, ROW, ROW | change))
