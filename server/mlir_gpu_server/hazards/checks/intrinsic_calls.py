"""Ops that verify but do not make a call that LLVM accepts. Each is lowered alone, and judged by the outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.foldable import may_be_constant
from ..analysis.overloads import objection
from ..analysis.ranges import out_of_range
from ..analysis.shapes import ops_by_shape
from ..program import Member, Module, Target, integer_of
from ..registry import checks_module, warning

if TYPE_CHECKING:
    from mlir_gpu_lowering.instance import Instance

_JUDGED = ("nvvm.", "rocdl.", "nvgpu.", "amdgpu.", "llvm.intr.", "llvm.call", "gpu.subgroup_mma_", "gpu.ballot")
# Inline PTX has its own checks, and the others depend on what defines their operands.
_PASSED_OVER = ("nvvm.inline_ptx", "llvm.intr.lifetime.", "llvm.intr.assume", "llvm.intr.coro.")
_LIBRARY_SIZES = ("rocdl.workgroup.dim.", "rocdl.grid.dim.")
_LDS_LOAD = r"llvm\.amdgcn\.(?:load(?:\.async)?\.to|(?:global|.*buffer)\.load(?:\.async)?)\.lds\b"
_RESIZING = ("llvm.sext", "llvm.zext", "llvm.trunc")


@checks_module
def _calls(module: Module) -> Iterator[Finding]:
    for member in module.members:
        yield from member.fact(_findings)


def _findings(member: Member) -> list[Finding]:
    findings, version = list[Finding](), member.op.region.section.version
    for shape, ops in member.fact(ops_by_shape).items():
        if shape.sound and _is_judged(shape.name) and _names_known_intrinsic(ops[0], version):
            checkpoint()
            general = _lowered(ops[0], member.target, with_constants=False)
            if general.is_faulty or general.actual_result or _is_suspect(general.intrinsics, version):
                in_range = (op for op in ops if not any(out_of_range(op, member)))  # the others have a warning
                findings += (found for op in in_range if (found := _judged(op, member.target, version)))
    return findings


@lru_cache(4096)
def _is_judged(name: str) -> bool:
    return name.startswith(_JUDGED) and not name.startswith(_PASSED_OVER)


def _names_known_intrinsic(op: Operation, version: str) -> bool:
    """True also for the ops that choose their own."""
    if not op.name.startswith("llvm.call"):
        return True
    from mlir_gpu_lowering.llvmir.intrinsic_names import VENDOR_PREFIXES, unmangled

    written = str(op.shape.value("callee" if op.name == "llvm.call" else "intrin"))
    return bool(unmangled(written, version)) if written.startswith(VENDOR_PREFIXES) else op.name != "llvm.call"


def _lowered(op: Operation, target: Target, with_constants: bool = True) -> Instance:
    from mlir_gpu_lowering.instance import lower_instance

    checkpoint()
    return lower_instance(op, target.vendor, target.chip, with_constants)


@lru_cache(1024)
def _is_suspect(intrinsics: tuple[str, ...], version: str) -> bool:
    return any(re.match(_LDS_LOAD, each) or _objection(each, version) for each in intrinsics)


@lru_cache(1024)
def _objection(callee: str, version: str) -> str:
    from mlir_gpu_lowering.llvmir.intrinsic_names import unmangled

    name = unmangled(callee, version)
    return objection(name, callee[len(name) + 1 :], version) if name else ""


def _judged(op: Operation, target: Target, version: str) -> Finding | None:
    instance = _lowered(op, target)
    if instance.is_faulty:
        return _failure(op, instance, target, version)
    if instance.actual_result and not _is_only_resized(op):
        message = (
            f"'{op.name}' gives '{instance.actual_result}', not '{op.shape.result_types[0]}': translation keeps the "
            "intrinsic's type, so its users get the wrong one. Change the result type, and convert the value after it"
        )
        return warning(op, Code.INTRINSIC_RESULT, message)
    for callee in instance.intrinsics:
        if message := _objection(callee, version):
            return warning(op, Code.INTRINSIC_TYPES, message)
    return _transfer(op, instance)


def _is_only_resized(op: Operation) -> bool:
    """MLIR's own conversion claims 32 bits for these and then widens them, which translates well."""
    if not op.name.startswith(_LIBRARY_SIZES):
        return False
    users = (each for value in op.results for each in op.region.scope.mentioning(value.name) if each is not op)
    return all(isinstance(each, Operation) and each.name in _RESIZING for each in users)


def _failure(op: Operation, instance: Instance, target: Target, version: str) -> Finding | None:
    # A dialect's attribute that stops translation has a warning of its own.
    if any("." in name and name in instance.failure for name in op.shape.attributes):
        return None
    if not _is_certain(op, target, version):
        return None
    if instance.variable is not None:
        use = op.shape.uses[instance.variable]
        value = op.region.resolve(op.names[use.slot])
        if integer_of(value) is None:
            message = f"{instance.failure}, since the instruction encodes it; define '{op.names[use.slot]}' as one"
            return None if may_be_constant(value) else warning(op, Code.CONSTANT_OPERAND, message, use.span)
    code = Code.INTRINSIC_SIGNATURE if instance.failure.startswith("llvm.") else Code.UNTRANSLATABLE_OP
    return warning(op, code, f"'{op.name}' verifies, but cannot be translated: {instance.failure}")


def _is_certain(op: Operation, target: Target, version: str) -> bool:
    from mlir_gpu_lowering.backend.chips import AMD
    from mlir_gpu_lowering.chip_sets import modes_of
    from mlir_gpu_lowering.llvmir.intrinsic_names import is_settled, unmangled

    if op.name == "llvm.call_intrinsic":
        name = unmangled(op.shape.value("intrin"), version)
        known_elsewhere = (unmangled(op.shape.value("intrin"), each) for each in op.region.section.readings.versions)
        return is_settled(name, version) if name else not any(known_elsewhere)
    if dialect_of(op.name) == "amdgpu":  # if another chip has it, the chip's check says so
        return not any(_lowered(op, Target("amd", mode.chip)).lines for mode in modes_of(AMD))
    if dialect_of(op.name) == "gpu":
        return target.vendor == "nvidia"
    # A pass can still choose the precision, by setting `tf32Enabled`.
    undecided = op.name.startswith("nvgpu.mma.") and not op.shape.has("tf32Enabled")
    return not (undecided and str(op.shape.type("matrixA")).endswith("xf32>") and not target.chip)


def _transfer(op: Operation, instance: Instance) -> Finding | None:
    from mlir_gpu_lowering.backend.calls import read_call
    from mlir_gpu_lowering.llvmir.rocdl.memory import LDS_LOAD_SIZES

    for call in filter(None, (read_call(f"  {line}") for line in instance.lines)):
        sizes = call.arguments[2:3] if re.match(_LDS_LOAD, call.callee[1:]) else ()
        if sizes and sizes[0].number not in (None, *LDS_LOAD_SIZES):
            message = f"a lane loads 1, 2, 4, 12 or 16 bytes into LDS, not {sizes[0].number}; split or pad the load"
            return warning(op, Code.TRANSFER_SIZE, message, "size")
    return None
