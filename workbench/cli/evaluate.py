"""The commands that make and judge predictions."""

import argparse
import json
import sys
from pathlib import Path

from workbench.cli.arguments import SPLITS, Commands, add_settings, reasoner_from
from workbench.errors import WorkbenchError


def predict(args: argparse.Namespace) -> None:
    from workbench.data.bank import load_split
    from workbench.data.problems import read_problems

    problems = load_split(args.split, args.task) if args.split else read_problems(args.problems, args.task)
    if args.problems and args.out.exists() and args.out.samefile(args.problems):
        raise WorkbenchError(f"--out would overwrite the problems in {args.problems}. Choose another file.")

    from workbench.evaluation.runs import write_predictions

    write_predictions(reasoner_from(args), problems, args.task, args.out)


def score(args: argparse.Namespace) -> None:
    from workbench.evaluation.metrics import JUDGE_NAME, mean_percentages
    from workbench.evaluation.predictions import copying_note, read_attempts

    attempts = read_attempts(args.predictions, args.task, args.split)
    figures = mean_percentages([attempt.scores() for attempt in attempts])
    heading = f"Task {args.task}, {args.split}, {len(attempts)} trees. Judge: {JUDGE_NAME}.\n{copying_note(attempts)}"
    print(heading, file=sys.stderr if args.json else sys.stdout)
    print(json.dumps(figures) if args.json else "\n".join(f"{name:27}{value:6.2f}" for name, value in figures.items()))


def register(commands: Commands) -> None:
    sub = commands.add(predict, "explain many hypotheses")
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("problems", nargs="?", type=Path, help="JSONL with id, hypothesis and context")
    source.add_argument("--split", choices=SPLITS)
    sub.add_argument("--task", type=int, choices=(1, 2, 3), required=True)
    sub.add_argument("--out", type=Path, required=True, metavar="FILE", help=".tsv or .jsonl")
    add_settings(sub)

    sub = commands.add(score, "score predictions against EntailmentBank")
    sub.add_argument("predictions", type=Path, help=".tsv or .jsonl")
    sub.add_argument("--task", type=int, choices=(1, 2, 3), required=True)
    sub.add_argument("--split", choices=SPLITS, required=True)
    sub.add_argument("--json", action="store_true")
