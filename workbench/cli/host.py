"""The commands that set the app up, serve it and publish it."""

import argparse
import signal
import sys
from pathlib import Path

from workbench.cli.arguments import Commands
from workbench.errors import WorkbenchError


def serve(args: argparse.Namespace) -> None:
    from workbench.data.download import install
    from workbench.hosting import zero_gpu

    if args.with_data:
        try:
            install()
        except WorkbenchError as error:
            print(f"workbench: {error} Starting with the starter pack.", file=sys.stderr)
    zero_gpu.announce()

    from workbench.ui.server import launch

    # Stopping as Ctrl-C does deletes the visitors' files.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        launch(args.host, args.port)
    finally:
        signal.signal(signal.SIGTERM, earlier)


def data(args: argparse.Namespace) -> None:
    from workbench.data.download import UPSTREAM, install
    from workbench.paths import data_dir

    absent = install(args.source or UPSTREAM)
    print(f"EntailmentBank is in {data_dir()}{', without the test split, which the source lacks' if absent else ''}.")


def space(args: argparse.Namespace) -> None:
    from workbench.hosting.space import check_name, upload, write_folder

    check_name(args.name)
    if args.dry_run:
        write_folder(args.dry_run, args.with_data)
        print(f"Wrote the Space to {args.dry_run}. Nothing was uploaded.")
    else:
        address = upload(args.name, args.hardware, args.public, args.update, args.with_data)
        print(f"Uploaded to {address}, which is {'public' if args.public else 'private'}. It is building now.")


def register(commands: Commands) -> None:
    with_data = "download EntailmentBank and WorldTree at start, if they are missing"
    sub = commands.add(serve, "open the app")
    sub.add_argument("--host", help="default: 127.0.0.1")
    sub.add_argument("--port", type=int, help="default: the first free one from 7860")
    sub.add_argument("--with-data", action="store_true", help=with_data)

    sub = commands.add(data, "download EntailmentBank and WorldTree")
    sub.add_argument("--from", dest="source", metavar="FOLDER|URL", help="a copy of the upstream repository")

    sub = commands.add(space, "upload the app as a Hugging Face Space")
    sub.add_argument("name", metavar="OWNER/NAME")
    dry_run = "write the Space to a folder (default: space) and upload nothing"
    sub.add_argument("--dry-run", nargs="?", type=Path, const=Path("space"), metavar="FOLDER", help=dry_run)
    sub.add_argument("--public", action="store_true", help="default: private")
    sub.add_argument("--hardware", choices=("cpu", "zerogpu"), help="default for a new Space: cpu")
    sub.add_argument("--with-data", action="store_true", help=with_data)
    sub.add_argument("--update", action="store_true", help="replace the app in a Space that exists")
