"""The `workbench` command. Each command imports what it needs, as torch takes seconds to load."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from workbench.errors import WorkbenchError
from workbench.reasoning.settings import METHODS, RANGES

SPLITS = ("train", "dev", "test")
TRAINERS = {
    "encoder": ("workbench.training.encoder", "train"),
    "controller": ("workbench.training.controller.run", "train_hierarchical"),
    "controller-base": ("workbench.training.controller.run", "train_base"),
    "protonet": ("workbench.training.protonet", "train"),
    "generator": ("workbench.training.generator", "train"),
}


def serve(args: argparse.Namespace) -> None:
    from workbench.ui.page import launch

    launch(args.host, args.port)


def prove(args: argparse.Namespace) -> None:
    from workbench.data.files import read_facts
    from workbench.data.limits import check_facts, check_sentence

    if args.use_all and args.corpus:
        raise WorkbenchError("--use-all goes with --facts, not with --corpus.")
    if args.answer is None:
        check_sentence(args.hypothesis, "The hypothesis")
    facts: Any = check_facts(read_facts(args.facts)) if args.facts else _corpus(args.corpus)

    from workbench.figures.formats import render

    reasoner = _reasoner(args)
    hypothesis = args.hypothesis if args.answer is None else reasoner.statement(args.hypothesis, args.answer)
    print(render(reasoner.prove(hypothesis, facts, args.use_all), args.format))


def predict(args: argparse.Namespace) -> None:
    from workbench.data.bank import load_split
    from workbench.data.problems import read_problems

    problems = load_split(args.split, args.task) if args.split else read_problems(args.problems, args.task)
    if args.problems and args.out.exists() and args.out.samefile(args.problems):
        raise WorkbenchError(f"--out would overwrite the problems in {args.problems}. Choose another file.")

    from workbench.evaluation.runs import write_predictions

    write_predictions(_reasoner(args), problems, args.task, args.out)


def score(args: argparse.Namespace) -> None:
    from workbench.evaluation.metrics import JUDGE_NAME, mean_percentages
    from workbench.evaluation.predictions import copying_note, read_attempts

    attempts = read_attempts(args.predictions, args.task, args.split)
    figures = mean_percentages([attempt.scores() for attempt in attempts])
    heading = f"Task {args.task}, {args.split}, {len(attempts)} trees. Judge: {JUDGE_NAME}.\n{copying_note(attempts)}"
    print(heading, file=sys.stderr if args.json else sys.stdout)
    print(json.dumps(figures) if args.json else "\n".join(f"{name:27}{value:6.2f}" for name, value in figures.items()))


def data(args: argparse.Namespace) -> None:
    from workbench.data.download import UPSTREAM, install
    from workbench.paths import data_dir

    absent = install(args.source or UPSTREAM)
    print(f"EntailmentBank is in {data_dir()}{', without the test split, which the source lacks' if absent else ''}.")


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


def _corpus(name: str) -> Any:
    from workbench.data.files import read_facts
    from workbench.data.limits import MAX_CORPUS_FACTS, check_facts

    facts = None if name == "worldtree" else check_facts(read_facts(Path(name)), MAX_CORPUS_FACTS)

    from workbench.reasoning.corpus import Corpus

    return Corpus.of(facts) if facts else Corpus.worldtree()


def _reasoner(args: argparse.Namespace) -> Any:
    from workbench.reasoning.reasoner import Reasoner

    return Reasoner(args.method, **{name: getattr(args, name) for name in RANGES if getattr(args, name) is not None})


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def build_parser() -> Parser:
    parser = Parser(prog="workbench", description="Explain a hypothesis as an entailment tree.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(run.__name__, help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser

    sub = command(serve, "open the app")
    sub.add_argument("--host", help="default: 127.0.0.1")
    sub.add_argument("--port", type=int, help="default: the first free one from 7860")

    sub = command(prove, "explain one hypothesis")
    sub.add_argument("hypothesis", help="a statement, or a question if --answer is given")
    sub.add_argument("--answer", help="the answer to the question")
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("--facts", type=Path, metavar="FILE", help="a text file, one fact a line")
    source.add_argument("--corpus", metavar="FILE|worldtree", help="a large set of facts to retrieve from")
    sub.add_argument("--use-all", action="store_true", help="make every fact a leaf (Task 1)")
    sub.add_argument("--format", choices=("text", "proof", "json", "dot", "svg"), default="text")
    _add_settings(sub)

    sub = command(predict, "explain many hypotheses")
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("problems", nargs="?", type=Path, help="JSONL with id, hypothesis and context")
    source.add_argument("--split", choices=SPLITS)
    sub.add_argument("--task", type=int, choices=(1, 2, 3), required=True)
    sub.add_argument("--out", type=Path, required=True, metavar="FILE", help=".tsv or .jsonl")
    _add_settings(sub)

    sub = command(score, "score predictions against EntailmentBank")
    sub.add_argument("predictions", type=Path, help=".tsv or .jsonl")
    sub.add_argument("--task", type=int, choices=(1, 2, 3), required=True)
    sub.add_argument("--split", choices=SPLITS, required=True)
    sub.add_argument("--json", action="store_true")

    sub = command(data, "download EntailmentBank and WorldTree")
    sub.add_argument("--from", dest="source", metavar="FOLDER|URL", help="a copy of the upstream repository")

    sub = command(train, "train one model; run it again to resume")
    sub.add_argument("model", choices=TRAINERS)
    sub.add_argument("--out", type=Path, default=Path("trained"), metavar="FOLDER", help="default: trained")
    sub.add_argument("--seed", type=int, default=0)
    sub.add_argument("--epochs", type=int, help="default: as in the model's card")

    command(bench, "time the reasoner beside a T5-large")
    return parser


def _add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default="full")
    group = parser.add_argument_group("settings", "Each overrides the method's own value.")
    for name, (least, greatest) in RANGES.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=type(least), metavar="N", help=f"{least} to {greatest}")


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON, DOT and SVG are UTF-8, whatever the locale
    try:
        args.run(args)
    except (WorkbenchError, OSError) as error:
        print(f"workbench: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
