"""Reads the arguments, and imports only the subcommand that they name."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence

from mlir_gpu_grammar.limits import make_room_for_nesting

from .terminal import Console
from .usage import UsageError


def _run(args: argparse.Namespace, console: Console) -> int:
    if args.command == "serve":
        from ..lsp.server import serve

        return serve()
    if args.command == "explain":
        from .explain import explain

        return explain(args.name, args.mlir_version, console.out)
    from ..settings import Settings

    flags = Settings(args.mlir_version, args.target)
    if args.command == "lower":
        from .lower import lower

        return lower(args.path, flags, args.emit, args.level, args.output, console)
    from .batch import Batch

    batch = Batch(args.paths, args.jobs, console)
    if args.command == "check":
        from .check import check

        return check(batch, flags, args.format, args.verify_diagnostics, args.fail_on)
    if args.command == "format":
        from .format import format_files

        return format_files(batch, flags, args.check)
    from .migrate import migrate

    return migrate(batch, flags, args.to, args.check)


def _main(arguments: Sequence[str] | None) -> int:
    from .arguments import parser  # here, so that an early Ctrl-C is as quiet as a late one

    args = (reader := parser()).parse_args(arguments)
    if not args.command:
        reader.print_help(sys.stderr)
        return 2
    console = Console(getattr(args, "color", "auto"))
    try:
        return _run(args, console)
    except UsageError as error:
        console.complain(str(error))
        return 2


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(200_000, 20, 100)  # importing and parsing make many objects and little garbage
    make_room_for_nesting()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; without the redirection, Python complains again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()  # so that Python does not take the documents apart as it exits
    return status
