"""The commands that set the app up and serve it."""

import argparse

from workbench.cli.arguments import Commands


def serve(args: argparse.Namespace) -> None:
    from workbench.ui.server import launch

    launch(args.host, args.port)


def data(args: argparse.Namespace) -> None:
    from workbench.data.download import UPSTREAM, install
    from workbench.paths import data_dir

    absent = install(args.source or UPSTREAM)
    print(f"EntailmentBank is in {data_dir()}{', without the test split, which the source lacks' if absent else ''}.")


def register(commands: Commands) -> None:
    sub = commands.add(serve, "open the app")
    sub.add_argument("--host", help="default: 127.0.0.1")
    sub.add_argument("--port", type=int, help="default: the first free one from 7860")

    sub = commands.add(data, "download EntailmentBank and WorldTree")
    sub.add_argument("--from", dest="source", metavar="FOLDER|URL", help="a copy of the upstream repository")
