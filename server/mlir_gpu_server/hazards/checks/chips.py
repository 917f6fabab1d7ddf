"""Ops that the target lacks, and ops that no one chip has together."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DialectAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding
from mlir_gpu_lowering.availability import instance_of
from mlir_gpu_lowering.backend.chips import DIALECT_VENDORS, NVIDIA, vendor_of
from mlir_gpu_lowering.backend.needs import version_needed
from mlir_gpu_lowering.chip_sets import Chips, wave_sizes_of

from ..analysis.chip_needs import Need, may_be_guarded, needs_of
from ..analysis.kernels import is_kernel, reached
from ..program import Member, Module, Target
from ..registry import checks_module, warning
from .targets import is_host_code, ptx_version_in, version_text

_WAVE_FEATURE = re.compile(r"([+-])wavefrontsize(32|64)")
_EMULATED = ("amdgpu.raw_buffer_atomic_fadd", "amdgpu.raw_buffer_atomic_fmax")
_BALLOT = re.compile(r"'(?:rocdl|gpu|llvm\.amdgcn)\.ballot")
_Use = tuple[Operation, Need]


@checks_module
def _against_the_target(module: Module) -> Iterator[Finding]:
    for member in module.members:
        checkpoint()
        if member.targets:
            yield from member.fact(_lacking)


def _lacking(member: Member) -> list[Finding]:
    """An op that several targets lack gets the first one's warning."""
    found: dict[tuple[Operation, str], Finding] = {}
    for target in member.targets:
        wave_size = wave_size_of(member, target)
        for need, ops in needs_of(member, vendor_of(target.chip)):
            checkpoint()
            if fault := _fault(ops[0], need, target, wave_size) or _version_fault(ops[0], need, target):
                for op in ops:
                    checkpoint()
                    portable = dialect_of(op.name) not in DIALECT_VENDORS
                    if not (may_be_guarded(op, member, fault[0] == Code.WAVE_SIZE) or (portable and is_host_code(op))):
                        found.setdefault((op, need.at), warning(op, *fault, need.at))
    return list(found.values())


def _fault(op: Operation, need: Need, target: Target, wave_size: int | None) -> tuple[Code, str] | None:
    (subject, chips, _, newer), chip = need, target.chip
    if (vendor := vendor_of(chip)) and vendor is not chips.vendor:
        return Code.OTHER_VENDOR, (
            f"{subject} is for {chips.vendor.name} chips, but the target is {vendor.name}'s {chip}; "
            f"use {vendor.name}'s counterpart, or change the target"
        )
    if not (chips.modes or newer) or chips.has(chip, wave_size):
        return None
    mend = f"add +wavefrontsize{96 - wave_size} to the target's features" if wave_size and chips.has(chip) else ""
    if wave_size and _BALLOT.search(subject):
        return Code.WAVE_SIZE, (
            f"{chip} runs waves of {wave_size} lanes here, and a ballot has a bit for each; "
            f"make its result i{wave_size}" + f", or {mend}" * bool(mend)
        )
    if mend:
        return Code.WAVE_SIZE, (
            f"{subject} is not for the waves of {wave_size} lanes that {chip} runs here; "
            f"use the form for that size, or {mend}"
        )
    variant = next((chip + suffix for suffix in "af" if chip + suffix in chips.listed.split()), None)
    other_way = "run amdgpu-emulate-atomics" if op.name in _EMULATED else "do without it"
    mend = f"target {variant}" if variant else f"change the target, or {other_way}"
    return Code.NOT_ON_CHIP, f"{subject} is not available on {chip}, only on {newer or chips.text}; {mend}"


def _version_fault(op: Operation, need: Need, target: Target) -> tuple[Code, str] | None:
    if need.chips.vendor is not NVIDIA or not (version := ptx_version_in(target.features, target.chip)):
        return None
    instance = instance_of(op, target.vendor)
    # These intrinsics are named after their instructions.
    named = (each.removeprefix("llvm.nvvm.") for each in instance.intrinsics if each.startswith("llvm.nvvm."))
    if (needed := version_needed("\n".join((*instance.assembly, *named)))) <= version:
        return None
    return Code.PTX_VERSION, (
        f"{need.subject} needs PTX {version_text(needed)}, but the target's features ask for "
        f"{version_text(version)}; use +ptx{needed} or later"
    )


def wave_size_of(member: Member, target: Target) -> int | None:
    """None where it could be either."""
    if len(sizes := wave_sizes_of(target.chip)) < 2:
        return next(iter(sizes), None)
    own = (member.op.shape.attributes.get(name) for name in ("target_features", "passthrough"))
    if asked := _WAVE_FEATURE.findall(",".join((target.features, *map(str, own)))):
        return next((int(size) for sign, size in reversed(asked) if sign == "+"), None)
    # A compiler with ops of its own sets the feature later, as may one that links the libraries for wave64.
    return None if any(map(_may_choose_wave64, (member.op, *member.op.ancestors()))) else sizes[0]


def _may_choose_wave64(op: Operation) -> bool:
    targets = (op.shape.value("targets") if op.name == "gpu.module" and op.shape.sound else None) or ()
    flags = (each["flags"] for each in targets if isinstance(each, DialectAttr) and each.name == "rocdl.target")
    return op.shape.spec is None or any(re.search(r"\bwave64", str(each)) for each in flags)


@checks_module
def _against_each_other(module: Module) -> Iterator[Finding]:
    """Without a target, a file may hold functions for different chips. Only what one kernel calls must agree."""
    functions = [each for each in module.members if not each.targets and each.op.has_trait("Function")]
    for member in functions:
        checkpoint()
        if own := member.fact(_own_conflict):
            yield own
    shown = set[Operation]()
    for kernel in functions:
        if is_kernel(kernel.op) and (called := [each for each in reached(module, kernel) if not each.targets]):
            if any(each.fact(_own_conflict) for each in (kernel, *called)):
                continue
            uses = [use for each in (kernel, *called) for use in each.fact(_uses)]
            found = _conflict(uses, f", and the kernel @{kernel.op.shape.symbol} reaches both")
            if found and found.node not in shown:
                shown.add(found.node)  # type: ignore[arg-type]
                yield found


def _own_conflict(member: Member) -> Finding | None:
    return _conflict(member.fact(_uses), "")


def _uses(member: Member) -> list[_Use]:
    """The first op that needs each set of chips, in the order of the text."""
    vendors = {need.chips.vendor for need, _ in needs_of(member, None)}
    first: dict[Chips, _Use] = {}
    uses = [
        (op, need)
        for need, ops in (needs_of(member, vendors.pop() if len(vendors) == 1 else None) if vendors else ())
        if need.chips.modes and (op := next((each for each in ops if not may_be_guarded(each, member)), None))
    ]
    for op, need in sorted(uses, key=lambda use: use[0].head.order):
        first.setdefault(need.chips, (op, need))
    return list(first.values())


def _conflict(uses: Sequence[_Use], reason: str) -> Finding | None:
    common = None
    for at, (op, need) in enumerate(uses):
        before, common = common, need.chips if common is None else common & need.chips
        if before and not common.modes:
            rivals = (other for _, other in uses[:at] if not (other.chips & need.chips).modes)
            other = next(rivals, Need("the code before it", before))
            rival = "an earlier form" if other.subject == need.subject else other.subject
            message = (
                f"no chip has both {need.subject} (on {need.chips.text}) and {rival} (on {other.chips.text})"
                f"{reason}; keep each chip's ops in a kernel of their own"
            )
            return warning(op, Code.NO_COMMON_CHIP, message, need.at)
    return None
