"""Puts one LLVM module together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from mlir_gpu_grammar.ir.attributes import ArrayAttr, StringAttr
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import I32
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError, Op
from ..listing import Guard, Listing, Member, gap_text
from ..units import Unit
from . import metadata, symbols
from .attributes import words
from .context import ModuleContext
from .data_layouts import own_layout, target_layout, triple_of
from .function_attributes import ROCDL_FUNCTION_ATTRIBUTES
from .types import identifier, metadata_name, struct_body
from .values import aggregate, i32, zero

_LOCAL_EQUIVALENT = "llvm.dso_local_equivalent"  # which needs code, while an alias's stand-in is data
_SYMBOL_WRITERS: dict[str, Callable[[ModuleContext, Op], Listing]] = {  # in the order that LLVM prints them
    "llvm.mlir.global": symbols.write_global,
    "llvm.mlir.alias": symbols.write_alias,
    "llvm.mlir.ifunc": symbols.write_ifunc,
    "llvm.func": symbols.write_function,
}
_FUNCTION_LISTS = {"llvm.mlir.global_ctors": "ctors", "llvm.mlir.global_dtors": "dtors"}
_METADATA_WRITERS: dict[str, Callable[[ModuleContext, OpForm], None]] = {
    "llvm.linker_options": metadata.add_linker_options,
    "llvm.module_flags": metadata.add_module_flags,
    "llvm.named_metadata": metadata.add_named_metadata,
}


def write_llvm(unit: Unit, members: Sequence[Member], guard: Guard) -> Listing:
    layout: str | None = None if unit.module else ""
    if unit.module:
        with guard(unit.module):
            layout = own_layout(unit)
    writer = _ModuleWriter(ModuleContext(unit, layout or ""), guard)
    # Without the layout, sizes and alignments would be wrong.
    return writer.write(members if layout is not None else [Member(source, None) for source, _ in members])


class _ModuleWriter:
    def __init__(self, module: ModuleContext, guard: Guard) -> None:
        self._module = module
        self._guard = guard
        self._assembly: list[str] = []
        self._function_lists: dict[str, list[Op]] = defaultdict(list)
        self._selectors: set[str] = set()
        self._inferred: dict[str, str] = {}  # the declarations of the symbols that the file does not show

    def write(self, members: Sequence[Member]) -> Listing:
        unit = self._module.unit
        if unit.module:
            with self._guard(unit.module):
                _reject_function_attributes(unit.module.shape)
                self._assembly = _module_assembly(unit)
                metadata.add_module_attributes(self._module)
        stand_ins = {
            member: self._declare(member) if member.op or member.source.shape.sound else "" for member in members
        }
        written: dict[Op | None, Listing] = {}
        # A symbol that cannot even be declared has had its problem reported.
        ready = [each.op for each in members if each.op and (stand_ins[each] or each.op.name not in _SYMBOL_WRITERS)]
        for op in _targets_first(ready):
            with self._guard(op.origin):
                written[op] = self._member(op)
        self._drop_addresses_in_gaps(ready, written)
        parts = {name: Listing() for name in _SYMBOL_WRITERS}
        for member in members:
            listing = written.get(member.op) or _gap(member, stand_ins[member])
            if member.form.name in parts and member.form.name != "llvm.func":
                parts[member.form.name].extend(listing)
            else:
                parts["llvm.func"].add_paragraph(listing)
        for name, ops in self._function_lists.items():
            parts["llvm.mlir.global"].add(self._function_list(name, ops), ops[0].origin)
        return self._assemble(*parts.values())

    def _declare(self, member: Member) -> str:
        module, name = self._module, member.symbol
        if member.form.name in _SYMBOL_WRITERS and name is not None and name not in module.symbols:
            with self._guard(member.source):
                declaration = symbols.stand_in(module, member)
                module.symbols[name] = member
                module.address_spaces[name] = symbols.address_space_of(module, member)
                return declaration
        return ""

    def _member(self, op: Op) -> Listing:
        module, listing = self._module, Listing()
        if op.name != "llvm.func":
            _reject_function_attributes(op.form)
        if op.name in _SYMBOL_WRITERS:
            module.unseen.clear()
            listing = _SYMBOL_WRITERS[op.name](module, op)
            self._declare_unseen(op)
        elif op.name in _METADATA_WRITERS:
            _METADATA_WRITERS[op.name](module, op.form)
        elif op.name in _FUNCTION_LISTS:
            for function in op.form.value(_FUNCTION_LISTS[op.name]):
                module.require_symbol(function.value)
            self._function_lists[_FUNCTION_LISTS[op.name]].append(op)
        elif op.name == "llvm.comdat":  # each is written once something is in it
            for selector in op.walk():
                if (name := selector.form.value("sym_name")) in self._selectors:
                    raise LoweringError("another comdat has a selector of this name", selector.origin)
                self._selectors.add(name)
        elif not op.form.has_trait("ConstantLike"):  # nothing can use a constant here
            raise LoweringError("it has no meaning outside a function")
        return listing

    def _declare_unseen(self, op: Op) -> None:
        if self._module.unseen:
            for name, declaration in symbols.declarations_from_uses(self._module, op):
                self._inferred.setdefault(name, declaration)
        for name in sorted(self._module.unseen - self._inferred.keys()):
            self._module.definitions.discard(op.form.value("sym_name"))
            self._module.require_symbol(name)

    def _drop_addresses_in_gaps(self, ops: list[Op], written: dict[Op | None, Listing]) -> None:
        """A gap has no blocks to take the address of, so what takes one becomes a gap in its turn."""
        members = self._module.symbols
        gaps = {name for name, member in members.items() if member.op not in written}
        while gaps:
            latest, gaps = gaps, set()
            for op in [op for op in ops if op in written]:
                addressed = {
                    each.form.value("block_addr")["function"].value
                    for each in op.walk()
                    if each.name == "llvm.blockaddress"
                }
                local = (each.form.value("function_name") for each in op.walk() if each.name == _LOCAL_EQUIVALENT)
                addressed.update(name for name in latest.intersection(local) if members[name].form.name != "llvm.func")
                if missing := latest & {*addressed, *symbols.targets_of(op)}:
                    del written[op]
                    gaps.add(op.form.value("sym_name"))
                    with self._guard(op.origin):
                        raise LoweringError(f"it needs the body of {identifier('@', min(missing))}, which is not shown")

    def _function_list(self, name: str, ops: list[Op]) -> str:
        """MLIR leaves out the entries' data."""
        module = self._module
        entry = StructType((I32, PointerType(module.layout.program_space), POINTER))
        entries = [
            aggregate(entry, [i32(priority.value), metadata.address_of(module, function.value), zero(POINTER)])
            for op in ops
            for function, priority in zip(op.form.value(name), op.form.value("priorities"), strict=True)
        ]
        space = words(module.layout.global_space and f"addrspace({module.layout.global_space})")
        return f"@llvm.global_{name} = appending {space}global {aggregate(ArrayType(len(entries), entry), entries)}"

    def _assemble(self, globals_: Listing, aliases: Listing, ifuncs: Listing, functions: Listing) -> Listing:
        module, listing = self._module, Listing()
        listing.add("; ModuleID = 'LLVMDialectModule'\nsource_filename = \"LLVMDialectModule\"")
        layout = target_layout(module.unit) or module.layout.text
        for what, value in (("datalayout", layout), ("triple", triple_of(module.unit))):
            if value:
                listing.add(f"target {what} = {quoted(value)}")

        def paragraph(lines: Iterable[str]) -> None:
            if text := "\n".join(lines):
                listing.add("\n" + text)

        paragraph(f"module asm {quoted(line)}" for line in self._assembly)
        paragraph(f"{identifier('%', name)} = type {struct_body(struct)}" for name, struct in module.structs.items())
        paragraph(f"{identifier('$', name)} = comdat {kind}" for name, kind in module.comdats.items())
        for part in (globals_, aliases, ifuncs):
            listing.add_paragraph(part)
        listing.extend(functions)
        if self._inferred:
            paragraph(["; Declared as they are used, since their definitions are not shown:", *self._inferred.values()])
        defined = {*module.symbols, *self._inferred}
        paragraph(text for callee, text in module.declarations.items() if callee not in defined)
        paragraph(f"attributes #{number} = {{ {text} }}" for text, number in module.attribute_groups.items())
        paragraph(f"{metadata_name(name)} = !{{{joined(nodes)}}}" for name, nodes in module.named_metadata.items())
        paragraph(f"!{number} = {text}" for number, text in enumerate(module.metadata))
        return listing


