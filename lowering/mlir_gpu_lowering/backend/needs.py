"""The chips and PTX version that instructions need. LLVM does not check inline assembly, nor every intrinsic."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from mlir_gpu_grammar.dialects.nvvm.targets import Chip

from .chips import Target
from .complaints import Complaint
from .line_map import Mapped

_BLACKWELL = "SMf<100,101,110,120>"
_TENSOR_MEMORY = "SMf<100,101,110>"
# Patterns for the start of an instruction's name, or for a special register; the chips, in the catalog's notation;
# and the PTX version, times ten. All the rows that match apply.
_NEEDS = (
    (r"(?:add|sub|mul|fma|neg|set|setp)\..*\bf16(?:x2)?$", "SM<53>", 60),
    (r"dp[24]a\.", "SM<61>", 60),
    (r"(?:mma|wmma|match|fence)\.|(?:ld|st|atom|red)\..*\b(?:relaxed|acquire|release|acq_rel)\b", "SM<70>", 60),
    (r"activemask\.", "SM<30>", 62),
    (r"nanosleep\.", "SM<70>", 63),
    (r"ldmatrix\.", "SM<75>", 65),
    (r"movmatrix\.", "SM<75>", 78),
    (r"tanh\.|ex2\..*\bf16", "SM<75>", 70),
    (r"(?:ld|st)\..*\bL1::|ld\..*\bL2::\d", "SM<70>", 74),
    (r"(?:ld|st)\..*\bmmio\b", "SM<70>", 82),
    (r"(?:ld|st|mov)\..*\bb128\b", "SM<70>", 83),
    (r"cp\.async\.|mbarrier\.|redux\.|mma\.sp|.*\.(?:bf16|bf16x2|tf32)\b", "SM<80>", 70),
    (r"mma\.sp|mbarrier\.test_wait\.parity", "SM<80>", 71),
    (r"mma\.sp::", "SM<80>", 85),
    (r"createpolicy\.|applypriority\.|discard\.|.*\.L2::cache_hint|cp\.async\..*\bL2::", "SM<80>", 74),
    (r"prefetch\..*\bL2::", "SM<80>", 74),
    (r".*\.shared::cta\b", "SM<30>", 78),
    (r"mbarrier\..*\b(?:release|acquire|cta)\b(?<!::cta)", "SM<80>", 80),
    (r"cvt\..*\bf16x2\.f32|cvt\..*\brelu\b", "SM<80>", 70),
    (r"cvt\..*\be[45]m[23]x2\b", "SM<89>", 81),
    (r"cvt\..*\.satfinite\..*\b(?:b?f16|tf32)", "SM<80>", 81),
    (r"mma\..*\be[45]m[23]\b", "SM<89>", 84),
    (r"stmatrix\.|mapa\.|getctarank\.|griddepcontrol\.|mbarrier\.try_wait|.*(?:\.|::)cluster\b", "SM<90>", 78),
    (r"%(?:n?clusterid|cluster_\w+|is_explicit_cluster)\b", "SM<90>", 78),
    (r"(?:add|sub|mul|ex2|tanh|atom|red)\..*\bbf16", "SM<90>", 78),
    (r"fma\..*\boob\b", "SM<90>", 81),
    (r"elect\.|cp\.(?:reduce\.)?async\.bulk|prefetch\..*tensormap|.*[._](?:expect|complete)_tx\b", "SM<90>", 80),
    (r"fence\.(?:proxy\.async|mbarrier_init)|barrier\.cluster\.\w+\.(?:relaxed|release|acquire)", "SM<90>", 80),
    (r"fence\.proxy\.alias", "SM<70>", 75),
    (r"(?:st|red)\.async\.|multimem\.|(?:atom|red)\..*\.v[248]\.|%aggr_smem_size", "SM<90>", 81),
    (r"fence\.proxy\.tensormap|tensormap\.cp_fenceproxy|atom\..*\bb128", "SM<90>", 83),
    (r"fence\.(?:acquire|release)\b|fence\..*sync_restrict|mbarrier\..*\.relaxed\b", "SM<90>", 86),
    (r"cp\.async\.bulk\.(?:tensor\.\dd\.)?shared::cta\.global", "SM<90>", 86),
    (r"wgmma\.", "SMa<90>", 80),
    (r"wgmma\.mma_async\.sp\.", "SMa<90>", 82),
    (r"wgmma\..*\.(?:s8\.u8|u8\.s8)", "SMa<90>", 84),
    (r"setmaxnreg\.", f"SMa<90> {_BLACKWELL}", 80),
    (r"tensormap\.replace", f"SMa<90> {_BLACKWELL}", 83),
    (r"st\.bulk\.|clusterlaunchcontrol\.|(?:add|sub|mul|fma)\..*\bf32x2\b", "SM<100>", 86),
    (r"(?:st|red)\.async\..*\brelease\b", "SM<100>", 87),
    (r"tcgen05\.", _TENSOR_MEMORY, 86),
    (r"tcgen05\.mma\..*\bblock(?:16|32)\b", _TENSOR_MEMORY, 88),
    (r"tcgen05\.ld\.red\.", "SMf<101,103,110>", 88),
    (r"cp\.async\.bulk\..*\bcta_group::", _TENSOR_MEMORY, 86),
    (r"cvt\..*\b(?:e2m1|e2m3|e3m2|ue8m0)x2\b", _BLACKWELL, 86),
    (r"cvt\.rs\.", "SMa<100,103>", 87),
    (r"mma\..*\bkind::", "SMf<120>", 87),
    # Newer than LLVM 22, which only passes these on as inline PTX.
    (r"cvt\.rn\..*\.(?:(?:e2m1|e2m3|e3m2)x2\.b?f16x2|e[45]m[23]x2\.bf16x2)$", _BLACKWELL, 91),
    (r"cvt\.rn\..*\bbf16x2\.e\dm\dx2$", _BLACKWELL, 92),
    (r"cvt\..*\bs2f6x2\b", "SMa<100,103,110,120,121>", 91),
    (r"mbarrier\..*\blayout::", "SM<90>", 93),
    (r"multimem\.(?:st|red)\.async\.", "SM<100>", 93),
)
_PATTERNS = [(re.compile(pattern), chips, version) for pattern, chips, version in _NEEDS]
_AMD_NEEDS = ((re.compile(r"\s*(v_cvt_scalef32_(?!(?:sr_)?pk(?:8|16)_)\w+)"), ("gfx950",)),)
_NAMES = re.compile(r"(?:^|[;{}]|:\s)\s*(?:@!?[%$\w]+\s+)?([a-z]\w*\.[\w.]+(?:::[\w.]+)*)|(%[a-z_]{8,})")


def checked_ptx(lines: Mapped, target: Target) -> Mapped | Complaint:
    """With a `.version` that has all the instructions."""
    chip, version = Chip.named(target.chip), target.ptx
    for line, origin in lines:
        for name, chips, needed in _needs_of(line):
            if chip and not chip.meets(chips):
                return Complaint(f"{name} needs {_in_words(chips)}", origin)
            version = max(version, needed)
    directive = f".version {version // 10}.{version % 10}"
    return [(directive if line.startswith(".version ") else line, origin) for line, origin in lines]


def checked_amdgcn(lines: Mapped, target: Target) -> Mapped | Complaint:
    for line, origin in lines:
        for pattern, chips in _AMD_NEEDS:
            if (found := pattern.match(line)) and target.chip not in chips:
                return Complaint(f"{found[1]} needs {' or '.join(chips)}", origin)
    return lines


def ptx_names(ptx: str) -> Iterator[str]:
    """Of its instructions and special registers."""
    for line in ptx.split("\n"):
        yield from (instruction or register for instruction, register in _NAMES.findall(line.partition("//")[0]))


def chips_needed(ptx: str) -> set[str]:
    """In the catalog's notation. A chip must meet all of them."""
    return {chips for _, chips, _ in _needs_of(ptx)}


def version_needed(ptx: str) -> int:
    """The PTX version, times ten, or 0 where nothing is known."""
    return max((version for _, _, version in _needs_of(ptx)), default=0)


def _needs_of(ptx: str) -> Iterator[tuple[str, str, int]]:
    """An instruction's name, chips and a version."""
    for name in ptx_names(ptx):
        yield from _needs(name)


@lru_cache(4096)
def _needs(name: str) -> list[tuple[str, str, int]]:
    return [(name, chips, version) for pattern, chips, version in _PATTERNS if pattern.match(name)]


def _in_words(chips: str) -> str:
    phrases = {"": "sm_{} or later", "a": "sm_{}a", "f": "sm_{}f"}
    found = re.findall(r"SM(\w?)<(.*?)>", chips)
    return " or ".join(phrases[suffix].format(number) for suffix, numbers in found for number in numbers.split(","))
