"""Barriers across a subgroup, a block or a cluster, and the named ones that some of a block's subgroups share."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import PointerType, StructType, TargetType
from mlir_gpu_grammar.ir.types import I16, I32

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...types import DIALECT_TYPES
from ..amdgpu.chips import require
from .memory import SHARED, global_address
from .targets import WARP_SIZE, is_known_to_be, on_amd

# Which barrier it is (its number on NVIDIA, its address on AMD), and how many threads wait at it on NVIDIA.
_NAMED_BARRIER = StructType((I32, I32))
DIALECT_TYPES["gpu.named_barrier"] = lambda _type: _NAMED_BARRIER
_LAST_NVIDIA_BARRIER = 15  # number 0 is the whole block's
_AMD_SCOPES = {"subgroup": "wavefront", "workgroup": "workgroup", "cluster": "cluster"}
_AMD_BARRIER_IDS = {"workgroup": -1, "cluster": -3}
_AMD_JOINED_BARRIER = 1
_AMD_FENCED_SPACES = {"global": "global", "workgroup": "local"}


@converts("gpu.barrier")
def _barrier(converter: Converter, op: Op) -> None:
    scope, named = op.form.value("scope") or "workgroup", op.named("named_barrier")
    if not on_amd(converter):
        _nvidia_barrier(converter, scope, *named)  # which orders all memory, whatever is asked
        return
    listed = op.form.value("address_spaces")
    spaces = _AMD_FENCED_SPACES.keys() if listed is None else {space.value for space in listed}
    fenced = [name for space, name in _AMD_FENCED_SPACES.items() if space in spaces]
    _fence(converter, "release", scope, fenced)
    if named:
        _amd_named_barrier(converter, *named)
    else:
        _amd_barrier(converter, scope)
    _fence(converter, "acquire", scope, fenced)


def _nvidia_barrier(converter: Converter, scope: str, named: Value | None = None) -> None:
    if named:
        number, threads = converter.extract(named, 0), converter.extract(named, 1)
        converter.create("nvvm.barrier", {"barrierId": [number], "numberOfThreads": [threads]})
    elif scope == "subgroup":
        converter.create("nvvm.bar.warp.sync", {"mask": [converter.constant(I32, -1)]})
    elif scope == "cluster":
        converter.create("nvvm.cluster.arrive", {})
        converter.create("nvvm.cluster.wait", {})
    else:
        converter.create("nvvm.barrier", {})


def _fence(converter: Converter, ordering: str, scope: str, spaces: list[str]) -> None:
    if not spaces:
        return
    attributes: dict[str, a.Attribute] = {
        "ordering": converter.enum("llvm.AtomicOrdering", ordering),
        "syncscope": a.string_attr(_AMD_SCOPES[scope]),
    }
    if len(spaces) == 1:
        attributes["llvm.mmra"] = converter.attribute(f'#llvm.mmra_tag<"amdgpu-synchronize-as":"{spaces[0]}">')
    converter.create("llvm.fence", {}, (), (), **attributes)


def _amd_barrier(converter: Converter, scope: str) -> None:
    if scope == "cluster":
        require(converter, "1250-", "a cluster barrier")
    if scope == "subgroup":
        converter.create("rocdl.wave.barrier", {})
    elif scope == "cluster" or (converter.catalog.since("2026-08") and is_known_to_be(converter, "1200-")):
        converter.create("rocdl.s.barrier.signal", {}, id=a.IntegerAttr(I32, _AMD_BARRIER_IDS[scope]))
        converter.create("rocdl.s.barrier.wait", {}, id=a.IntegerAttr(I16, _AMD_BARRIER_IDS[scope]))
    else:
        converter.create("rocdl.s.barrier", {})


def _amd_pointer(converter: Converter) -> PointerType:
    """Named barriers moved from shared memory to an address space of their own."""
    return PointerType(15) if converter.catalog.since("2026-11") else SHARED


def _amd_named_barrier(converter: Converter, named: Value) -> None:
    require(converter, "1200-", "a named barrier")
    place = {"ptr": [converter.op("llvm.inttoptr", converter.extract(named, 0), type=_amd_pointer(converter))]}
    converter.create("rocdl.s.barrier.join", place)
    converter.create("rocdl.s.barrier.signal.var", place, memberCnt=a.IntegerAttr(I32, 0))  # 0 keeps the count
    converter.create("rocdl.s.barrier.wait", {}, id=a.IntegerAttr(I16, _AMD_JOINED_BARRIER))


@converts("gpu.initialize_named_barrier")
def _new_named_barrier(converter: Converter, op: Op) -> Value:
    (subgroups,) = op.operands
    number = _new_amd_barrier(converter, subgroups) if on_amd(converter) else _new_nvidia_barrier(converter)
    threads = converter.op("llvm.mul", subgroups, converter.constant(I32, WARP_SIZE))
    return converter.insert(converter.insert(converter.poison(_NAMED_BARRIER), number, 0), threads, 1)


def _new_nvidia_barrier(converter: Converter) -> Value:
    """They are numbered across the module, since one function may call another. A constant records each."""
    prefix = "__named_barrier_id"
    name = converter.unused_name(prefix)
    number = int(name.removeprefix(prefix)) + 1
    if number > _LAST_NVIDIA_BARRIER:
        raise LoweringError(f"NVIDIA chips have only {_LAST_NVIDIA_BARRIER} named barriers")
    linkage, value = converter.attribute("#llvm.linkage<internal>"), a.IntegerAttr(I32, number)
    converter.add_symbol(
        name, "llvm.mlir.global", global_type=a.TypeAttr(I32), constant=a.UNIT, linkage=linkage, value=value
    )
    return converter.constant(I32, number)


def _new_amd_barrier(converter: Converter, subgroups: Value) -> Value:
    require(converter, "1200-", "a named barrier")
    if not isinstance(count := converter.constant_of(subgroups), a.IntegerAttr):
        raise LoweringError("on AMD chips, a named barrier's member count must be a constant")
    name, type_ = converter.unused_name("__named_barrier"), TargetType("amdgcn.named.barrier", (0,))
    place = global_address(converter, name, type_, _amd_pointer(converter))
    converter.create("rocdl.s.barrier.init", {"ptr": [place]}, memberCnt=a.IntegerAttr(I32, count.value))
    return converter.op("llvm.ptrtoint", place, type=I32)
