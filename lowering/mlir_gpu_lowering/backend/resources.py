"""What each kernel uses of the chip, in a few words, by the line of LLVM IR that defines it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import prod

from .line_map import Mapped
from .ptx_text import PtxFunction, PtxText

_ARRAY = r"\.{}\s+\.align \d+ \.[a-z]+(\d+)\s+([\w$]+)((?:\[\d*\])*)"
_AMD_FIGURES = (
    ("NumVgprs", "{} VGPRs"),
    ("NumAgprs", "{} AGPRs"),
    ("TotalNumSgprs", "{} SGPRs"),
    ("ScratchSize", "{} B scratch"),
    ("LDSByteSize", "{} B LDS"),
    ("Occupancy", "occupancy {}"),
)


def from_ptxas(ptx: PtxText, said: str) -> Iterator[tuple[PtxFunction, str]]:
    kernels = {each.name: each for each in ptx.functions if each.is_kernel}
    for report in said.split("Compiling entry function '")[1:]:
        if (kernel := kernels.get(report.partition("'")[0])) and (used := re.search(r"Used (\d+) registers.*", report)):
            stores, loads, stack = (_bytes(what, report) for what in ("spill stores", "spill loads", "stack frame"))
            spills = f"spills {stores} B stored, {loads} B loaded" if stores or loads else "no spills"
            shared = _shared(_bytes("smem", used[0]), _arrays(ptx, kernel, "shared"))
            yield kernel, " · ".join([f"{used[1]} registers", spills, *[f"{stack} B stack"] * bool(stack), shared])


def from_ptx(ptx: PtxText, kernel: PtxFunction) -> str:
    """Registers in PTX are virtual, so their number says nothing."""
    shared, local = _arrays(ptx, kernel, "shared"), _arrays(ptx, kernel, "local")
    return f"{_shared(sum(shared), shared)} · {sum(local)} B local"


def from_amdgcn(lines: Mapped) -> Iterator[tuple[int | None, str]]:
    """LLVM prints a formula in place of a figure that depends on a function it has not seen."""
    starts = [at for at, (line, _) in enumerate(lines) if "-- Begin function " in line]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        info = "\n".join(line for line, _ in lines[start:stop]).partition("; Kernel info:")[2]
        figures = dict(re.findall(r"(?m)^; (\w+): (\d+)(?: bytes.*)?$", info))
        if known := [words.format(figures[name]) for name, words in _AMD_FIGURES if name in figures]:
            yield lines[start][1], " · ".join(known + ["registers depend on linked code"] * ("NumVgprs" not in figures))


def _bytes(what: str, report: str) -> int:
    found = re.search(rf"(\d+) bytes {what}", report)
    return int(found[1]) if found else 0


def _shared(static: int, arrays: list[int]) -> str:
    return f"{static} B shared" + " + dynamic" * (0 in arrays)


def _arrays(ptx: PtxText, kernel: PtxFunction, space: str) -> list[int]:
    """The sizes of the variables that it names. One that is sized at launch has 0."""
    own = "\n".join(ptx.lines[kernel.lines.start : kernel.lines.stop])
    visible = "\n".join([*ptx.lines[: ptx.functions[0].lines.start], own])
    return [
        int(bits) // 8 * prod(int(each or 0) for each in re.findall(r"\[(\d*)\]", sizes))
        for bits, name, sizes in re.findall(_ARRAY.format(space), visible)
        if re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", own)
    ]
