"""Finds the chips for which a call compiles and assembles."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping

from mlir_gpu_lowering.backend.calls import Argument, Call
from mlir_gpu_lowering.backend.chips import AMD, NVIDIA, Vendor
from mlir_gpu_lowering.backend.equivalents import amd, nvidia  # noqa: F401  (they register themselves)
from mlir_gpu_lowering.backend.equivalents.table import replacement_of
from mlir_gpu_lowering.backend.needs import chips_needed
from mlir_gpu_lowering.backend.newer_intrinsics import is_newer
from mlir_gpu_lowering.backend.process import RejectedError
from mlir_gpu_lowering.chip_sets import Chips, Mode, modes_of

from .assemblers import amd_rejections, ptx_rejections
from .llvm import Llvm, parse

Outputs = dict[Mode, str]  # the assembly for each chip that LLVM has any for
_RETURNS_NOTHING_ON_GFX908 = ".buffer.atomic.fadd"
# Newer intrinsics that select an old one's instruction, and leave only the waiting to the user.
_ASYNC_FORM = re.compile(r"(?<=\.load)\.async(?=\.lds|\.to\.lds\.p)")


def compiled(llvm: Llvm, call: Call) -> Outputs:
    vendor = AMD if call.callee.startswith(AMD.intrinsic_prefix) else NVIDIA
    if not (text := _function(call._replace(callee=_ASYNC_FORM.sub("", call.callee)), vendor)):
        return {}
    outputs = {mode: llvm.assembly(text, mode) for mode in modes_of(AMD)} if vendor is AMD else _for_nvidia(llvm, text)
    return {mode: assembly for mode, assembly in outputs.items() if assembly}


def assembled(outputs: Mapping[str, Outputs]) -> dict[str, Chips]:
    """What no chip takes is left out: the fault then lies with the call, or with the tools."""
    found = {key: set[Mode]() for key in outputs}
    for mode in (*modes_of(NVIDIA), *modes_of(AMD)):
        programs = {key: each[mode] for key, each in outputs.items() if mode in each}
        if mode in modes_of(AMD):
            lacking = amd_rejections(programs, mode)
        else:
            lacking, unreadable = ptx_rejections(programs, mode)
            lacking |= {key for key in unreadable if not _may_have(mode, programs[key])}
        for key in programs.keys() - lacking:
            found[key].add(mode)
    amd_modes = set(modes_of(AMD))
    return {key: Chips(AMD if modes & amd_modes else NVIDIA, frozenset(modes)) for key, modes in found.items() if modes}


def _may_have(mode: Mode, ptx: str) -> bool:
    """For an instruction that is newer than ptxas."""
    return all(mode in Chips.meeting(needed).modes for needed in chips_needed(ptx))


def _function(call: Call, vendor: Vendor) -> str:
    """One that makes the call and keeps its result. Empty if LLVM 22 has neither the intrinsic nor an equivalent."""
    arguments = [
        Argument(type_, f"%a{at}" if value.startswith("%") else value)
        for at, (type_, value) in enumerate(call.arguments)
    ]
    call = call._replace(name=None if call.result == "void" else "%result", arguments=tuple(arguments))
    parameters = ["ptr addrspace(1) %out", *(str(each) for each in arguments if each.value.startswith("%"))]
    lines = replacement_of(call, "new") if call.is_intrinsic and is_newer(call, parse) else [str(call)]
    if not lines:
        return ""
    kept = bool(call.name) and _RETURNS_NOTHING_ON_GFX908 not in call.callee
    lines += [f"  store volatile {call.result} %result, ptr addrspace(1) %out"] * kept
    convention = AMD.kernel_convention if vendor is AMD else ""  # a kernel's arguments are uniform, as some must be
    text = "\n".join([f"define {convention} void @probe({', '.join(parameters)}) {{", *lines, "  ret void", "}"])
    try:
        parse(text)
    except RejectedError:
        return ""
    return text


def _for_nvidia(llvm: Llvm, text: str) -> Outputs:
    """What a plain chip has, later ones keep, but for a few instructions that went with sm_70."""
    modes = modes_of(NVIDIA)
    plain = [mode for mode in modes if mode.chip[-1].isdigit()]
    if not llvm.assembly(text, plain[-1]):
        old = plain if llvm.assembly(text, plain[0]) else []
        return {mode: llvm.assembly(text, mode) for mode in modes if mode in old or mode not in plain}
    at = 0 if llvm.assembly(text, plain[0]) else bisect_left(plain, True, key=lambda m: bool(llvm.assembly(text, m)))
    first = modes.index(plain[at])
    earlier = {mode: llvm.assembly(text, mode) for mode in modes[:first] if mode not in plain}
    return earlier | dict.fromkeys(modes[first:], llvm.assembly(text, plain[at]))
