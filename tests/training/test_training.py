import pytest
import torch

from workbench.cli import main
from workbench.cli.develop import TRAINERS
from workbench.data import starter
from workbench.models.checkpoint import Checkpoint
from workbench.models.controller.controller import Controller
from workbench.models.encoder import Encoder
from workbench.models.generator import Generator
from workbench.models.protonet import ProtoNet
from workbench.models.verifier import Verifier
from workbench.training import loop
from workbench.training.job import Job
from workbench.training.loop import fit, in_batches

LOADERS = {"encoder": Encoder.tuned, "protonet": ProtoNet.load, "generator": Generator, "verifier": Verifier}


def trained_weights(job, stop_after=None):
    torch.manual_seed(0)
    model, seen = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(1, 1)), []

    def loss_of(batch):
        if len(seen) == stop_after:
            raise KeyboardInterrupt
        seen.append(batch)
        return (model(torch.tensor(batch)[:, None]) - 1).square().mean()

    numbers = [float(number) for number in range(8)]
    fit(model, lambda rng: in_batches(numbers, 2, rng), loss_of, job=job, name="toy", epochs=3, learning_rate=0.1)
    return [parameter.item() for parameter in model.parameters()], len(seen)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)
    unbroken, batches = trained_weights(Job(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        trained_weights(Job(tmp_path), stop_after=5)
    assert trained_weights(Job(tmp_path)) == (unbroken, batches - 5)
    assert trained_weights(Job(tmp_path, seed=1))[0] != unbroken


@pytest.mark.parametrize("model", TRAINERS)
def test_train_writes_a_checkpoint_that_loads(model, small_bank, tmp_path, monkeypatch):
    problems, steps = starter.training_problems()[:4], starter.labelled_steps()[::6]
    monkeypatch.setattr(starter, "training_problems", lambda: problems)
    monkeypatch.setattr(starter, "labelled_steps", lambda: steps)
    monkeypatch.setattr(starter, "training_steps", lambda: steps[:4])
    monkeypatch.setattr(starter, "training_statements", list)
    monkeypatch.setattr(starter, "contrasts", lambda _: [])
    monkeypatch.setattr("workbench.training.verifier.run.COMPARISONS_AN_EPOCH", 8)
    assert main(["train", model, "--out", str(tmp_path), "--epochs", "1"]) == 0
    checkpoint = Checkpoint.find(model, tmp_path)
    assert checkpoint.folder == tmp_path / model
    assert LOADERS.get(model, Controller.load)(checkpoint)
