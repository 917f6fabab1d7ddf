"""Rules for globals, aliases and their kin, and for the ops that refer to them."""

from __future__ import annotations

from ...catalog import dialect_of
from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir import attributes as a
from ...ir import llvm_types as llvm
from ...ir.types import FloatType, differ
from ...problems import Code
from ...syntax.shape import Shape
from .branch_rules import defining_op

_ADDRESSABLE = ("llvm.mlir.global", "llvm.mlir.alias", "llvm.func", "llvm.mlir.ifunc")
_IFUNC_LINKAGES = ("private", "internal", "linkonce", "weak", "linkonce_odr", "weak_odr", "external")
_HARMLESS = ("llvm.sdiv", "llvm.udiv", "llvm.inline_asm")  # without effects, though they cannot be speculated


def check_comdat(op: Operation) -> None:
    if op.shape.has("comdat"):
        selector, certain = op.find_symbol(op.shape.attributes["comdat"])  # type: ignore[arg-type]
        if certain and (not selector or selector.name != "llvm.comdat_selector"):
            raise op.plain_error("expected comdat symbol", Code.UNDEFINED_SYMBOL, "comdat")


@context_rule("llvm.comdat")
def _holds_selectors(op: Operation) -> None:
    for item in op.regions[0].items:
        if isinstance(item, Operation) and item.shape.spec and item.name != "llvm.comdat_selector":
            raise item.plain_error("only comdat selector symbols can appear in a comdat region", Code.PARENT)


@context_rule("llvm.mlir.global", "llvm.linker_options", "llvm.module_flags")
def _at_module_level(op: Operation) -> None:
    parent = op.parent
    if parent and parent.shape.spec and not (parent.has_trait("SymbolTable") and parent.has_trait("Isolated")):
        raise op.error("must appear at the module level", Code.PARENT)


@rule("llvm.mlir.global", "llvm.mlir.alias")
def _type_has_values(op: Shape) -> None:
    name, noun = ("global_type", "global") if op.name == "llvm.mlir.global" else ("alias_type", "global alias")
    if not llvm.is_llvm_outer(type_ := op.value(name)) or type_ in llvm.VALUELESS:
        raise op.error(f"expects type to be a valid element type for an LLVM {noun}", Code.ATTRIBUTE, name)


def _is_zero(value: a.Attribute) -> bool:
    if isinstance(value, a.DenseElementsAttr) and isinstance(element := value.type.element, FloatType):
        return not any(map(element.format.decode, value.value))
    if isinstance(value, a.DenseElementsAttr):
        return all(number == 0 for number in value.value)
    if isinstance(value, a.SparseElementsAttr):
        return _is_zero(value.values)
    if isinstance(value, a.ArrayAttr):
        return all(map(_is_zero, value.value))
    return isinstance(value, a.IntegerAttr | a.FloatAttr) and not value.value


@rule("llvm.mlir.global")
def _global_value(op: Shape) -> None:
    type_, value, linkage = op.value("global_type"), op.attributes.get("value"), op.value("linkage")
    if isinstance(value, a.StringAttr) and not llvm.holds_string(type_, value.value):
        message = "requires an i8 array type of the length equal to that of the string attribute"
        raise op.error(message, Code.TYPE_MISMATCH, "value")
    if isinstance(type_, llvm.TargetType):
        if not type_.is_spirv:
            raise op.error("this target extension type cannot be used in a global", Code.ATTRIBUTE, "global_type")
        if value:
            message = "global with target extension type can only be initialized with zero-initializer"
            raise op.error(message, Code.ATTRIBUTE, "value")
    if linkage == "common" and value and not _is_zero(value):
        raise op.error("expected zero value for 'common' linkage", Code.ATTRIBUTE, "value")
    if linkage == "appending" and not isinstance(type_, llvm.ArrayType):
        raise op.error("expected array type for 'appending' linkage", Code.ATTRIBUTE, "linkage")
    if op.has("alignment") and (op.value("alignment") % 2**64).bit_count() != 1:
        raise op.plain_error("alignment attribute is not a power of 2", Code.ATTRIBUTE, "alignment")


@rule("llvm.mlir.global")
def _global_metadata(op: Shape) -> None:
    if not (op.has("associated") or op.has("absolute_symbol")) or not op.since("2026-11"):
        return
    if op.value("associated") == op.value("sym_name"):
        raise op.error("associated cannot refer to the global itself", Code.ATTRIBUTE, "associated")
    if (bounds := op.value("absolute_symbol")) is None:
        return
    if not bounds or len(bounds) % 2:
        fault = "must contain one or more integer range pairs"
    elif not all(isinstance(bound, a.IntegerAttr) for bound in bounds):
        fault = "operands must be integers"
    elif any(lower.type is not upper.type for lower, upper in zip(bounds[::2], bounds[1::2], strict=True)):
        fault = "range pair types must match"
    else:
        return
    raise op.error(f"absolute_symbol {fault}", Code.ATTRIBUTE, "absolute_symbol")


def _initializer_return(op: Operation) -> Operation | None:
    block = op.regions[0].first_block
    last = block and block.terminator
    return last if last and last.name == "llvm.return" and last.shape.sound else None


def _has_effects(op: Operation) -> bool:
    if op.name == "func.call" or op.shape.has("has_side_effects"):
        return True
    return (
        op.shape.sound
        and dialect_of(op.name) == "llvm"
        and not op.has_trait("Speculatable")
        and op.name not in _HARMLESS
    )


def _check_initializer(op: Operation, complaint: str) -> None:
    for block in op.regions[0].blocks:
        if (last := block.terminator) and last.shape.sound and last.name != "llvm.return":
            raise op.error(f"expects regions to end with 'llvm.return', found '{last.name}'", Code.TERMINATOR)
        for inner in filter(_has_effects, block.operations):
            raise inner.plain_error(f"ops with side effects {complaint} initializers")


