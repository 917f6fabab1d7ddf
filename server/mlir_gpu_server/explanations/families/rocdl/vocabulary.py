"""The pages that the families link to, and the words for AMD's element types."""

from __future__ import annotations

_DOCS = "https://llvm.org/docs"
INTRINSICS = f"{_DOCS}/AMDGPUUsage.html#llvm-ir-intrinsics"
LAUNCH_STATE = f"{_DOCS}/AMDGPUUsage.html#initial-kernel-execution-state"
MEMORY_MODEL = f"{_DOCS}/AMDGPUUsage.html#memory-model"
BUFFERS = f"{_DOCS}/AMDGPUUsage.html#address-spaces"
GFX9_DMA = f"{_DOCS}/AMDGPUDMAOperations.html#gfx9-dma"
GFX1250_DMA = f"{_DOCS}/AMDGPUDMAOperations.html#gfx1250"

_FORMATS = {
    "fp8": "fp8 is E4M3",
    "bf8": "bf8 is E5M2",
    "fp6": "fp6 is E2M3",
    "bf6": "bf6 is E3M2",
    "fp4": "fp4 is E2M1",
    "xf32": "xf32 is an f32 of which only 10 mantissa bits are multiplied",
    "iu8": "iu8 is a byte that `signA` or `signB` makes signed or unsigned",
    "iu4": "iu4 is a 4-bit integer that `signA` or `signB` makes signed or unsigned",
    "f8f6f4": "f8f6f4 is an 8-, 6- or 4-bit float format, chosen separately for A and B",
}


def instructions(chip: str, section: str = "instructions") -> str:
    """The list of a chip's instructions, or its section for one encoding."""
    return f"{_DOCS}/AMDGPU/AMDGPUAsmGFX{chip}.html#{section}"


def formats(*elements: str, on_gfx942: bool = False) -> str:
    """A sentence on those element types that MLIR calls otherwise, or nothing."""
    meanings = " and ".join(_FORMATS[each] for each in dict.fromkeys(elements) if each in _FORMATS)
    two_encodings = on_gfx942 and {"fp8", "bf8"} & {*elements}
    return meanings and f"Here {meanings}{': FNUZ on gfx942, and OCP on later chips' if two_encodings else ''}."


def sentences(*each: str) -> str:
    return " ".join(filter(None, each))
