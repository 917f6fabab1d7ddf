"""Pointers, allocas and globals in an address space that cannot serve them."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import filter as matching

from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.attributes import UNIT
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.kernels import is_kernel
from ..analysis.pointers import ALLOCAS, GLOBALS, operand, origin_of, root_of
from ..analysis.spaces import (
    AMD,
    CONSTANT,
    GENERIC,
    GLOBAL,
    NVIDIA,
    PRIVATE,
    SHARED,
    on_device,
    parameters_of,
    sound_ops,
    space_behind,
    space_of,
)
from ..program import Member, Module, definer
from ..registry import checks_module, warning

_TENSOR, _CONSTANT_32_BIT, _FAT_BUFFER, _BUFFER_RESOURCE = 6, 6, 7, 8
# Address spaces with the same name here overlap.
_MEMORIES: dict[str, dict[int | None, str]] = {
    NVIDIA: {1: "global", 3: "shared", 4: "constant", 5: "local", 6: "tensor", 7: "shared"},
    AMD: {1: "global", 2: "GDS", 3: "shared", 4: "global", 5: "private", 6: "global"},
}
_WITHOUT_GLOBALS = {NVIDIA: (2, 5, 6, 7, 8, 9), AMD: (5, 6, 7, 8, 9)}
_CASTS = {"llvm.addrspacecast": "arg", "memref.memory_space_cast": "source"}
_EXCHANGES = {"llvm.cmpxchg": "ptr", "memref.generic_atomic_rmw": "memref"}
_WRITES = {
    **_EXCHANGES,
    **{f"llvm.intr.{name}": "dst" for name in ("memcpy", "memcpy.inline", "memmove", "memset", "memset.inline")},
    **{f"llvm.intr.{name}": "data" for name in ("masked.store", "matrix.column.major.store")},
    **{f"vector.{name}": "base" for name in ("store", "maskedstore", "compressstore", "scatter", "transfer_write")},
    **{f"amdgpu.raw_buffer_atomic_{name}": "memref" for name in ("cmpswap", "fadd", "fmax", "smax", "umin")},
    **dict.fromkeys(("llvm.atomicrmw", "llvm.intr.masked.compressstore", "nvvm.wmma.store"), "ptr"),
    **dict.fromkeys(("memref.store", "memref.atomic_rmw", "amdgpu.raw_buffer_store"), "memref"),
    **dict.fromkeys(("llvm.store", "nvvm.store.async.global"), "addr"),
    "llvm.intr.masked.scatter": "ptrs",
    "memref.copy": "target",
    "gpu.subgroup_mma_store_matrix": "dstMemref",
    "nvvm.cp.async.bulk.global.shared.cta": "dstMem",
}
_MBARRIER = "an mbarrier", ("shared",)
_TENSOR_MAP = "a tensor map", ("global", "constant")
# The operands that may be generic pointers, what they point to, and where that must lie.
_PLACES = (
    ("nvvm.mbarrier.*", "addr", *_MBARRIER),
    ("nvvm.cp.async.mbarrier.arrive", "addr", *_MBARRIER),
    ("nvvm.tcgen05.commit", "addr", *_MBARRIER),
    ("nvvm.clusterlaunchcontrol.try.cancel", "mbarrier", *_MBARRIER),
    ("nvvm.clusterlaunchcontrol.try.cancel", "smemAddress", "the response", ("shared",)),
    ("nvvm.tcgen05.alloc", "addr", "the slot for the allocated address", ("shared",)),
    ("nvvm.st.bulk", "addr", "the destination of a bulk store", ("shared",)),
    ("nvvm.mapa", "a", "an address that is mapped to another block", ("shared",)),
    ("nvvm.cp.async.bulk.tensor.*", "tmaDescriptor", *_TENSOR_MAP),
    ("nvvm.fence.proxy.acquire", "addr", *_TENSOR_MAP),
    ("nvvm.wmma.*", "ptr", "a WMMA matrix", ("global", "shared")),
)


@checks_module
def _address_spaces(module: Module) -> Iterator[Finding]:
    return on_device(module, _faults)


def _faults(member: Member, vendor: str) -> Iterator[Finding]:
    for op in sound_ops(member, _CASTS):
        if message := _cast_fault(op, vendor):
            yield warning(op, Code.ADDRESS_SPACE_CAST, message, _CASTS[op.name])
    yield from _constant_writes(member, vendor)
    yield from _amd_allocas(member) if vendor == AMD else (*_local_exchanges(member), *_misplaced(member))
    if member.op.shape.sound and member.op.name in GLOBALS:
        yield from _global_faults(member, vendor)
    if is_kernel(member.op) and PRIVATE in map(space_of, parameters_of(member.op)):
        message = (
            "this kernel takes a pointer to private memory (address space 5), which belongs to one thread, "
            "so the host has none to pass; take a pointer to global memory (address space 1)"
        )
        yield warning(member.op, Code.WRONG_ADDRESS_SPACE, message)


def _cast_fault(op: Operation, vendor: str) -> str | None:
    value, memories = operand(op, _CASTS[op.name]), _MEMORIES[vendor]
    written, target = space_of(op.shape.operand_types[0]), space_of(op.shape.result_types[0])
    if written is None or target is None or written == target:
        return None
    if (made := definer(value)) and made.name in ("llvm.mlir.zero", "llvm.mlir.poison", "llvm.mlir.undef"):
        return None
    if vendor == AMD and target == _FAT_BUFFER and written != _BUFFER_RESOURCE:
        return (
            "only a buffer resource (address space 8) can be cast to a buffer fat pointer (address space 7); "
            "use 'rocdl.make.buffer.rsrc' or 'amdgpu.fat_raw_buffer_cast'"
        )
    if vendor == AMD and written == _FAT_BUFFER:
        return (
            "a buffer fat pointer (address space 7) cannot be cast to another space; use the pointer it was made from"
        )
    if vendor == NVIDIA and {written, target} == {GENERIC, _TENSOR}:
        return "tensor memory (address space 6) has no generic addresses; reach it with the 'nvvm.tcgen05' ops"
    source = space_behind(value) if written == GENERIC else written
    if source not in memories or target not in memories or memories[source] == memories[target]:
        return None
    if (source, target) == (GLOBAL, CONSTANT) and _is_generic_argument(value):
        return None  # the host may pass the generic address of a constant
    route = "this generic pointer points to" if written == GENERIC else "this pointer points to"
    return (
        f"{route} {memories[source]} memory (address space {source}), which is never {memories[target]} memory "
        f"(address space {target}), so the cast gives an undefined address; copy the data instead"
    )


def _is_generic_argument(value: Value | None) -> bool:
    origin = origin_of(value)
    return origin is not None and isinstance(origin.root, Value) and space_of(origin.root.types[0]) == GENERIC


def _constant_writes(member: Member, vendor: str) -> Iterator[Finding]:
    spaces = (CONSTANT, _CONSTANT_32_BIT) if vendor == AMD else (CONSTANT,)
    # Most functions have nothing constant that a pointer could be followed back to.
    addresses = sound_ops(member, ("llvm.mlir.addressof", "memref.get_global"))
    has_constants = any(_is_constant(root_of(result)) for op in addresses for result in op.results)
    has_casts = any(space_of(op.shape.operand_types[0]) in spaces for op in sound_ops(member, _CASTS))
    for op in sound_ops(member, _WRITES):
        name = _WRITES[op.name]
        if (space_behind(operand(op, name)) if has_casts else space_of(op.shape.type(name))) in spaces:
            message = (
                "this writes to constant memory, which a kernel can only read; use global memory (address space 1)"
            )
            yield warning(op, Code.CONSTANT_WRITE, message, name)
        elif has_constants and (origin := origin_of(operand(op, name))) and _is_constant(origin.root):
            assert isinstance(origin.root, Operation)
            message = (
                f"this writes to '@{origin.root.shape.symbol}', which is declared constant, so the write is undefined "
                "and loads may not see it; remove 'constant' from the global"
            )
            yield warning(op, Code.CONSTANT_WRITE, message, name)


def _is_constant(root: object) -> bool:
    return isinstance(root, Operation) and root.name in GLOBALS and bool(root.shape.value("constant"))


def _amd_allocas(member: Member) -> Iterator[Finding]:
    for op in sound_ops(member, ALLOCAS):
        space = space_of(op.shape.result_types[0])
        # Some pipelines turn a shared memref on the stack into a global.
        if space not in (None, PRIVATE) and (op.name, space) != ("memref.alloca", SHARED):
            message = (
                f"on AMD GPUs an alloca must be in address space 5, not {space}; "
                "allocate it there, and cast the result where a generic pointer is needed"
            )
            yield warning(op, Code.ALLOCA_ADDRESS_SPACE, message)


def _local_exchanges(member: Member) -> Iterator[Finding]:
    for op in sound_ops(member, _EXCHANGES):
        if space_behind(operand(op, _EXCHANGES[op.name])) == PRIVATE:
            message = (
                "PTX has no compare-and-exchange on local memory; "
                "use a plain load and store, since no other thread can reach it"
            )
            yield warning(op, Code.LOCAL_ATOMIC, message, _EXCHANGES[op.name])


def _misplaced(member: Member) -> Iterator[Finding]:
    """Where the operand's type names a space, the fault lies with the cast to that."""
    names = [name for name in member.by_name if name.startswith("nvvm.")]
    for pattern, name, what, allowed in _PLACES if names else ():
        for op in sound_ops(member, matching(names, pattern)):
            if space_of(op.shape.type(name)) != GENERIC:
                continue
            if (memory := _MEMORIES[NVIDIA].get(space_behind(operand(op, name)))) and memory not in allowed:
                message = (
                    f"{what} must be in {' or '.join(allowed)} memory, but this generic pointer points to {memory} "
                    f"memory; move it to {allowed[0]} memory"
                )
                yield warning(op, Code.WRONG_ADDRESS_SPACE, message, name)


def _global_faults(member: Member, vendor: str) -> Iterator[Finding]:
    op, shape = member.op, member.op.shape
    if op.name == "memref.global":
        space, at = space_of(shape.value("type")), "initial_value"
    else:
        space, at = shape.value("addr_space"), "value"
    if space in _WITHOUT_GLOBALS[vendor]:
        message = (
            f"address space {space} cannot hold a global; use global (1), shared (3) or constant (4) memory, "
            "or an alloca for one thread's data"
        )
        yield warning(op, Code.GLOBAL_ADDRESS_SPACE, message, "addr_space")
    value = shape.attributes.get(at, UNIT)
    is_given = value is not UNIT and getattr(value, "name", "") not in ("llvm.undef", "llvm.poison")
    if space == SHARED and (is_given or member.ops("llvm.mlir.constant", "llvm.mlir.zero", "llvm.mlir.addressof")):
        message = (
            "shared memory cannot have an initial value, since it starts undefined in each block; "
            "remove the value and store it at the start of the kernel"
        )
        yield warning(op, Code.SHARED_INITIALIZER, message, at)
