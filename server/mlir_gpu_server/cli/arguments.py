"""The commands, their flags and their help."""

from __future__ import annotations

import argparse
from pathlib import Path

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_lowering.backend.options import EMITS, LEVELS

from .. import __version__, settings

_OVERVIEW = """\
examples:
  mlir-gpu check kernels/
  mlir-gpu lower kernel.mlir --emit ptx --target sm_90a
  mlir-gpu explain nvvm.shfl.sync

`mlir-gpu COMMAND --help` has each command's flags.

exit status:
  0  fine; there may be warnings
  1  the input has errors, or cannot be lowered
  2  bad usage, or a file that cannot be read"""

_EXAMPLES = {
    "check": (
        "kernel.mlir --target sm_90a",
        "kernels/ --fail-on warning",
        ". --format sarif > mlir-gpu.sarif",
        "test/ --verify-diagnostics",
    ),
    "lower": (
        "kernel.mlir",
        "kernel.mlir --emit ptx --target sm_90a -o kernel.ptx",
        "kernel.mlir --emit amdgcn --target gfx942 -O3",
    ),
    "format": ("kernels/", "--check .", "- < kernel.mlir"),
    "migrate": (f"--to {VERSIONS[-1]} kernels/", f"--mlir-version {VERSIONS[0]} --to {VERSIONS[-1]} --check ."),
    "explain": ("nvvm.shfl.sync", "not-on-chip", "'!llvm.ptr'", f"nvvm.wgmma --mlir-version {VERSIONS[0]}"),
    "serve": ("--stdio",),
}


def _chip(text: str) -> str:
    try:
        return settings.chip(text)
    except settings.SettingError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _jobs(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a number from 1 up, not {text!r}")
    return int(text)


def parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    description = "Check, explain and lower MLIR in the GPU dialects."
    top = argparse.ArgumentParser("mlir-gpu", description=description, epilog=_OVERVIEW, formatter_class=layout)
    top.add_argument("--version", action="version", version=f"mlir-gpu {__version__}")
    commands = top.add_subparsers(title="commands", dest="command", metavar="COMMAND")

    def command(name: str, purpose: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        examples = "examples:" + "".join(f"\n  mlir-gpu {name} {example}" for example in _EXAMPLES[name])
        sentence = f"{purpose[0].upper()}{purpose[1:]}."
        return commands.add_parser(
            name, help=purpose, description=sentence, epilog=examples, parents=parents, formatter_class=layout
        )

    shared = argparse.ArgumentParser(add_help=False)
    add = shared.add_argument
    add("--mlir-version", choices=settings.VERSION_CHOICES, help="default: auto, the version that fits best")
    add("--color", choices=("auto", "always", "never"), default="auto", help="auto: on a terminal, unless NO_COLOR")

    targeted = argparse.ArgumentParser(add_help=False, parents=[shared])
    targeted.add_argument("--target", type=_chip, metavar="CHIP", help="such as sm_90a or gfx942; wins over the file's")

    files = argparse.ArgumentParser(add_help=False, parents=[targeted])
    add = files.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder of .mlir, .ttir and .ttgir, or - for standard input")
    add("-j", "--jobs", type=_jobs, metavar="N", help="processes to use; default: up to one for each core")

    rewriting = argparse.ArgumentParser(add_help=False, parents=[files])
    rewriting.add_argument("--check", action="store_true", help="only name the files that would change; fail if any")

    add = command("check", "report what is wrong with files", files).add_argument
    add("--format", choices=("text", "json", "sarif"), default="text", help="default: text")
    add("--fail-on", choices=("error", "warning"), default="error", help="the least that exits with 1; default: error")
    add("--verify-diagnostics", action="store_true", help="compare errors with expected-error comments")

    add = command("lower", "print a file as LLVM IR, lowered MLIR, PTX or AMDGCN", targeted).add_argument
    add("path", metavar="FILE", help="or - for standard input")
    add("--emit", choices=EMITS, default="llvm", help="default: llvm")
    add("-O", dest="level", type=int, choices=LEVELS, help="default: 2 for assembly, none for LLVM IR")
    add("-o", dest="output", type=Path, metavar="FILE", help="write here, unless there are errors")

    command("format", "mend the indentation and spacing of files, in place", rewriting)

    add = command("migrate", "rewrite files for another MLIR version, in place", rewriting).add_argument
    add("--to", choices=VERSIONS, required=True, help="the version to write")

    add = command("explain", "describe an op, a type, an attribute or a diagnostic's code", shared).add_argument
    add("name", metavar="OP_OR_CODE", help="the start of a name lists all that begin so")

    add = command("serve", "run the language server, for an editor").add_argument
    add("--stdio", action="store_true", help="talk over standard input and output (the only way)")
    return top
