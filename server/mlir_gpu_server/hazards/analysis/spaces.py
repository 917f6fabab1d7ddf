"""Which memory a pointer points to, and which ops of a module run on which vendor's GPU."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.attributes import Attribute, DictionaryAttr, StringAttr
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import MemRefType, Type, VectorType
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.verify.nodes import Finding
from mlir_gpu_lowering.ir import LoweringError

from ..program import Member, Module
from .kernels import is_kernel
from .pointers import ALLOCAS, GLOBALS, root_of, sources_of

GENERIC, GLOBAL, SHARED, CONSTANT, PRIVATE = 0, 1, 3, 4, 5
NVIDIA, AMD = "nvidia", "amd"
_VENDORS = {"nvvm": NVIDIA, "nvgpu": NVIDIA, "rocdl": AMD, "amdgpu": AMD}
_CONVENTIONS = {"ptx_kernelcc": NVIDIA, "amdgpu_kernelcc": AMD}
_ARCHITECTURES = {"nvptx64": NVIDIA, "nvptx": NVIDIA, "amdgcn": AMD}
_HOST_OPS = ("gpu.launch", "gpu.launch_func", "gpu.alloc", "gpu.memcpy", "gpu.host_register", "gpu.binary")
_MOST_STEPS = 200

VendorCheck = Callable[[Member, str], Iterable[Finding]]


@lru_cache(1024)
def space_of(type_: Type) -> int | None:
    """LLVM's number for it. None for a foreign memory space, and for what is no pointer or memref."""
    if isinstance(type_, MemRefType):
        from mlir_gpu_lowering.conversions.types import pointer_of

        try:
            return pointer_of(type_).address_space
        except LoweringError:
            return None
    pointer = type_.element if isinstance(type_, VectorType) else type_
    return pointer.address_space if isinstance(pointer, PointerType) else None


def space_behind(value: Value | None) -> int | None:
    """Its own address space, or the one that a generic pointer was derived from on every path."""
    spaces, pending, seen = set[int | None](), [value], set[Value]()
    while pending and len(seen) < _MOST_STEPS:
        value = pending.pop()
        if value is None or len(value.types) != 1:
            return None
        if value in seen:
            continue
        seen.add(value)
        if (space := space_of(value.types[0])) != GENERIC:
            spaces.add(space)
        elif root := root_of(value):
            spaces.add(_home(root))
        else:
            pending += (source for source, _ in sources_of(value))
    return spaces.pop() if len(spaces) == 1 and not pending else None


def _home(root: Operation | Value) -> int | None:
    """Where the back ends put what is declared generic."""
    if isinstance(root, Operation):
        return GLOBAL if root.name in GLOBALS else PRIVATE if root.name in ALLOCAS else None
    function = root.owner.region.owner
    is_parameter = function and is_kernel(function) and root.binding.first < len(parameters_of(function))
    return GLOBAL if is_parameter and not {"llvm.byval", "llvm.byref"} & attributes_of(root).keys() else None


def parameters_of(function: Operation) -> tuple[Type, ...]:
    return getattr(function.shape.value("function_type"), "inputs", ())


def attributes_of(argument: Value) -> Mapping[str, Attribute]:
    """Of a function's argument, or of its workgroup attribution."""
    function = argument.owner.region.owner
    assert function
    position, count = argument.binding.first, len(parameters_of(function))
    name, position = ("arg_attrs", position) if position < count else ("workgroup_attrib_attrs", position - count)
    listed = function.shape.value(name) or ()
    return held.value if position < len(listed) and isinstance(held := listed[position], DictionaryAttr) else {}


def sound_ops(member: Member, names: Iterable[str]) -> Iterator[Operation]:
    for name in names:
        for op in member.by_name.get(name, ()):
            checkpoint()
            if op.shape.sound:
                yield op


def on_device(module: Module, check: VendorCheck) -> Iterator[Finding]:
    """What it finds in GPU code. Where nothing tells the vendor, only the faults that both have."""
    triple = module.unit.attributes.get("llvm.target_triple")
    architecture = triple.value.partition("-")[0] if isinstance(triple, StringAttr) else ""
    if architecture and architecture not in _ARCHITECTURES:
        return
    hinted = {_ARCHITECTURES[architecture]} if architecture else set[str]()
    hinted = hinted or {vendor for member in module.members for vendor in member.fact(_vendors_named)}
    on_host = not module.unit.on_device and (
        "gpu.container_module" in module.unit.attributes
        or any(_is_for_host(ops[0]) for ops in module.unit.body.symbols.values())
        or any(name in member.by_name for member in module.members for name in _HOST_OPS)
    )
    for member in module.members:
        checkpoint()
        if on_host and "gpu.launch" not in member.by_name and not is_kernel(member.op):
            continue
        vendors = {target.vendor for target in member.targets} or (hinted if len(hinted) == 1 else {""})
        for vendor in vendors:
            for finding in member.fact(_bound(check, vendor)):
                if not on_host or is_kernel(member.op) or _is_launched(finding):
                    yield finding


def _is_for_host(symbol: Operation) -> bool:
    """Whether only host code has it: a module of kernels, an entry point, or a function of MLIR's GPU runtime."""
    name = symbol.shape.symbol or ""
    return symbol.name == "gpu.module" or name.startswith("mgpu") or (name == "main" and not is_kernel(symbol))


@lru_cache
def _bound(check: VendorCheck, vendor: str) -> Callable[[Member], list[Finding]]:
    """The same function each time, since a member keeps its facts by that."""
    return partial(_findings, check, vendor)


def _findings(check: VendorCheck, vendor: str, member: Member) -> list[Finding]:
    found = list(check(member, vendor or NVIDIA))
    if vendor or not found:
        return found
    on_amd = {(each.node, each.problem.code) for each in check(member, AMD)}
    return [each for each in found if (each.node, each.problem.code) in on_amd]


def _is_launched(finding: Finding) -> bool:
    """A global is at fault only through the launched code that uses it."""
    op = finding.node
    return isinstance(op, Operation) and (op.name in GLOBALS or any(o.name == "gpu.launch" for o in op.ancestors()))


def _vendors_named(member: Member) -> set[str]:
    shape = member.op.shape
    named = {_VENDORS.get(dialect_of(name)) for name in (*member.by_name, *shape.attributes)}
    return {vendor for vendor in (*named, _CONVENTIONS.get(shape.value("CConv"))) if vendor}
