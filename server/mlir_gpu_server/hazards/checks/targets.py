"""Targets that LLVM cannot compile for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DialectAttr, StringAttr
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding
from mlir_gpu_lowering.backend.chips import AMD, FIRST_PTX, NVIDIA, Vendor, chip_exists, vendor_of
from mlir_gpu_lowering.chip_sets import wave_sizes_of

from ..program import Module
from ..registry import checks_module, warning

_VENDORS = {"nvvm.target": NVIDIA, "rocdl.target": AMD}
_PTX_FEATURE = re.compile(r"\+ptx(\d{2,3})\b")


@checks_module
def _targets(module: Module) -> Iterator[Finding]:
    op = module.unit.module
    if op and op.name == "gpu.module" and op.shape.sound:
        for target in op.shape.value("targets") or ():
            if isinstance(target, DialectAttr) and (vendor := _VENDORS.get(target.name)):
                yield from (warning(op, *fault, "targets") for fault in _faults(target, vendor))


def _faults(target: DialectAttr, vendor: Vendor) -> Iterator[tuple[Code, str]]:
    chip, features = target["chip"].partition(":")[0], target["features"] or ""
    if chip not in vendor.chips:
        if target["triple"].startswith(("nvptx", "amdgcn")) and not (vendor_of(chip) is vendor and chip_exists(chip)):
            yield Code.UNKNOWN_CHIP, f"LLVM knows no {vendor.name} chip '{chip}'; {_suggestion(chip, vendor)}"
    elif vendor is NVIDIA:
        if 0 < (version := _asked_version(features)) < (first := FIRST_PTX[chip]):
            message = f"{chip} needs PTX {version_text(first)}, but the features ask for {version_text(version)}"
            yield Code.PTX_VERSION, f"{message}; use +ptx{first} or later"
    elif sizes := wave_sizes_of(chip):
        asked = {size: f"+wavefrontsize{size}" for size in (32, 64) if f"+wavefrontsize{size}" in features}
        if len(asked) == 2:
            yield Code.WAVE_SIZE, "the features ask for waves of both 32 and 64 lanes, which LLVM rejects; keep one"
        elif sizes == (64,) and "no_wave64" in str(target["flags"]):
            yield Code.WAVE_SIZE, f"{chip} only runs waves of 64 lanes; remove no_wave64 from the flags"
        else:
            for size in asked.keys() - sizes:
                yield Code.WAVE_SIZE, f"{chip} only runs waves of {sizes[0]} lanes; remove {asked[size]}"


def _suggestion(chip: str, vendor: Vendor) -> str:
    from difflib import get_close_matches

    if (other := vendor_of(chip)) and other is not vendor:
        return f"for an {other.name} chip, use #{next(name for name, each in _VENDORS.items() if each is other)}"
    close = get_close_matches(chip.lower(), sorted(vendor.chips)) or vendor.ladder
    return f"name one that it knows, such as {', '.join(close)}"


def _asked_version(features: str) -> int:
    return max(map(int, _PTX_FEATURE.findall(features)), default=0)


def ptx_version_in(features: str, chip: str) -> int:
    """Times ten. It is 0 if they name none, or one too old for the chip, which is the target's own fault."""
    version = _asked_version(features)
    return version if version >= FIRST_PTX.get(chip, 0) else 0


def version_text(version: int) -> str:
    return f"{version // 10}.{version % 10}"


def is_host_code(op: Operation) -> bool:
    """Whether its module says so. A target from the settings covers such code too."""
    for outer in op.ancestors():
        if outer.name in ("gpu.module", "gpu.launch"):
            return False
        triple = outer.shape.attributes.get("llvm.target_triple")
        if isinstance(triple, StringAttr) and triple.value:
            return not triple.value.startswith(("nvptx", "amdgcn"))
        if "gpu.container_module" in outer.shape.attributes:
            return op.name != "gpu.launch"
    return False
