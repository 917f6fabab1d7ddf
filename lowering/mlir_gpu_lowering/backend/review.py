"""Compiles a module to learn what is wrong with it, and what its kernels use. Nothing here reads the document."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.problems import Code

from . import resources
from .assembler import Assembler
from .chips import NVIDIA
from .compiler import compile_module
from .options import DEFAULT_LEVEL
from .process import OutOfTimeError, RejectedError, UnavailableError, Worker
from .ptx_text import PtxText
from .targets import Choice


class Fault(NamedTuple):
    code: Code
    reason: str
    lines: list[int]  # of LLVM IR: the one at fault, or else those that it can be about; none for the whole module
    exact: bool


class Review(NamedTuple):
    faults: list[Fault]  # of the user's code alone: where our own back end gives up, there is nothing
    usage: dict[int | None, str]  # by the line that defines a kernel


def review(lines: Sequence[str], choice: Choice, worker: Worker, ptxas: Path | None) -> Review:
    compiled = compile_module(lines, choice, True, DEFAULT_LEVEL, worker)
    result = Review([], {})
    for line, reason, _, is_limit in compiled.failures:
        if not is_limit:
            exact = line is not None and lines[line].startswith(" ")
            at = _globals_named(reason, lines) if line is None else [line]
            result.faults.append(Fault(Code.BACKEND_FAILURE, reason.partition("; ask for ")[0], at, exact))
    if choice.vendor is not NVIDIA:
        result.usage.update(resources.from_amdgcn(compiled.lines))
        return result
    ptx = PtxText(compiled.lines)
    usage = {each: resources.from_ptx(ptx, each) for each in ptx.functions if each.is_kernel}
    if ptxas and ptx.functions:
        assembler = Assembler(ptx, choice.chips[0], ptxas, worker)
        with suppress(OutOfTimeError, RejectedError, UnavailableError):  # what it has found by then still holds
            assembler.run()
        for message, ptx_lines, exact in assembler.objections:
            at = [origin for line in ptx_lines if (origin := ptx.origins[line]) is not None]
            if at and not (message.is_error and exact and at[0] in compiled.replaced):
                code = Code.PTXAS_ERROR if message.is_error else Code.PTXAS_ADVISORY
                result.faults.append(Fault(code, message.text, at, exact))
        usage = {each: text for each, text in usage.items() if each not in assembler.failed} | assembler.usage
        unassembled = "this ptxas gave no register count"
    else:
        assembler, unassembled = None, "registers and spills need ptxas"
    for kernel, text in usage.items():
        counted = assembler and kernel in assembler.usage
        result.usage[ptx.origins[kernel.lines.start]] = text if counted else f"{text} · {unassembled}"
    return result


def _globals_named(reason: str, lines: Sequence[str]) -> list[int]:
    starts = tuple(f"@{name} = " for name in re.findall(r"['@]([\w$.]+)", reason))
    return [number for number, line in enumerate(lines) if line.startswith(starts)]
