"""Puts one LLVM module together."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.interned import quoted

from ..ir import LoweringError
from ..listing import Guard, Listing, Member, gap_text
from ..units import Unit
from .context import ModuleContext
from .symbols import write_function, write_global
from .types import identifier, struct_body

_WRITERS = {"llvm.func": write_function, "llvm.mlir.global": write_global}
_UNWRITTEN = ("dlti.dl_spec", "llvm.module_asm")


def write_llvm(unit: Unit, members: Sequence[Member], guard: Guard) -> Listing:
    module = ModuleContext(unit)
    for name in _UNWRITTEN:
        if unit.module and name in unit.attributes:
            members = [Member(source, None) for source, _ in members]
            with guard(unit.module):
                raise LoweringError(f"mlir-gpu has no lowering for its attribute '{name}'")
    stand_ins = {source: _stand_in(module, source) for source, _ in members}
    globals_, functions = Listing(), Listing()
    for source, op in members:
        listing = None
        if op:
            with guard(source):
                if op.name not in _WRITERS:
                    raise LoweringError("mlir-gpu has no lowering for this op")
                listing = _WRITERS[op.name](module, source, op)
        if listing is None:
            listing = Listing()
            listing.add(f"; {gap_text(source)}", source)
            listing.extend(stand_ins[source])
        if source.name == "llvm.mlir.global":
            globals_.extend(listing)
        else:
            functions.add_paragraph(listing)
    return _assemble(module, globals_, functions)


def _stand_in(module: ModuleContext, source: Operation) -> Listing:
    """A declaration for the gap that a symbol may leave, so that its users still show."""
    name = source.shape.symbol
    if source.name in _WRITERS and source.shape.sound and name is not None and name not in module.symbols:
        with suppress(LoweringError):
            declaration = _WRITERS[source.name](module, source, None)
            module.symbols[name] = source
            return declaration
    return Listing()


def _assemble(module: ModuleContext, globals_: Listing, functions: Listing) -> Listing:
    listing = Listing()
    listing.add("; ModuleID = 'LLVMDialectModule'\nsource_filename = \"LLVMDialectModule\"")
    for what, value in (("datalayout", module.layout_text), ("triple", module.triple)):
        if value:
            listing.add(f"target {what} = {quoted(value)}")

    def paragraph(lines: list[str]) -> None:
        if lines:
            listing.add("\n" + "\n".join(lines))

    paragraph(
        [f"{identifier('%', name)} = type {struct_body(struct)}" for name, struct in sorted(module.structs.items())]
    )
    listing.add_paragraph(globals_)
    listing.extend(functions)
    defined = {identifier("@", name) for name in module.symbols}
    paragraph([text for callee, text in module.declarations.items() if callee not in defined])
    paragraph([f"attributes #{number} = {{ {text} }}" for text, number in module.attribute_groups.items()])
    paragraph([f"!{number} = {text}" for number, text in enumerate(module.metadata)])
    return listing
