"""Tells the code that drives a GPU from the code that runs on it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code, Problem, Severity
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from .outlining import kernel_name
from .units import Unit, operations_in

_SYNCHRONOUS = ("gpu.binary", "gpu.host_register", "gpu.host_unregister", "gpu.set_default_device")


def _needs_runtime(shape: Shape) -> bool:
    """All but a few of the runtime's ops can wait for others."""
    waits = shape.name.startswith("gpu.") and shape.spec is not None and "asyncDependencies" in shape.spec.operands
    return waits or shape.name in _SYNCHRONOUS


def host_members(unit: Unit) -> dict[Operation, Finding]:
    """Those that call the GPU runtime, or need one that does, each with the note that says so."""
    reasons = {
        member: f"it calls the GPU runtime ('{min(names)}')"
        for member, shapes in ({} if unit.on_device else unit.shapes).items()
        if (names := [shape.name for shape in shapes if _needs_runtime(shape)])
    }
    waiting = list(reasons)
    while waiting:
        if (name := waiting.pop().shape.symbol) is not None:
            users = [each for each in unit.members if each not in reasons and name in _symbols_used(unit, each)]
            reasons |= dict.fromkeys(users, f"it needs @{name}, which is host code")
            waiting += users
    return {member: _note(member, reason) for member, reason in reasons.items()}


def _note(member: Operation, reason: str) -> Finding:
    what = f"'{member.name}'" if member.shape.symbol is None else f"@{member.shape.symbol}"
    reason = "it is already compiled" if member.name == "gpu.binary" else reason
    message = f"{what} is left out of the preview: {reason}"
    return Finding(member, Problem(member.shape.name_span, Code.HOST_CODE, message, Severity.INFO))


def _symbols_used(unit: Unit, member: Operation) -> set[str]:
    return {name for shape in unit.shapes[member] for name in shape.symbols_used}


def outlined_units(host: Unit) -> Iterator[Unit]:
    """A module for the body of each `gpu.launch`, with a copy of every symbol that it needs."""
    symbols = {member.shape.symbol: member for member in reversed(host.members)}
    taken = set(host.body.symbols)
    for member, shapes in ({} if host.on_device else host.shapes).items():
        if any(shape.name == "gpu.launch" for shape in shapes):
            for launch in (op for op in operations_in(member) if op.name == "gpu.launch"):
                wanted = (launch.shape.sound and launch.shape.value("module")) or kernel_name(launch)
                name = (
                    wanted if wanted not in taken else next(n for at in count() if (n := f"{wanted}_{at}") not in taken)
                )
                taken.add(name)
                members = [launch]
                for each in members:  # which grows
                    used = (symbols.get(name) for op in operations_in(each) for name in sorted(op.shape.symbols_used))
                    members += (op for op in dict.fromkeys(used) if op and op not in members)
                yield Unit(host.section, None, host.body, members, name)
