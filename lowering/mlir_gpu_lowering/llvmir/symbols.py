"""Writes functions, globals, aliases and ifuncs, and the declarations that stand in for those that are not shown."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import VOID, ArrayType, LLVMFunctionType, PointerType
from mlir_gpu_grammar.ir.types import I8, Type
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError, Op
from ..listing import Listing, Member
from .attributes import alignment_attribute, calling_convention, listed_attributes, ordered, parameter_attributes, words
from .body import BodyWriter
from .context import ModuleContext
from .function_attributes import function_attributes, function_metadata
from .metadata import address_of, metadata_string
from .types import address_space, identifier, spell
from .validity import check_function, check_global, check_returns, check_signature, check_symbol, check_symbol_type
from .values import Constant, Undefined, from_attribute, i32

_TYPE_ATTRIBUTES = {
    "llvm.func": "function_type",
    "llvm.mlir.global": "global_type",
    "llvm.mlir.alias": "alias_type",
    "llvm.mlir.ifunc": "i_func_type",
}


def address_space_of(module: ModuleContext, member: Member) -> int:
    form, source = member.form, member.source
    if form.name == "llvm.func":
        return module.layout.program_space
    if form.name == "llvm.mlir.alias":
        returned = [op.shape.operand_types for region in source.regions for b in region.blocks if (op := b.terminator)]
        return next((each.address_space for types in returned for each in types if isinstance(each, PointerType)), 0)
    return form.value("addr_space") or form.value("address_space") or 0


def stand_in(module: ModuleContext, member: Member) -> str:
    """A declaration for the gap that a symbol may leave, so that its users still show."""
    form = member.form
    name, type_ = form.value("sym_name"), form.value(_TYPE_ATTRIBUTES[form.name])
    check_symbol_type(name, type_)
    if form.name == "llvm.func":
        with suppress(LoweringError):  # the fault may lie in its convention or its parameters' attributes
            return f"declare {_signature(module, form, named=False)}{_program_space(module)}"
    return declaration(module, name, type_, address_space_of(module, member), _thread_local(form))


def declaration(module: ModuleContext, name: str, type_: Type, space: int, thread_local: str = "") -> str:
    module.use_types([type_])
    symbol, place = identifier("@", name), address_space(space)
    if isinstance(type_, LLVMFunctionType):
        parameters = joined([*map(spell, type_.inputs), *["..."] * type_.variadic])
        return f"declare {spell(type_.result)} {symbol}({parameters}) {words(place)}".rstrip()
    return f"{symbol} = external {words(thread_local, place)}global {spell(type_)}"


def declarations_from_uses(module: ModuleContext, user: Op) -> Iterator[tuple[str, str]]:
    """The name and declaration of each symbol that it needs and the file does not show. Calls say most, so go first."""
    for op in sorted(user.walk(), key=lambda op: "callee" not in op.form.attributes):
        form = op.form
        for name in [each.value for each in form.attributes.values() if isinstance(each, SymbolRefAttr)]:
            if name not in module.unseen:
                continue
            if name == form.value("callee"):
                called = LLVMFunctionType((form.result_types or [VOID])[0], tuple(form.types("callee_operands")))
                text = declaration(module, name, form.value("var_callee_type") or called, module.layout.program_space)
                yield name, text.replace("declare ", f"declare {words(calling_convention(module, form))}", 1)
            elif form.name == "llvm.mlir.addressof" and isinstance(pointer := form.result_types[0], PointerType):
                yield name, declaration(module, name, ArrayType(0, I8), pointer.address_space)


def _linkage(form: OpForm, dso_local: bool = True) -> str:
    linkage, visibility = form.value("linkage"), form.value("visibility_")
    implied = linkage in ("private", "internal") or (visibility and linkage != "extern_weak")
    local = dso_local and form.value("dso_local") and not implied
    return words(linkage != "external" and linkage, local and "dso_local", visibility)


def _thread_local(form: OpForm) -> str:
    mode = form.value("tls_mode") if form.spec and "tls_mode" in form.spec.attributes else form.value("thread_local_")
    return "" if not mode else "thread_local" if mode in (True, "generaldynamic") else f"thread_local({mode})"


def _program_space(module: ModuleContext) -> str:
    return f" addrspace({module.layout.program_space})" if module.layout.program_space else ""


def _signature(module: ModuleContext, form: OpForm, named: bool) -> str:
    check_signature(module, form)
    type_ = form.value("function_type")
    module.use_types([type_])
    attributes = parameter_attributes(module, form, "arg_attrs", len(type_.inputs))
    parameters = [
        f"{spell(input_)} {written}{f'%{at}' * named}".rstrip()
        for at, (input_, written) in enumerate(zip(type_.inputs, attributes, strict=True))
    ] + ["..."] * type_.variadic
    return (
        f"{words(calling_convention(module, form))}{''.join(parameter_attributes(module, form, 'res_attrs', 1))}"
        f"{spell(type_.result)} {identifier('@', form.value('sym_name'))}({joined(parameters)})"
    )


def write_function(module: ModuleContext, op: Op) -> Listing:
    form, listing, defined = op.form, Listing(), bool(op.regions[0].blocks)
    check_function(form, defined)
    signature = _linkage(form) + _signature(module, form, named=defined)
    metadata = words(*module.attachments(function_metadata(module, form)))
    collector, personality = form.value("garbageCollector"), defined and form.value("personality")
    rest = words(
        form.value("unnamed_addr"),
        _program_space(module).strip(),
        function_attributes(module, form, defined).strip(),
        *_placement(module, op, section=defined),
        collector and f"gc {quoted(collector)}",
        personality and f"personality {address_of(module, personality)}",
    )
    if not defined:
        listing.add(f"declare {metadata}{signature} {rest}".rstrip(), op.origin)
        return listing
    body = BodyWriter(module, op.regions[0]).function()
    check_returns(op)
    listing.add(f"define {signature} {rest}{metadata}{{", op.origin)
    listing.extend(body)
    listing.add("}")
    module.definitions.add(form.value("sym_name"))
    return listing


def write_global(module: ModuleContext, op: Op) -> Listing:
    form, value = op.form, _initializer(module, op)
    name, space = form.value("sym_name"), form.value("addr_space")
    check_global(form, value)
    qualifiers = words(
        not value and form.value("linkage") == "external" and "external",
        _linkage(form).strip(),
        _thread_local(form),
        form.value("unnamed_addr"),
        address_space(space),
        form.value("externally_initialized") and "externally_initialized",
        "constant" if form.value("constant") else "global",
    )
    parts = [
        f"{identifier('@', name)} = {qualifiers}{value or spell(form.value('global_type'))}",
        *_placement(module, op),
        *module.attachments(_global_metadata(module, form)),
    ]
    group = module.attribute_group(ordered(module, dict(listed_attributes(module, form, "target_specific_attrs"))))
    if "nvvm.managed" in form.attributes and module.catalog.since("2026-08"):
        annotation = module.node(address_of(module, name), metadata_string("managed"), i32(1))
        module.named_metadata["nvvm.annotations"].append(annotation)
    if value:
        module.definitions.add(name)
    return _line(joined(parts) + group, op)


def _initializer(module: ModuleContext, op: Op) -> Constant | None:
    form, type_ = op.form, op.form.value("global_type")
    if form.value("linkage") == "extern_weak":
        return None
    if op.regions[0].blocks:
        return BodyWriter(module, op.regions[0]).constant()
    if "value" in form.attributes:
        return from_attribute(type_, form.attributes["value"], module)
    return None if form.value("linkage") == "external" else Undefined(type_, "undef")


def _global_metadata(module: ModuleContext, form: OpForm) -> Iterator[tuple[str, str]]:
    if not module.catalog.since("2026-11"):
        return
    if bounds := form.value("absolute_symbol"):
        yield "absolute_symbol", module.node(*(from_attribute(bound.type, bound) for bound in bounds))
    if "associated" in form.attributes:
        yield "associated", module.node(address_of(module, form.value("associated")))


def _placement(module: ModuleContext, op: Op, section: bool = True) -> Iterator[str]:
    form = op.form
    if section and form.value("section"):
        yield f"section {quoted(form.value('section'))}"
    if isinstance(reference := form.attributes.get("comdat"), SymbolRefAttr):
        selector, _ = op.origin.find_symbol(reference)
        name = reference.path[-1]
        if not (selector and selector.shape.sound):
            raise LoweringError(f"its comdat {reference} is not shown")
        yield "comdat" if name == form.value("sym_name") else f"comdat({identifier('$', name)})"
        module.comdats[name] = selector.shape.value("comdat")
    if form.value("alignment"):
        yield alignment_attribute(form.value("alignment"))


def write_alias(module: ModuleContext, op: Op) -> Listing:
    form, target = op.form, BodyWriter(module, op.regions[0]).constant()
    check_symbol(form)
    for name in targets_of(op):
        _require_definition(module, name)
    if not targets_of(op) or not isinstance(target.type, PointerType):
        raise LoweringError("an alias must stand for the address of a function or global")
    qualifiers = _linkage(form, dso_local=False) + words(_thread_local(form), form.value("unnamed_addr"))
    aliasee = target.typed if target.text.startswith("@") else target.text  # an expression goes without its type
    module.definitions.add(name := form.value("sym_name"))
    return _line(f"{identifier('@', name)} = {qualifiers}alias {spell(form.value('alias_type'))}, {aliasee}", op)


def write_ifunc(module: ModuleContext, op: Op) -> Listing:
    form = op.form
    check_symbol(form)
    _require_definition(module, form.value("resolver"))
    module.definitions.add(name := form.value("sym_name"))
    type_, resolver = spell(form.value("i_func_type")), address_of(module, form.value("resolver"))
    return _line(f"{identifier('@', name)} = {_linkage(form)}ifunc {type_}, {resolver}", op)


def targets_of(op: Op) -> list[str]:
    """The symbols that an alias or ifunc needs to be defined. Other ops need none."""
    if op.name == "llvm.mlir.alias":
        return [each.form.value("global_name") for each in op.walk() if each.name == "llvm.mlir.addressof"]
    return [op.form.value("resolver")] if op.name == "llvm.mlir.ifunc" else []


def _require_definition(module: ModuleContext, name: str) -> None:
    if name not in module.definitions:
        raise LoweringError(f"LLVM needs a definition of {identifier('@', name)}, and the output has none")


def _line(text: str, op: Op) -> Listing:
    listing = Listing()
    listing.add(text, op.origin)
    return listing
