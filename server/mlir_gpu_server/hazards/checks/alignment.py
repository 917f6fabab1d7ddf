"""Addresses with less alignment than their op needs or states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Node, Operation, Value
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import ArrayType, StructType
from mlir_gpu_grammar.ir.types import IntegerType, MemRefType, Type, element_of
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.kernels import is_kernel, number_in
from ..analysis.pointers import ALLOCAS, GLOBALS, Origin, gpu_layout, origin_of_operand, size_of
from ..analysis.spaces import NVIDIA, SHARED, attributes_of, on_device, parameters_of, sound_ops, space_of
from ..program import Member, Module
from ..registry import checks_module, warning

# How the message for a buffer ends. The quick fix reads the number from it.
MEND = re.compile(r"set its alignment to (\d+)$")


class _Need(NamedTuple):
    operand: str
    alignment: int
    user: str  # as in "... needs 16-byte alignment"
    strict: bool = False  # whether it is wrong to leave a buffer's alignment to its type


class _Base(NamedTuple):
    """What is known of the alignment of a root."""

    alignment: int | None
    stated: bool = False
    placed: bool = True  # by the compiler, which gives no more than that; otherwise it is only the least


def _mbarrier(operand: str) -> _Need:
    return _Need(operand, 8, "an mbarrier", strict=True)


_TMA_SOURCE = _Need("srcMem", 128, "a TMA source", strict=True)
_TMA_DESTINATION = _Need("dstMem", 128, "a TMA destination", strict=True)
_BULK_SOURCE = _Need("srcMem", 16, "a bulk copy", strict=True)
_TENSOR_MAP = _Need("tmaDescriptor", 64, "a tensor map", strict=True)
# The first pattern that matches counts, and an op need not have each operand.
_NEEDS = {
    "nvvm.cp.async.bulk.tensor.*": (_TMA_SOURCE, _TMA_DESTINATION, _TENSOR_MAP, _mbarrier("mbar")),
    "nvvm.cp.async.bulk.*": (_BULK_SOURCE, _BULK_SOURCE._replace(operand="dstMem"), _mbarrier("mbar")),
    "nvgpu.tma.async.load": (_TMA_DESTINATION._replace(operand="dst"),),
    "nvgpu.tma.async.store": (_TMA_SOURCE._replace(operand="src"),),
    "nvvm.mbarrier.*": (_mbarrier("addr"),),
    "nvvm.cp.async.mbarrier.arrive": (_mbarrier("addr"),),
    "nvvm.tcgen05.commit": (_mbarrier("addr"),),
    "nvvm.store.async.shared": (_mbarrier("mbarrier"),),
    "nvvm.clusterlaunchcontrol.try.cancel": (_Need("smemAddress", 16, "the response"), _mbarrier("mbarrier")),
    "nvvm.tcgen05.alloc": (_Need("addr", 4, "the slot for the allocated address"),),
    "nvvm.st.bulk": (_Need("addr", 8, "a bulk store"),),
    "nvvm.ldmatrix": (_Need("ptr", 16, "a row of 'ldmatrix'"),),
    "nvgpu.ldmatrix": (_Need("srcMemref", 16, "a row of 'ldmatrix'"),),
    "nvvm.stmatrix": (_Need("ptr", 16, "a row of 'stmatrix'"),),
}
_ASYNC_COPIES = ("nvvm.cp.async.shared.global", "nvgpu.device_async_copy")
_BY_ATTRIBUTE = (*_ASYNC_COPIES, "nvvm.prefetch")
_ATOMICS = ("llvm.atomicrmw", "llvm.cmpxchg")
_ACCESSES = {
    **dict.fromkeys(("llvm.load", "llvm.store"), "addr"),
    **dict.fromkeys(_ATOMICS, "ptr"),
    **dict.fromkeys(("llvm.intr.masked.load", "llvm.intr.masked.store"), "data"),
    **dict.fromkeys(("memref.load", "memref.store"), "memref"),
    **dict.fromkeys(("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore"), "base"),
}
_WIDEST_ACCESS = 16


@checks_module
def _alignment(module: Module) -> Iterator[Finding]:
    """A buffer gets one warning, for the most that any op needs of it."""
    buffers: dict[Node, tuple[int, Finding]] = {}
    for finding in on_device(module, _faults):
        if mend := MEND.search(finding.problem.message):
            if int(mend[1]) > buffers.get(finding.node, (0,))[0]:
                buffers[finding.node] = int(mend[1]), finding
        else:
            yield finding
    yield from (finding for _, finding in buffers.values())


def _faults(member: Member, vendor: str) -> Iterator[Finding]:
    names = [name for name in member.by_name if name in _ACCESSES or name in _BY_ATTRIBUTE or _fixed_needs(name)]
    for op in sound_ops(member, names):
        if (size := _torn_atomic(op.shape)) and not _may_be_on_cpu(op, member):
            message = f"an atomic access of {size} bytes must be aligned to its size; state an alignment of {size}"
            yield warning(op, Code.UNDER_ALIGNED, message, "alignment")
            continue
        for need in _needs(op.shape, vendor):
            if (origin := origin_of_operand(op, need.operand)) and (finding := _fault(op, need, origin)):
                yield finding


def _may_be_on_cpu(op: Operation, member: Member) -> bool:
    """There, a library call serves an atomic of any alignment."""
    return not (member.targets or is_kernel(member.op) or space_of(op.shape.type(_ACCESSES[op.name])))


@cache
def _fixed_needs(name: str) -> tuple[_Need, ...]:
    return next((needs for pattern, needs in _NEEDS.items() if fnmatchcase(name, pattern)), ())


@lru_cache(4096)
def _needs(shape: Shape, vendor: str) -> tuple[_Need, ...]:
    if shape.name in _ASYNC_COPIES:
        size = number_in(shape, "size") or _copied_bytes(shape)
        return tuple(_Need(name, size, f"a {size}-byte 'cp.async'") for name in ("dst", "src") if size in (4, 8, 16))
    if shape.name == "nvvm.prefetch" and shape.value("tensormap"):
        return (_TENSOR_MAP._replace(operand="addr"),)
    if shape.name not in _ACCESSES:
        return _fixed_needs(shape.name)
    alignment = number_in(shape, "alignment")
    if not alignment and (vendor == NVIDIA or shape.name in _ATOMICS):  # AMD's plain accesses may be unaligned
        alignment = _implied_alignment(shape)
    return (_Need(_ACCESSES[shape.name], alignment, "this access"),) if alignment and alignment > 1 else ()


def _copied_bytes(shape: Shape) -> int:
    return (number_in(shape, "dstElements") or 0) * getattr(element_of(shape.type("dst")), "width", 0) // 8


def _accessed(shape: Shape) -> Type | None:
    name = {"llvm.load": "res", "llvm.store": "value", **dict.fromkeys(_ATOMICS, "val")}.get(shape.name)
    return shape.type(name) if name else None


def _implied_alignment(shape: Shape) -> int | None:
    """What LLVM assumes where none is stated, with any data layout."""
    type_ = _accessed(shape)
    if type_ is None or isinstance(type_, ArrayType | StructType) or not (size := size_of(type_)):
        return None
    return min(size, 4 if isinstance(type_, IntegerType) and shape.name not in _ATOMICS else _WIDEST_ACCESS)


@lru_cache(4096)
def _torn_atomic(shape: Shape) -> int | None:
    """The size of an atomic access that states less alignment than that."""
    stated, type_ = number_in(shape, "alignment"), _accessed(shape)
    if not stated or not type_ or (shape.name not in _ATOMICS and shape.value("ordering") in (None, "not_atomic")):
        return None
    return size if (size := size_of(type_)) and stated < size else None


def _fault(op: Operation, need: _Need, origin: Origin) -> Finding | None:
    root, (fixed, step), base = origin.root, origin.offsets, _base_of(origin.root)
    needs = f"{need.user} needs {need.alignment}-byte alignment"
    if origin.offsets.breaks(need.alignment if base.placed else min(need.alignment, base.alignment or 1)):
        distance = f"{fixed % step} bytes past a multiple of {step}" if step else f"{fixed} bytes"
        other = ", or state a smaller alignment" * (op.name in _ACCESSES and op.name not in _ATOMICS)
        message = (
            f"{needs}, but its offset in {_name_of(root)} is {distance}; "
            f"make the offset a multiple of {need.alignment}{other}"
        )
        return warning(op, Code.MISALIGNED_ADDRESS, message, need.operand)
    if not base.placed or not base.alignment or base.alignment >= need.alignment or not (base.stated or need.strict):
        return None
    if op.name in _ACCESSES and not number_in(op.shape, "alignment"):
        return None
    has = f"{_name_of(root)} is only aligned to {base.alignment}"
    if isinstance(root, Value):
        message = f"{needs}, but {has}; give it 'llvm.align = {need.alignment}'"
        return warning(op, Code.UNDER_ALIGNED, message, need.operand)
    needs = needs.replace("this access", f"an '{op.name}' of it")
    return warning(root, Code.UNDER_ALIGNED, f"{needs}, but {has}; set its alignment to {need.alignment}", "alignment")


def _name_of(root: Operation | Value) -> str:
    if isinstance(root, Value):
        return f"'{root.name}'"
    return f"'@{root.shape.symbol}'" if root.name in GLOBALS else f"'{root.results[0].name}'"


def _base_of(root: Operation | Value) -> _Base:
    if isinstance(root, Value):
        return _base_of_argument(root)
    shape, stated = root.shape, number_in(root.shape, "alignment")
    if root.name not in (*GLOBALS, *ALLOCAS):
        return _Base(None) if root.name != "memref.alloc" else _Base(stated, placed=False)
    held = shape.value("global_type") or shape.value("elem_type") or shape.value("type") or shape.result_types[0]
    if (held.static and held.element_count if isinstance(held, MemRefType) else size_of(held)) == 0:
        return _Base(None)  # dynamic shared memory, whose start compilers rely on without declaring it
    return _Base(stated or _natural_alignment(held), bool(stated))


def _base_of_argument(argument: Value) -> _Base:
    attributes, function, type_ = attributes_of(argument), argument.owner.region.owner, argument.types[0]
    stated = held.value if isinstance(held := attributes.get("llvm.align"), IntegerAttr) else None
    assert function
    if function.name == "gpu.launch":  # its attributions have no way to state an alignment
        return _Base(None)
    if argument.binding.first >= len(parameters_of(function)) and space_of(type_) == SHARED:
        return _Base(stated or _natural_alignment(type_), bool(stated))
    return _Base(stated, bool(stated), placed=bool(stated) and "llvm.byval" in attributes)


def _natural_alignment(type_: Type) -> int | None:
    type_ = type_.element if isinstance(type_, MemRefType) else type_
    return gpu_layout().alignment(type_, preferred=True) if size_of(type_) else None