@context_rule("llvm.mlir.global")
def _global_initializer(op: Operation) -> None:
    check_comdat(op)
    if returned := _initializer_return(op):
        found, wanted = returned.shape.type("arg"), op.shape.value("global_type")
        if not returned.shape.has("arg"):
            raise op.error("initializer region cannot return void", Code.REGION)
        if differ(found, wanted):
            message = f"initializer region type '{found}' does not match global type '{wanted}'"
            raise op.error(message, Code.TYPE_MISMATCH)
    _check_initializer(op, "not allowed in global")
    if returned and op.shape.has("value"):
        raise op.error("cannot have both initializer value and region", Code.REGION, "value")


@rule("llvm.mlir.alias", "llvm.mlir.ifunc")
def _indirect_linkage(op: Shape) -> None:
    linkage, is_alias = op.value("linkage"), op.name == "llvm.mlir.alias"
    if linkage not in _IFUNC_LINKAGES and not (is_alias and linkage == "available_externally"):
        plural, last = (
            ("aliases", "external or available_externally") if is_alias else ("ifuncs", "or external linkage")
        )
        options = ", ".join((*_IFUNC_LINKAGES[:-1], last))
        message = f"'{linkage}' linkage not supported in {plural}, available options: {options}"
        raise op.error(message, Code.ATTRIBUTE, "linkage")


@context_rule("llvm.mlir.alias")
def _alias_initializer(op: Operation) -> None:
    if (returned := _initializer_return(op)) and not isinstance(returned.shape.type("arg"), llvm.PointerType):
        raise op.error("initializer region must always return a pointer", Code.REGION)
    _check_initializer(op, "are not allowed in alias")


def _addressed(op: Operation | None) -> Operation | None:
    if not op or op.name != "llvm.mlir.addressof" or not op.shape.sound:
        return None
    target, _ = op.find_symbol(op.shape.attributes["global_name"])  # type: ignore[arg-type]
    return target if target and target.shape.sound else None


@context_rule("llvm.mlir.ifunc")
def _resolver(op: Operation) -> None:
    resolver, seen = op.require_symbol("resolver", "must have a function resolver"), set()
    while resolver and resolver.name == "llvm.mlir.alias" and resolver not in seen:
        seen.add(resolver)
        returned = _initializer_return(resolver)
        resolver = returned and _addressed(defining_op(next(iter(returned.operands("arg")), None)))
    if not resolver:
        return
    if resolver.name != "llvm.func":
        message = "must have a function resolver"
    elif not resolver.regions[0].block_count or resolver.shape.value("linkage") == "available_externally":
        message = "resolver must be a definition"
    elif not isinstance(resolver.shape.value("function_type").result, llvm.PointerType):
        message = "resolver must return a pointer"
    elif op.shape.value("resolver_type") is not llvm.PointerType(op.shape.value("address_space")):
        message = "resolver has incorrect type"
    else:
        return
    raise op.error(message, Code.ATTRIBUTE, "resolver")


@context_rule("llvm.mlir.addressof")
def _address_of_a_global(op: Operation) -> None:
    message = (
        "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or 'llvm.mlir.ifunc'"
    )
    if not (target := op.require_symbol("global_name", message)):
        return
    if target.name not in _ADDRESSABLE:
        raise op.error(message, Code.UNDEFINED_SYMBOL, "global_name")
    returned = _initializer_return(target) if target.name == "llvm.mlir.alias" else None
    pointer = returned and returned.shape.type("arg")
    if target.name == "llvm.mlir.global":
        pointer = llvm.PointerType(target.shape.value("addr_space"))
    if isinstance(pointer, llvm.PointerType) and op.shape.type("res") is not pointer:
        message = "pointer address space must match address space of the referenced global or alias"
        raise op.error(message, Code.TYPE_MISMATCH, "global_name")


@context_rule("llvm.dso_local_equivalent")
def _equivalent_of_a_function(op: Operation) -> None:
    at, message = "function_name", "must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'"
    if not (target := op.require_symbol(at, message)):
        return
    if target.name == "llvm.mlir.alias":
        addressed = (_addressed(item) for item in target.regions[0].items if isinstance(item, Operation))
        if any(each and each.name == "llvm.mlir.global" for each in addressed):
            raise op.error("must reference an alias to a function", Code.UNDEFINED_SYMBOL, at)
    elif target.name != "llvm.func":
        raise op.error(message, Code.UNDEFINED_SYMBOL, at)
    if target.shape.value("linkage") == "extern_weak":
        raise op.error("target function with 'extern_weak' linkage not allowed", Code.ATTRIBUTE, at)


@context_rule("llvm.mlir.global_ctors", "llvm.mlir.global_dtors")
def _constructors_and_destructors(op: Operation) -> None:
    at = op.name.removeprefix("llvm.mlir.global_")
    references, priorities, data = map(op.shape.value, (at, "priorities", "data"))
    if not all(isa(element, "#flat symbol", "#llvm.zero") for element in data):
        raise op.plain_error("data element must be symbol or #llvm.zero", Code.ATTRIBUTE, "data")
    if not len(references) == len(priorities) == len(data):
        raise op.plain_error(f"{at}, priorities, and data must have the same number of elements", Code.ATTRIBUTE, at)
    for reference in references:
        function, certain = op.find_symbol(reference)
        if certain and (not function or function.name != "llvm.func"):
            raise op.error(f"'{reference.value}' does not reference a valid LLVM function", Code.UNDEFINED_SYMBOL, at)
        if function and function.shape.sound and not function.regions[0].block_count:
            raise op.error(f"'{reference.value}' does not have a definition", Code.UNDEFINED_SYMBOL, at)
