"""The `workbench` command. Each command imports what it needs, as torch takes seconds to load."""

import io
import os
import sys
from collections.abc import Sequence

from workbench.cli import develop, evaluate, experiment, host, prove
from workbench.cli.arguments import Commands, Parser
from workbench.errors import WorkbenchError


def build_parser() -> Parser:
    parser = Parser(prog="workbench", description="Explain a hypothesis as an entailment tree.")
    commands = Commands(parser)
    for module in (host, prove, evaluate, develop, experiment):
        module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for library in ("ORT", "HF_HUB"):  # ONNX Runtime would otherwise report to Microsoft from its import on
        os.environ.setdefault(f"{library}_DISABLE_TELEMETRY", "1")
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
