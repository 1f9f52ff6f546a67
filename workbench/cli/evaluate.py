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
    from workbench.evaluation import bleurt
    from workbench.evaluation.metrics import JUDGE_NAME, mean_percentages, token_judge
    from workbench.evaluation.predictions import copying_note, read_attempts

    attempts = read_attempts(args.predictions, args.task, args.split)
    judge, name = (
        (bleurt.load(args.bleurt), bleurt.judge_name(args.bleurt)) if args.bleurt else (token_judge, JUDGE_NAME)
    )
    figures = mean_percentages([attempt.scores(judge) for attempt in attempts])
    heading = f"Task {args.task}, {args.split}, {len(attempts)} trees. Judge: {name}.\n{copying_note(attempts)}"
    print(heading, file=sys.stderr if args.json else sys.stdout)
    print(json.dumps(figures) if args.json else "\n".join(f"{name:27}{value:6.2f}" for name, value in figures.items()))


def analyze(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from workbench.evaluation import bleurt, ready, sources
    from workbench.evaluation.analysis import Analysis
    from workbench.evaluation.summary import summary

    if args.shipped:
        run = ready.shipped(args.split, args.task)
    else:
        run = sources.imported(args.predictions, args.task, sources.choose(args.split, args.task), "predictions")
    analysis = Analysis(run)
    if args.bleurt:
        run.judge = "bleurt"
        for position, row in tqdm(analysis.rows.items(), "Judging", unit="tree", mininterval=1):
            row.bleurt = bleurt.judgement(analysis.attempt(position), args.bleurt)
    if not args.no_verifier and not analysis.checked_by:
        from workbench.evaluation import jobs

        for position, row in tqdm(analysis.rows.items(), "Verifying", unit="tree", mininterval=1):
            row.checks = jobs.check(analysis.attempt(position))
    analysis = Analysis(run)
    print(json.dumps(analysis.to_dict()) if args.json else summary(analysis))


def snapshot(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from workbench.evaluation import jobs, ready, sources

    folder = args.out or ready.SHIPPED
    folder.mkdir(parents=True, exist_ok=True)
    for kind, task in ready.SNAPSHOTS:
        run = jobs.new_run(sources.choose(kind, task), task, "full", {})
        run.id = sources.run_id([kind, task])
        for position, problem in enumerate(
            tqdm(sources.problems_of(run.source, task), f"{kind}, Task {task}", mininterval=1)
        ):
            jobs.prove(run, {position: problem}, run.rows.__setitem__)
        ready.snapshot_file(folder, kind, task).write_text(ready.pack(run), encoding="utf-8")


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
    _add_scoring(sub)

    sub = commands.add(analyze, "flag what went wrong in predictions")
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("predictions", nargs="?", type=Path, help=".tsv or .jsonl")
    source.add_argument("--shipped", action="store_true", help="our reasoner's stored dev run")
    _add_scoring(sub)
    sub.add_argument("--no-verifier", action="store_true", help="load no model, and leave out what needs one")

    sub = commands.add(snapshot, "remake the stored runs that the Analyse tab opens on")
    sub.add_argument("--out", type=Path, metavar="FOLDER", help="default: assets/runs")


def _add_scoring(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--task", type=int, choices=(1, 2, 3), required=True)
    sub.add_argument("--split", choices=SPLITS, required=True)
    sub.add_argument("--bleurt", metavar="MODEL|FOLDER", help="judge intermediates with this BLEURT model")
    sub.add_argument("--json", action="store_true")
