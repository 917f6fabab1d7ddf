"""What each kernel uses of the chip, in a few words, by the line of LLVM IR that defines it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import prod

from .line_map import Mapped
from .ptx_text import PtxFunction, PtxText

UNLINKED = "without linked code"
_ARRAY = r"\.{}\s+\.align \d+ \.[a-z]+(\d+)\s+([\w$]+)((?:\[\d*\])*)"
_BEGIN = "-- Begin function "
_FIELD = re.compile(r"(?m)^    \.(\w+): +(\S+)$")
_AMD_FIGURES = (  # in LLVM's comments, in the metadata, and in our words
    ("NumVgprs", "vgpr_count", "{} VGPRs"),
    ("NumAgprs", "agpr_count", "{} AGPRs"),
    ("TotalNumSgprs", "sgpr_count", "{} SGPRs"),
    ("ScratchSize", "private_segment_fixed_size", "{} B scratch"),
    ("LDSByteSize", "group_segment_fixed_size", "{} B LDS"),
    ("Occupancy", "", "occupancy {}"),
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
    """Where a figure depends on a function that LLVM has not seen, only the metadata has a number."""
    entries = re.split(r"(?m)^  - ", "\n".join(line for line, _ in lines).partition("amdhsa.kernels:")[2])
    metadata = {fields.get("name"): fields for fields in (dict(_FIELD.findall(f"    {each}")) for each in entries)}
    starts = [at for at, (line, _) in enumerate(lines) if _BEGIN in line]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        if info := "\n".join(line for line, _ in lines[start:stop]).partition("; Kernel info:")[2]:
            printed = dict(re.findall(r"(?m)^; (\w+): (\d+)(?: bytes.*)?$", info))
            fields = metadata.get(lines[start][0].partition(_BEGIN)[2], {})
            figures = ((printed.get(name) or fields.get(field), words) for name, field, words in _AMD_FIGURES)
            known = [words.format(figure) for figure, words in figures if figure]
            yield lines[start][1], " · ".join(known + [UNLINKED] * ("NumVgprs" not in printed))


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
