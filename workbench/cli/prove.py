"""`workbench prove`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from workbench.cli.arguments import Commands, add_settings, reasoner_from
from workbench.errors import WorkbenchError


def prove(args: argparse.Namespace) -> None:
    from workbench.data.files import read_facts
    from workbench.data.language import language_note
    from workbench.data.limits import check_facts, check_sentence

    if args.use_all and args.corpus:
        raise WorkbenchError("--use-all goes with --facts, not with --corpus.")
    if args.answer is None:
        check_sentence(args.hypothesis, "The hypothesis")
    facts: Any = check_facts(read_facts(args.facts)) if args.facts else _corpus(args.corpus)
    if note := language_note([args.hypothesis, *(facts if args.facts else facts.facts)]):
        print(f"workbench: {note}", file=sys.stderr)

    from workbench.figures.formats import render
    from workbench.hosting import base_models

    reasoner = reasoner_from(args)
    hypothesis = args.hypothesis if args.answer is None else reasoner.statement(args.hypothesis, args.answer)
    print(render(reasoner.prove(hypothesis, facts, args.use_all), args.format), flush=True)
    base_models.fetch_missing()


def _corpus(name: str) -> Any:
    from workbench.data.files import read_facts
    from workbench.data.limits import MAX_CORPUS_FACTS, check_facts

    facts = None if name == "worldtree" else check_facts(read_facts(Path(name)), MAX_CORPUS_FACTS)

    from workbench.reasoning.corpus import Corpus

    return Corpus.of(facts) if facts else Corpus.worldtree()


def register(commands: Commands) -> None:
    sub = commands.add(prove, "explain one hypothesis")
    sub.add_argument("hypothesis", help="a statement, or a question if --answer is given")
    sub.add_argument("--answer", help="the answer to the question")
    source = sub.add_mutually_exclusive_group(required=True)
    source.add_argument("--facts", type=Path, metavar="FILE", help=".txt, .csv, .tsv, .xlsx, .json or .jsonl")
    source.add_argument("--corpus", metavar="FILE|worldtree", help="a large set of facts to retrieve from")
    sub.add_argument("--use-all", action="store_true", help="make every fact a leaf (Task 1)")
    sub.add_argument("--format", choices=("text", "proof", "json", "dot", "svg"), default="text")
    add_settings(sub)
