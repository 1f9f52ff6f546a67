"""What the commands' parsers share."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

from workbench.reasoning.settings import CHOICES, METHODS, RANGES

SPLITS = ("train", "dev", "test")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


class Commands:
    def __init__(self, parser: Parser) -> None:
        self._subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(self, run: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        subparser = self._subparsers.add_parser(run.__name__, help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default="full")
    group = parser.add_argument_group("settings", "Each overrides the method's own value.")
    for name, (least, greatest) in RANGES.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=type(least), metavar="N", help=f"{least} to {greatest}")
    for name, choices in CHOICES.items():
        group.add_argument(f"--{name.replace('_', '-')}", choices=choices)
    group.add_argument("--hierarchical", action=argparse.BooleanOptionalAction, help="HiSCG's encoder, or its base")
    group.add_argument("--ensemble", action=argparse.BooleanOptionalAction, help="add the base to HiSCG's encoder")


def reasoner_from(args: argparse.Namespace) -> Any:
    from workbench.reasoning.reasoner import Reasoner

    given = {name: getattr(args, name) for name in vars(METHODS[args.method])}
    return Reasoner(args.method, **{name: value for name, value in given.items() if value is not None})
