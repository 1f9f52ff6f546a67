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

    from workbench.data import bank
    from workbench.models.checkpoint import Backbone
    from workbench.training.job import Job
    from workbench.training.own_trees import read_trees

    trees = tuple(tree for file in args.trees for tree in read_trees(file))
    backbone = Backbone.named(args.backbone) if args.backbone else None
    job = Job(args.out, args.seed, args.epochs, backbone, args.device, trees)
    if job.uses_bank:
        bank.check_installed()
    job.announce()
    job.work.mkdir(parents=True, exist_ok=True)  # a folder that can't be written should fail now, not at the end
    module, function = TRAINERS[args.model]
    getattr(import_module(module), function)(job)
    print(f"Wrote {args.out / args.model}. Set WORKBENCH_CHECKPOINTS={args.out} to use it.")
    if args.model == "encoder":
        print("A controller belongs to its encoder, so run `workbench train controller` next.")


def bench(args: argparse.Namespace) -> None:
    from workbench.benchmark.report import report

    print("\n".join(report(args.thorough)))


def register(commands: Commands) -> None:
    sub = commands.add(train, "train one model; run it again to resume")
    sub.add_argument("model", choices=TRAINERS)
    sub.add_argument("--out", type=Path, default=Path("trained"), metavar="FOLDER", help="default: trained")
    sub.add_argument("--seed", type=int, default=0)
    sub.add_argument("--epochs", type=int, help="default: as in the model's card")
    sub.add_argument("--backbone", metavar="MODEL", help="OWNER/NAME[@REVISION] on Hugging Face, or a folder")
    sub.add_argument("--device", help="such as cpu, cuda or cuda:1; default: a CUDA GPU if there is one")
    sub.add_argument(
        "--trees",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="JSONL of your own trees to learn from too",
    )

    sub = commands.add(bench, "time the reasoner beside a T5-large")
    sub.add_argument("--thorough", action="store_true", help="add the page, a first start, a large corpus and memory")
