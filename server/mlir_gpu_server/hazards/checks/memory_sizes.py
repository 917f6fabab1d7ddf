"""Shared memory, constant memory and kernel parameters that are larger than the chip allows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.dialects.gpu.attributions import address_space, workgroup_count
from mlir_gpu_grammar.dialects.gpu.launch_syntax import index_count
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import IntegerAttr, TypeAttr
from mlir_gpu_grammar.ir.types import DialectType, FloatType, IntegerType, MemRefType, Type
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.capacities import KIB, Capacity, capacities, launch_capacities
from ..analysis.constants import constant_named
from ..analysis.kernels import is_kernel, kernel_of, reached, reached_from
from ..program import Member, Module, Target
from ..registry import checks_module, checks_op, warning

_SHARED, _CONSTANT = 3, 4
_SPACES = {"workgroup": _SHARED, "constant": _CONSTANT}
_CONSTANT_BYTES = 64 * KIB
_PARAMETER_BYTES, _OLD_PARAMETER_BYTES = 32764, 4352
_DYNAMIC_SIZE = "dynamicSharedMemorySize"


class _Buffer(NamedTuple):
    op: Operation
    space: int
    size: int
    dynamic: bool = False  # all of these start at one address, after the static ones


@lru_cache(maxsize=1024)
def _size_of(type_: Type) -> int:
    """A lower bound in bytes, so 0 where it is not known."""
    from mlir_gpu_lowering.conversions.types import llvm_type
    from mlir_gpu_lowering.ir import LoweringError
    from mlir_gpu_lowering.llvmir.layout import DataLayout

    if isinstance(type_, MemRefType):
        element, count = type_.element, type_.element_count if type_.static else 0
        packed = isinstance(element, IntegerType | FloatType) and element.width < 8
        return count * element.width // 8 if packed else count * _size_of(element)  # type: ignore[attr-defined]
    try:
        return 0 if type_.foreign else DataLayout("p3:32:32-p5:32:32-i64:64").size(llvm_type(type_))
    except LoweringError:
        return 0


def _space_of(memref: MemRefType) -> int:
    space = memref.memory_space
    return space.value if isinstance(space, IntegerAttr) else _SPACES.get(address_space(memref) or "", 0)


def _global(member: Member) -> list[_Buffer]:
    op, shape = member.op, member.op.shape
    if shape.sound and op.name == "memref.global":
        memref = shape.value("type")
        declared = not shape.has("initial_value") and shape.value("sym_visibility") in (None, "public")
        return [_Buffer(op, _space_of(memref), _size_of(memref), declared)] if _space_of(memref) else []
    if shape.sound and op.name == "llvm.mlir.global" and shape.value("addr_space") in (_SHARED, _CONSTANT):
        declared = shape.value("linkage") == "external" and not shape.has("value") and not op.written_regions
        return [_Buffer(op, shape.value("addr_space"), _size_of(shape.value("global_type")), declared)]
    return []


def _attributions(op: Operation) -> list[_Buffer]:
    """Of a `gpu.func` or a `gpu.launch`."""
    shape = op.shape
    entry = op.regions[0].first_block if shape.sound and op.name in ("gpu.func", "gpu.launch") else None
    if entry is None:
        return []
    own = len(shape.value("function_type").inputs) if op.name == "gpu.func" else index_count(shape.has("clusterSizeX"))
    return [_Buffer(op, _SHARED, _size_of(each)) for each in entry.argument_types[own:][: workgroup_count(shape)]]


def _own_buffers(member: Member) -> list[_Buffer]:
    groups = ((op, op.shape.result_types[0]) for op in member.ops("nvgpu.mbarrier.create") if op.shape.sound)
    barriers = [_Buffer(op, _SHARED, 8 * each["num_barriers"]) for op, each in groups if isinstance(each, DialectType)]
    return [each for each in (*_global(member), *_attributions(member.op), *barriers) if each.space == _SHARED]


def _excess(buffers: Sequence[_Buffer], chips: Sequence[Capacity]) -> str:
    """Fits after "needs", and is empty if there is none."""
    static = sum(each.size for each in buffers if not each.dynamic)
    total = static + max((each.size for each in buffers if each.dynamic), default=0)
    for chip in chips:
        if total > chip.shared:
            return f"{total} bytes of shared memory, but {chip.name} gives a block at most {chip.shared}; use less"
        if static > chip.static_shared:
            allows = f"{chip.name} allows {chip.static_shared}"
            return f"{static} bytes of static shared memory, but {allows}; make the larger buffers dynamic"
    return ""


def _over_limit(user: Operation, buffers: Sequence[_Buffer], chips: Sequence[Capacity]) -> Iterator[Finding]:
    """Blames a buffer that is too large by itself, or else the kernel that adds them up."""
    if excess := _excess(buffers, chips):
        largest = max(buffers, key=lambda each: each.size)
        if largest.op is not user and (alone := _excess([largest], chips)):
            yield warning(largest.op, Code.SHARED_MEMORY_SIZE, f"this buffer needs {alone}")
        else:
            at = _DYNAMIC_SIZE if largest.dynamic and largest.op is user else ""
            yield warning(user, Code.SHARED_MEMORY_SIZE, f"this kernel needs {excess}", at)


def _dynamic(launch: Operation) -> _Buffer:
    return _Buffer(launch, _SHARED, (constant_named(launch, _DYNAMIC_SIZE) or 0) % 2**32, dynamic=True)


@checks_module
def _shared_memory(module: Module) -> Iterator[Finding]:
    found: dict[object, Finding] = {}
    has_buffers = any(member.fact(_own_buffers) for member in module.members)
    for member in module.members:
        checkpoint()
        users = []
        for launch in member.by_name.get("gpu.launch", ()):
            if launch.shape.sound:
                others = reached_from(module, _symbols_in(launch)) if has_buffers else []
                users.append((launch, [*_attributions(launch), _dynamic(launch)], others))
        if has_buffers and not users and member.op.has_trait("Function"):
            users.append((member.op, [], [member, *reached(module, member)]))
        for user, own, members in users:
            buffers = [*own, *(buffer for each in members for buffer in each.fact(_own_buffers))]
            for finding in _over_limit(user, buffers, capacities(member)):
                if finding.node is not user or user.name == "gpu.launch" or is_kernel(user):
                    found.setdefault(finding.node, finding)
    yield from found.values()


def _symbols_in(launch: Operation) -> list[str]:
    shapes = {item.shape for item in launch.regions[0].walk() if isinstance(item, Operation)}
    return sorted({name for shape in shapes for name in shape.symbols_used})


@checks_op("gpu.launch_func")
def _dynamic_shared_memory(op: Operation, member: Member) -> Iterator[Finding]:
    kernel, chips = kernel_of(op), launch_capacities(op, member)
    static = _attributions(kernel) if kernel else []
    if not _excess(static, chips) and (excess := _excess([*static, _dynamic(op)], chips)):
        yield warning(op, Code.SHARED_MEMORY_SIZE, f"this launch needs {excess}", _DYNAMIC_SIZE)


@checks_op("memref.alloc", "memref.alloca")
def _allocation(op: Operation, member: Member) -> Iterator[Finding]:
    """Compilers make these share memory with each other, so they are not added up."""
    memref = op.shape.result_types[0]
    if not isinstance(memref, MemRefType) or _space_of(memref) != _SHARED:
        return
    chips = capacities(member)
    may_be_another_device = isinstance(memref.memory_space, IntegerAttr) and not chips[0].vendor
    if not may_be_another_device and (excess := _excess([_Buffer(op, _SHARED, _size_of(memref), True)], chips)):
        yield warning(op, Code.SHARED_MEMORY_SIZE, f"this buffer needs {excess}")


@checks_module
def _constant_memory(module: Module) -> Iterator[Finding]:
    held = {member: each for member in module.members for each in member.fact(_global) if each.space == _CONSTANT}
    if sum(each.size for each in held.values()) <= _CONSTANT_BYTES:
        return
    functions = [member for member in module.members if member.op.has_trait("Function")]
    if not any(chip.vendor == "nvidia" for member in functions or held for chip in capacities(member)):
        return
    used = {other for member in functions for other in reached(module, member)}
    visible = {member for member in held if member.op.shape.value("linkage") == "external"}
    kept = [each for member, each in held.items() if not each.dynamic and (member in used or member in visible)]
    if (total := sum(each.size for each in kept)) > _CONSTANT_BYTES:
        message = (
            f"the module's constant memory takes {total} bytes, but NVIDIA chips have {_CONSTANT_BYTES}; move this "
            "global to address space 1"
        )
        yield warning(max(reversed(kept), key=lambda each: each.size).op, Code.CONSTANT_MEMORY_SIZE, message)


@checks_op("llvm.func", "gpu.func")
def _parameters(op: Operation, member: Member) -> Iterator[Finding]:
    if not is_kernel(op) or not any(chip.vendor == "nvidia" for chip in capacities(member)):
        return
    types = list(op.shape.value("function_type").inputs)
    for at, attributes in enumerate((op.shape.value("arg_attrs") or ())[: len(types)]):
        if isinstance(copied := attributes.value.get("llvm.byval"), TypeAttr):
            types[at] = copied.value
    total = sum(8 if isinstance(each, MemRefType) else _size_of(each) for each in types)
    most = min(map(_parameter_bytes, member.targets), default=_PARAMETER_BYTES)
    if total > most:
        message = f"the parameters take {total} bytes, but ptxas allows {most}; pass the large ones by pointer"
        yield warning(op, Code.PARAMETER_SIZE, message)


def _parameter_bytes(target: Target) -> int:
    old = re.fullmatch(r"sm_[2-6]\d", target.chip) or re.search(r"\+ptx(7\d|80)\b", target.features)
    return _OLD_PARAMETER_BYTES if old else _PARAMETER_BYTES
