"""What the ops and attributes of a function need of the chip."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from math import prod
from typing import NamedTuple

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_lowering.availability import chips_with, chips_with_intrinsic, chips_with_op, instance_of
from mlir_gpu_lowering.backend.chips import AMD, DIALECT_VENDORS, NVIDIA, VENDORS, Vendor
from mlir_gpu_lowering.chip_sets import Chips, Mode

from ..program import Member, integer_of
from .kernels import sizes_in

ATOMICS = ("llvm.fence", "llvm.atomicrmw", "llvm.cmpxchg", "llvm.load", "llvm.store")
_CALLS = ("llvm.call", "llvm.call_intrinsic")
_PORTABLE = ("gpu.cluster_", "gpu.subgroup_mma_", "gpu.ballot")  # the others have a lowering for every chip
_WITHOUT_VARIANTS = ("nvvm.read.ptx.sreg.", "rocdl.workitem.", "rocdl.workgroup.")
_KERNEL_MARKS = {NVIDIA: ("nvvm.kernel", "ptx_kernelcc"), AMD: ("rocdl.kernel", "amdgpu_kernelcc")}
_CLUSTER_ATTRIBUTES = ("nvvm.cluster_dim", "nvvm.cluster_max_blocks", "nvvm.blocksareclusters", "known_cluster_size")
_CLUSTER_POINTER = "!llvm.ptr<7>"
_ORDERED_POINTERS = ("!llvm.ptr", "!llvm.ptr<1>", "!llvm.ptr<3>")  # other memory needs no ordering
_CHIP_QUERIES = ("__nvvm_reflect", "llvm.nvvm.reflect", "__oclc_ISA_version", "__oclc_wavefrontsize64")
_WAVE_QUERIES = ("rocdl.wavefrontsize", "gpu.subgroup_size")


class Need(NamedTuple):
    subject: str  # for a message
    chips: Chips
    at: str = ""  # the operand or attribute at fault
    newer: str = ""  # the chips that have it, where none of those on record does


Needs = list[tuple[Need, list[Operation]]]


def needs_of(member: Member, vendor: Vendor | None) -> Needs:
    """Each with the ops that have it. Portable ops count only where the vendor is known."""
    return member.fact(_for_vendor(vendor))


@cache
def _for_vendor(vendor: Vendor | None) -> Callable[[Member], Needs]:
    return partial(_needs, vendor)


def _needs(vendor: Vendor | None, member: Member) -> Needs:
    found = [(need, [member.op]) for need in _of_function(member.op.shape, vendor)]
    for name, ops in member.by_name.items():
        if derive := _rule_for(name, vendor):
            for alike in grouped(ops):
                checkpoint()
                found += ((need, alike) for need in derive(alike[0]))
    return found


def _rule_for(name: str, vendor: Vendor | None) -> Callable[[Operation], Iterator[Need]] | None:
    if dialect_of(name) in DIALECT_VENDORS:
        return _of_vendor_op
    if name in _CALLS:
        return _of_call
    if name == "llvm.inline_asm":
        return _of_assembly
    if vendor and name.startswith(_PORTABLE):
        return partial(_of_portable_op, vendor)
    return _of_plain_op if vendor is NVIDIA and name in (*ATOMICS, "llvm.addrspacecast", "gpu.launch") else None


def grouped(ops: list[Operation]) -> Iterator[list[Operation]]:
    """The sound ones among ops of one name, in groups that need the same."""
    groups: dict[Hashable, list[Operation]] = {}
    by_values = ops[0].name in _CALLS or "fadd" in ops[0].name
    for op in ops:
        groups.setdefault(_variant(op) if by_values else op.shape, []).append(op)
    return (alike for alike in groups.values() if alike[0].shape.sound)


def _variant(op: Operation) -> Hashable:
    checkpoint()
    return op.shape, _returns_buffer_sum(op), _constants(op) if intrinsic_of(op.shape).startswith("llvm.") else ()


def intrinsic_of(shape: Shape) -> str:
    """The name that a call calls."""
    if not shape.sound or shape.name not in _CALLS:
        return ""
    callee = shape.attributes.get("callee")
    return callee.path[0] if isinstance(callee, SymbolRefAttr) else shape.value("intrin") or ""


def vendor_of_intrinsic(name: str) -> Vendor | None:
    return next((each for each in VENDORS if f"@{name}".startswith(each.intrinsic_prefix)), None)


def _constants(op: Operation) -> tuple[int | None, ...]:
    return tuple(integer_of(op.region.resolve(op.names[use.slot])) for use in op.shape.uses)


def _of_vendor_op(op: Operation) -> Iterator[Need]:
    if op.shape.value("pzo"):
        yield Need("'pzo'", Chips(NVIDIA, frozenset()), "pzo", newer="sm_107a and sm_107f")
        return
    any_variant = chips_with_op(op.name)
    chips = (None if op.name.startswith(_WITHOUT_VARIANTS) else chips_with(op)) or any_variant
    subject = f"this form of '{op.name}'" if any_variant and chips != any_variant else f"'{op.name}'"
    if op.name == "nvvm.inline_ptx":
        subject = "this PTX"
    yield _narrowed(op, Need(subject, chips or Chips.every(DIALECT_VENDORS[dialect_of(op.name)])))


def _of_call(op: Operation) -> Iterator[Need]:
    if vendor := vendor_of_intrinsic(name := intrinsic_of(op.shape)):
        any_variant = chips_with_intrinsic(name)
        chips = (op.name == "llvm.call_intrinsic" and chips_with(op)) or chips_with_intrinsic(name, _constants(op))
        subject = f"'{name}'" if chips == any_variant else f"this form of '{name}'"
        yield _narrowed(op, Need(subject, chips or Chips.every(vendor)))


def _narrowed(op: Operation, need: Need) -> Need:
    """gfx908 adds floats to a buffer, but does not give the old value back."""
    if not _returns_buffer_sum(op):
        return need
    return Need(f"{need.subject} with a result that is used", Chips(AMD, need.chips.modes - {Mode("gfx908", 64)}))


def _returns_buffer_sum(op: Operation) -> bool:
    return "buffer.atomic.fadd" in (intrinsic_of(op.shape) or op.name).replace("_", ".") and any(
        user is not op and user.region.resolve(value.name) is value
        for value in op.results
        for user in op.region.scope.mentioning(value.name)
    )


def _of_assembly(op: Operation) -> Iterator[Need]:
    if chips := chips_with(op):
        yield Need("this PTX", chips)


def _of_portable_op(vendor: Vendor, op: Operation) -> Iterator[Need]:
    if (chips := chips_with(instance_of(op, vendor.name.lower()))) and chips.vendor is vendor:
        yield Need(f"'{op.name}'", chips)


def _of_plain_op(op: Operation) -> Iterator[Need]:
    """On NVIDIA's chips."""
    shape, hopper = op.shape, Chips.meeting("SM<90>")
    if op.name == "gpu.launch":
        if any(integer_of(size) not in (None, 1) for axis in "XYZ" for size in op.operands(f"clusterSize{axis}")):
            yield Need("a launch in clusters", hopper, "clusterSizeX")
        return
    types = {str(each) for each in (*shape.operand_types, *shape.result_types)}
    ordering = shape.value("ordering") or shape.value("success_ordering") or "not_atomic"
    accessed = str(shape.type("addr" if shape.has("addr") else "ptr"))
    if _CLUSTER_POINTER in (types if op.name == "llvm.addrspacecast" else (accessed,)):
        yield Need("address space 7, the shared memory of a cluster,", hopper)
    elif shape.value("syncscope") == "cluster":
        yield Need("the sync scope 'cluster'", hopper, "syncscope")
    elif ordering != "not_atomic" and accessed in _ORDERED_POINTERS:
        if "i128" in types:
            yield Need("an atomic access of 128 bits", hopper)
        elif op.name in ("llvm.load", "llvm.store") and ordering not in ("unordered", "monotonic"):
            yield Need(f"'{op.name}' with {ordering} ordering", Chips.meeting("SM<70>"), "ordering")


