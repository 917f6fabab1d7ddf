"""What a compiler does to MLIR's LLVM IR before it hands that to LLVM."""

from __future__ import annotations

import re

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import IntegerAttr

from ..listing import Listing
from ..units import Unit
from .calls import SYMBOL, bracketed
from .chips import AMD, VENDORS
from .targets import Choice

_KERNEL_MARKS = {"nvvm.kernel", "rocdl.kernel", "gpu.kernel", "gpu.known_block_size"}
_EXPORTED = re.compile(
    rf"define ((?:dso_local |protected |hidden )*)(?:{'|'.join(each.kernel_convention for each in VENDORS)})? ?void "
    rf"({SYMBOL})"
)


def retargeted(unit: Unit, listing: Listing, choice: Choice) -> list[str]:
    """Kernels get the vendor's calling convention, and a function's own chip gives way to the chosen one."""
    lines = list(listing.lines)
    for number, (line, origin) in enumerate(zip(listing.lines, listing.origins, strict=True)):
        if line.startswith("attributes #") and f'"target-cpu"="{choice.chips[0]}"' not in line:
            # A group cannot be empty.
            lines[number] = re.sub(r'"target-(?:cpu|features)"="[^"]*"', '"target-features"=""', line)
        elif (found := _EXPORTED.match(line)) and isinstance(origin, Operation) and _is_kernel(unit, origin):
            _, end = bracketed(line, found.end())
            head = f"define {found[1]}{choice.vendor.kernel_convention} void {found[2]}{line[found.end() : end]}"
            lines[number] = head + _with_triton_size(unit, choice, line[end:])
    return lines


def _is_kernel(unit: Unit, function: Operation) -> bool:
    """Triton marks none of AMD's kernels, and IREE none of NVIDIA's. Their other functions are internal."""
    return "ttg.target" in unit.attributes or bool(_KERNEL_MARKS & function.shape.attributes.keys())


def _with_triton_size(unit: Unit, choice: Choice, attributes: str) -> str:
    """Without a bound, LLVM would ration AMD's registers for 1,024 threads."""
    warps, lanes = (unit.attributes.get(name) for name in ("ttg.num-warps", "ttg.threads-per-warp"))
    if choice.vendor.emit != AMD.emit or not (isinstance(warps, IntegerAttr) and isinstance(lanes, IntegerAttr)):
        return attributes
    bound = f' "amdgpu-flat-work-group-size"="1,{warps.value * lanes.value}"'
    return re.sub(r"^(?: \w*unnamed_addr)?", lambda first: first[0] + bound, attributes)
