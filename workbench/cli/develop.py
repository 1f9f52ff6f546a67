"""The commands that train and time the models."""

import argparse
from importlib import import_module
from pathlib import Path

from workbench.cli.arguments import Commands
from workbench.errors import WorkbenchError

TRAINERS = {
    "encoder": ("workbench.training.encoder", "train"),
    "controller": ("workbench.training.controller.run", "train_hierarchical"),
    "controller-base": ("workbench.training.controller.run", "train_base"),
    "protonet": ("workbench.training.protonet", "train"),
    "generator": ("workbench.training.generator", "train"),
    "verifier": ("workbench.training.verifier.run", "train"),
}


def train(args: argparse.Namespace) -> None:
    if args.epochs is not None and args.epochs < 1:
        raise WorkbenchError("--epochs must be at least 1.")

    from workbench.training.loop import Job

    module, function = TRAINERS[args.model]
    getattr(import_module(module), function)(Job(args.out, args.seed, args.epochs))
    print(f"Wrote {args.out / args.model}. Set WORKBENCH_CHECKPOINTS={args.out} to use it.")


def bench(_: argparse.Namespace) -> None:
    from workbench.benchmark import report

    print("\n".join(report()))


def register(commands: Commands) -> None:
    sub = commands.add(train, "train one model; run it again to resume")
    sub.add_argument("model", choices=TRAINERS)
    sub.add_argument("--out", type=Path, default=Path("trained"), metavar="FOLDER", help="default: trained")
    sub.add_argument("--seed", type=int, default=0)
    sub.add_argument("--epochs", type=int, help="default: as in the model's card")

    commands.add(bench, "time the reasoner beside a T5-large")