def _of_function(shape: Shape, vendor: Vendor | None) -> Iterator[Need]:
    if not shape.sound or not shape.has_trait("Function"):
        return
    marks = [
        Need(f"'{mark}'", Chips.every(owner), attribute if mark == attribute else "CConv")
        for owner, (attribute, convention) in _KERNEL_MARKS.items()
        for mark in (attribute, convention)
        if mark in shape.attributes or mark == shape.value("CConv")
    ]
    if len({mark.chips for mark in marks}) == 1:  # with both vendors' marks, it is meant for either
        yield marks[0]
    for name in _CLUSTER_ATTRIBUTES if vendor is NVIDIA else ():
        if name in shape.attributes and prod(sizes_in(shape, name) or (0,)) != 1:
            yield Need(f"'{name}'", Chips.meeting("SM<90>"), name)
            break


def may_be_guarded(op: Operation, member: Member, by_wave_size: bool = True) -> bool:
    """LLVM folds a question about the chip, and drops the branch that is not taken before it selects instructions."""
    if op is member.op or (op.parent is member.op and op.block is op.region.first_block):
        return False
    return member.fact(_asks_for_chip) or (by_wave_size and any(name in member.by_name for name in _WAVE_QUERIES))


def _asks_for_chip(member: Member) -> bool:
    shapes = {op.shape for name in (*_CALLS, "llvm.mlir.addressof") for op in member.by_name.get(name, ())}
    return any(name in _CHIP_QUERIES for shape in shapes for name in (intrinsic_of(shape), *shape.symbols_used))
