"""`nvvm.setmaxregister` that ptxas ignores, or that goes the wrong way."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.capacities import REGISTER_FILE
from ..analysis.kernels import block_size, is_kernel, number_in, reached
from ..program import Member, Module
from ..registry import checks_module, warning

_SET = "nvvm.setmaxregister"
_MOST_REGISTERS = 255


@checks_module
def _register_counts(module: Module) -> Iterator[Finding]:
    if not any(_SET in member.by_name for member in module.members):
        return
    # Triton keeps the count on the module for a while, and a target's flags can pass one to ptxas.
    given_outside = any(
        "maxnreg" in name or "maxrregcount" in held.text for name, held in module.unit.attributes.items()
    )
    ignored: dict[Operation, Finding] = {}
    for kernel in (member for member in module.members if is_kernel(member.op) and member.op.shape.sound):
        callees = reached(module, kernel)
        ops = [op for member in (kernel, *callees) for op in member.ops(_SET) if op.shape.sound]
        if ops and not given_outside and not _has_register_count(kernel.op):
            message = (
                f"ptxas ignores this, since it does not know how many registers '@{kernel.op.shape.symbol}' starts "
                "with; give the kernel 'nvvm.maxnreg', or 'nvvm.minctasm' and a block size"
            )
            ignored.setdefault(ops[0], warning(ops[0], Code.REGISTER_COUNT_UNKNOWN, message))
        elif ops and not any(each.fact(_may_set_registers) or _SET in each.by_name for each in callees):
            yield from kernel.fact(_wrong_directions)
    yield from ignored.values()


def _has_register_count(kernel: Operation) -> bool:
    shape = kernel.shape
    if "nvvm.maxnreg" in str(shape.attributes.get("passthrough")) or shape.has("nvvm.maxnreg"):
        return True
    return shape.has("nvvm.minctasm")  # without a block size, that has a warning of its own


def _may_set_registers(member: Member) -> bool:
    """Other than by a sound `nvvm.setmaxregister`."""
    shapes = {op.shape for ops in member.by_name.values() for op in ops}
    return any(shape.opaque or "setmaxnreg" in shape.text for shape in shapes)


def _wrong_directions(kernel: Member) -> list[Finding]:
    if kernel.fact(_may_set_registers):
        return []
    ops, findings = [op for op in kernel.ops(_SET) if op.shape.sound], []
    for at, op in enumerate(ops):
        checkpoint()
        count, increases = op.shape.value("regCount"), op.shape.value("action") == "increase"
        if at and ops[at - 1].block is op.block:
            before = [ops[at - 1].shape.value("regCount")]
        else:
            # No branch leads back to a function's first block.
            others = ops[:at] if op.block is kernel.op.regions[0].first_block else [*ops[:at], *ops[at + 1 :]]
            before = [_count_at_entry(kernel.op, increases), *(each.shape.value("regCount") for each in others)]
        if None not in before and (count < min(before) if increases else count > max(before)):
            has = f"at least {min(before)}" if increases else f"at most {max(before)}"
            action, other = ("increase", "decrease") if increases else ("decrease", "increase")
            message = f"a thread has {has} registers here, so it cannot {action} them to {count}; use '{other}'"
            findings.append(warning(op, Code.REGISTER_COUNT_DIRECTION, message, "action"))
    return findings


def _count_at_entry(kernel: Operation, at_least: bool) -> int | None:
    """A lower or an upper bound. Occupancy gives only the latter."""
    declared, threads = number_in(kernel.shape, "nvvm.maxnreg"), block_size(kernel)
    blocks = max(number_in(kernel.shape, "nvvm.minctasm") or 1, 1)
    fitting = REGISTER_FILE // (threads * blocks) // 8 * 8 if threads else None
    if declared is None:
        return None if at_least else fitting
    if declared > _MOST_REGISTERS:
        return None
    return min(declared, fitting or declared) if at_least else declared
