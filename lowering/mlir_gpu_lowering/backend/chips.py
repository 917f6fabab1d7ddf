"""The chips that the back end's LLVM knows."""

from __future__ import annotations

from typing import NamedTuple

# The PTX ISA versions, times ten, and the first of them that has each chip.
PTX_VERSIONS = (60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90)
_CHIPS_BY_PTX = {
    60: "20 21 30 32 35 37 50 52 53 60 61 62 70",
    61: "72",
    63: "75",
    70: "80",
    71: "86",
    74: "87",
    78: "89 90",
    80: "90a",
    86: "100 100a 101 101a",
    87: "120 120a",
    88: "100f 101f 103 103a 103f 120f 121 121a 121f",
    90: "88 110 110a 110f",
}
FIRST_PTX = {f"sm_{chip}": version for version, chips in _CHIPS_BY_PTX.items() for chip in chips.split()}
_AMD_CHIPS = (
    "600 601 602 700 701 702 703 704 705 801 802 803 805 810 900 902 904 906 908 909 90a 90c 942 950 "
    "1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 1100 1101 1102 1103 1150 1151 1152 1153 "
    "1200 1201 1250 1251 9-generic 9-4-generic 10-1-generic 10-3-generic 11-generic 12-generic"
)
_AFTER_LLVM_22 = (
    "sm_107 sm_107a sm_107f gfx1154 gfx1170 gfx1171 gfx1172 gfx1250-strict gfx1310 "
    "gfx11-7-generic gfx12-5-generic gfx13-generic"
)


class Vendor(NamedTuple):
    name: str
    emit: str
    triple: str
    comment: str  # what starts one in its assembly
    chip_prefix: str
    intrinsic_prefix: str
    kernel_convention: str
    chips: frozenset[str]
    ladder: tuple[str, ...]  # the chips that bring new instructions, oldest first


def _named(prefix: str, chips: str) -> tuple[str, ...]:
    return tuple(prefix + chip for chip in chips.split())


NVIDIA = Vendor(
    name="NVIDIA",
    emit="ptx",
    triple="nvptx64-nvidia-cuda",
    comment="//",
    chip_prefix="sm_",
    intrinsic_prefix="@llvm.nvvm.",
    kernel_convention="ptx_kernel",
    chips=frozenset(FIRST_PTX),
    ladder=_named("sm_", "50 53 60 61 70 72 75 80 89 90 90a 100 100a 103a 110a 120a"),
)
AMD = Vendor(
    name="AMD",
    emit="amdgcn",
    triple="amdgcn-amd-amdhsa",
    comment=";",
    chip_prefix="gfx",
    intrinsic_prefix="@llvm.amdgcn.",
    kernel_convention="amdgpu_kernel",
    chips=frozenset(_named("gfx", _AMD_CHIPS)),
    ladder=_named("gfx", "900 906 908 90a 942 950 1010 1030 1100 1200 1250 1251"),
)
VENDORS = (NVIDIA, AMD)
DIALECT_VENDORS = {"nvvm": NVIDIA, "nvgpu": NVIDIA, "rocdl": AMD, "amdgpu": AMD}


def vendor_of(chip: str) -> Vendor | None:
    return next((vendor for vendor in VENDORS if chip.startswith(vendor.chip_prefix)), None)


def chip_exists(chip: str) -> bool:
    """In the LLVM of any MLIR version."""
    return chip in NVIDIA.chips or chip in AMD.chips or chip in _AFTER_LLVM_22.split()


class Target(NamedTuple):
    chip: str  # empty for no particular one
    ptx: int = 0

    def versions(self) -> list[Target]:
        """The same chip with each PTX version that has it, from this one's on."""
        if self.chip not in FIRST_PTX:
            return [self]
        return [Target(self.chip, each) for each in PTX_VERSIONS if each >= max(self.ptx, FIRST_PTX[self.chip])]
