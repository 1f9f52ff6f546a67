"""`workbench experiment`."""

import argparse
from importlib import import_module
from inspect import signature
from pathlib import Path

from workbench.cli.arguments import Commands

EXPERIMENTS = (
    "tasks",
    "search",
    "synthetic",
    "cases",
    "patterns",
    "generator",
    "everyday",
    "transfer",
    "verifier",
    "verdicts",
)


def experiment(args: argparse.Namespace) -> None:
    report = import_module(f"workbench.experiments.{args.name}").report
    for line in report(**{name: value for name, value in vars(args).items() if name in signature(report).parameters}):
        print(line, flush=True)


def register(commands: Commands) -> None:
    sub = commands.add(experiment, "repeat one of the measurements in the docs")
    sub.add_argument("name", choices=EXPERIMENTS)
    sub.add_argument("--qasc", type=Path, metavar="FILE", help="QASC's dev.jsonl, for the rows that use it")
    sub.add_argument("--eobqa", type=Path, metavar="FILE", help="eOBQA's obqa_chains.tsv, likewise")
