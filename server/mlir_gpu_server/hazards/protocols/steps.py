"""The steps of each protocol, however they are spelt: as an op, as an intrinsic or in inline assembly."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.syntax.shape import Shape


class Kind(StrEnum):
    """Each value matches all its spellings, with `_` read as `.`. The first that matches counts."""

    WGMMA_FENCE = r"wgmma\.fence"
    WGMMA = r"wgmma\.mma\.async"
    WGMMA_COMMIT = r"wgmma\.commit"
    WGMMA_WAIT = r"wgmma\.wait"
    BARRIER_INIT = r"mbarrier\.init"
    BARRIER_INVAL = r"mbarrier\.inval"
    COPY_COMMIT = r"cp\.async\.(commit|wait\.all)|device\.async\.create\.group"
    COPY_WAIT = r"cp\.async\.wait|device\.async\.wait"
    COPY_ARRIVE = r"cp\.async\.mbarrier"
    COPY = r"cp\.async\.(ca|cg|shared)\b|device\.async\.copy"
    BULK_COMMIT = r"cp\.async\.bulk\.commit"
    BULK_WAIT = r"cp\.async\.bulk\.wait"
    BULK_STORE = r"cp\.\S*\.(bulk\.group|s2g|to\.global|tensor\.reduce|global\.shared\.cta)|tma\.async\.store"
    BARRIER_USE = (
        r"mbarrier\.(arrive|expect|complete|test|try)|cp\.async\.bulk(\.tensor)?\.shared\.cluster|tma\.async\.load"
        r"|store\.async\.shared|clusterlaunchcontrol\.try"
    )
    TENSOR_COMMIT = r"tcgen05\.commit"
    TENSOR_ALLOC = r"tcgen05\.alloc"
    TENSOR_FREE = r"tcgen05\.dealloc"
    TENSOR_RELINQUISH = r"tcgen05\.relinq"
    TENSOR_USE = r"tcgen05\.(ld|st|cp|shift|mma(?!\.smem))\b"
    CLUSTER_ARRIVE = r"(barrier\.)?cluster\.arrive"
    CLUSTER_WAIT = r"(barrier\.)?cluster\.wait"
    WAVE_SIGNAL = r"s\.barrier\.signal"
    WAVE_WAIT = r"s\.barrier\.wait"
    EXIT = r"exit$|s\.endpgm"
    ANYTHING = r"call\b|s\.(swappc|swap\.pc|call)"  # also a foreign or broken op, or a function with no body


class Step(NamedTuple):
    kind: Kind
    number: int | None = None  # how many groups a wait leaves pending, a barrier's id, or the CTAs in a group


ANYTHING = Step(Kind.ANYTHING)
_ASSEMBLY = {"llvm.inline_asm": "asm_string", "nvvm.inline_ptx": "ptxCode"}
CALLS = ("llvm.call", "llvm.invoke", "func.call", "func.call_indirect")
_NUMBERS = ("group", "ctaGroup", "n", "numGroups", "id")
_WHOLE_WGMMA = "nvgpu.warpgroup.mma"
_KNOWN_LIBRARIES = ("llvm.", "__nv_", "__ocml_", "vprintf", "malloc", "free", "__assertfail")


def is_assembly(shape: Shape) -> bool:
    return shape.name in _ASSEMBLY


@cache
def may_take_steps(name: str) -> bool:
    return name in (*_ASSEMBLY, *CALLS, "llvm.call_intrinsic", _WHOLE_WGMMA) or _kind_of_op(name) is not None


@lru_cache(4096)
def steps_of(shape: Shape) -> tuple[Step, ...]:
    """A call counts as if its callee had no body."""
    if shape.opaque or (may_take_steps(shape.name) and not shape.sound):
        return (ANYTHING,)
    if is_assembly(shape):
        return _steps_in(str(shape.value(_ASSEMBLY[shape.name])))
    if shape.name == "llvm.call_intrinsic" or shape.name in CALLS:
        name = str(shape.value("intrin") or next(iter(shape.symbols_used), ""))
        if not name.startswith(_KNOWN_LIBRARIES):
            return (ANYTHING,)
        return _steps_in(name.split(".", 2)[-1]) if name.startswith(("llvm.nvvm.", "llvm.amdgcn.")) else ()
    if shape.name == _WHOLE_WGMMA:
        wait = Step(Kind.WGMMA_WAIT, shape.value("waitGroup"))
        return Step(Kind.WGMMA_FENCE), Step(Kind.WGMMA), Step(Kind.WGMMA_COMMIT), wait
    kind = _kind_of_op(shape.name)
    return (Step(kind, _number_of(shape)),) if kind else ()


def _number_of(shape: Shape) -> int | None:
    if shape.name.startswith("nvvm.tcgen05.mma.ws"):  # it has no form for a pair
        return 1
    value = next((each for each in map(shape.value, _NUMBERS) if each is not None), None)
    return value if isinstance(value, int) else {"cta_1": 1, "cta_2": 2}.get(str(value))


def _kind_of_op(name: str) -> Kind | None:
    dialect, _, rest = name.partition(".")
    return _kind_of(rest) if dialect in ("nvvm", "nvgpu", "rocdl") else None


@lru_cache(1024)
def _kind_of(mnemonic: str) -> Kind | None:
    found = re.match("|".join(f"(?P<{kind.name}>{kind})" for kind in Kind), mnemonic.replace("_", "."))
    return Kind[found.lastgroup] if found and found.lastgroup else None


def _steps_in(assembly: str) -> tuple[Step, ...]:
    """An instruction counts even where it has a guard, or a branch may skip it."""
    code, steps = re.sub(r"//.*|/\*(?s:.*?)\*/", "", assembly), []
    for mnemonic, first in re.findall(r"(?<![\w.%$@!])([a-z](?>[\w.]|::)*+)(?!:)[ \t]*(-?\d{1,9}\b)?", code):
        if kind := _kind_of(mnemonic.replace("::", ".")):
            group = re.search(r"(?:cta_group::|\.cg)([12])", mnemonic)
            steps.append(Step(kind, int(group[1]) if group else int(first) if first else None))
    return tuple(steps)
