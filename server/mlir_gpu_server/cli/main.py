"""Reads the arguments, and imports only the subcommand that they name."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_lowering.backend.options import EMITS, LEVELS

from .. import __version__, settings
from .usage import UsageError, complain


def _chip(text: str) -> str:
    try:
        return settings.chip(text)
    except settings.SettingError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mlir-gpu", description="Check and lower MLIR in the GPU dialects.")
    parser.add_argument("--version", action="version", version=f"mlir-gpu {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--mlir-version", choices=settings.VERSION_CHOICES, help="default: auto")
    shared.add_argument("--target", type=_chip, metavar="CHIP", help="such as sm_90a or gfx942")

    serve = commands.add_parser("serve", help="run the language server")
    serve.add_argument("--stdio", action="store_true", help="talk over standard input and output (the only way)")

    files = argparse.ArgumentParser(add_help=False, parents=[shared])
    files.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    rewriting = argparse.ArgumentParser(add_help=False, parents=[files])
    rewriting.add_argument("--check", action="store_true", help="only name the files that would change")

    commands.add_parser("format", parents=[rewriting], help="mend the indentation and spacing of files, in place")
    migrate = commands.add_parser(
        "migrate", parents=[rewriting], help="rewrite files for another MLIR version, in place"
    )
    migrate.add_argument("--to", choices=VERSIONS, required=True)

    check = commands.add_parser("check", parents=[files], help="report what is wrong with files")
    check.add_argument("--format", choices=("text", "json"), default="text")
    check.add_argument("--verify-diagnostics", action="store_true", help="compare errors with expected-error comments")

    lower = commands.add_parser("lower", parents=[shared], help="print what a file becomes")
    lower.add_argument("path", metavar="FILE", help="or - for standard input")
    lower.add_argument("--emit", choices=EMITS, default="llvm")
    lower.add_argument("-O", dest="level", type=int, choices=LEVELS, help="default: 2 for assembly, none for LLVM IR")
    lower.add_argument("-o", dest="output", type=Path, metavar="FILE", help="write here, unless there are errors")
    return parser


def _run(args: argparse.Namespace) -> int:
    if args.command == "serve":
        from ..lsp.server import serve

        return serve()
    flags = settings.Settings(args.mlir_version, args.target)
    if args.command == "check":
        from .check import check

        return check(args.paths, flags, args.format, args.verify_diagnostics)
    if args.command == "format":
        from .format import format_files

        return format_files(args.paths, flags, args.check)
    if args.command == "migrate":
        from .migrate import migrate

        return migrate(args.paths, flags, args.to, args.check)
    from .lower import lower

    return lower(args.path, flags, args.emit, args.level, args.output)


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    gc.set_threshold(200_000, 20, 100)  # parsing makes many objects and little garbage
    sys.setrecursionlimit(10_000)  # each level of a nested type takes about a dozen frames
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(args)
        sys.stdout.flush()
    except UsageError as error:
        complain(error)
        return 2
    except BrokenPipeError:  # as under `| head`; without the redirection, Python complains again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return status