def _targets_first(ops: list[Op]) -> list[Op]:
    """An alias or ifunc is valid only if its target could be written. Those in a cycle come last, and fail."""
    needs = {op: set(symbols.targets_of(op)) for op in ops}
    order, waiting = [op for op in ops if not needs[op]], [op for op in ops if needs[op]]
    while waiting:
        names = {op.form.value("sym_name") for op in waiting}
        ready = [op for op in waiting if not needs[op] & names] or waiting
        order += ready
        waiting = [op for op in waiting if needs[op] & names and ready is not waiting]
    return order


def _gap(member: Member, stand_in: str) -> Listing:
    listing = Listing()
    listing.add(f"; {gap_text(member)}\n{stand_in}".rstrip(), member.source)
    return listing


def _reject_function_attributes(form: OpForm) -> None:
    if misplaced := ROCDL_FUNCTION_ATTRIBUTES & form.attributes.keys():
        raise LoweringError(f"'{min(misplaced)}' is only supported on 'llvm.func'")


def _module_assembly(unit: Unit) -> list[str]:
    entries = unit.attributes.get("llvm.module_asm", ArrayAttr(()))
    texts = (
        [each.value for each in entries.value if isinstance(each, StringAttr)] if isinstance(entries, ArrayAttr) else []
    )
    if not isinstance(entries, ArrayAttr) or len(texts) != len(entries.value):
        raise LoweringError("'llvm.module_asm' must be an array of strings")
    return [line for text in texts if text for line in text.removesuffix("\n").split("\n")]
