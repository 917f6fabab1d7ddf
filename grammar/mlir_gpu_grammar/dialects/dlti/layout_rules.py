"""What a module's data layout may say, alone and inside another module's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...catalog import dialect_of
from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import attribute_rule, context_rule
from ...ir.attributes import Attribute, DenseElementsAttr, DialectAttr, IntegerAttr, string_attr
from ...ir.llvm_types import ArrayType, PointerType, StructType
from ...ir.types import I64, INDEX, Type
from ...problems import Code
from ...syntax.form import OpForm
from ...syntax.shape import Shape
from .entries import entries_of

_SPEC = "dlti.dl_spec"
_ATTRIBUTES = (_SPEC, "dlti.target_system_spec", "dlti.map")  # each holds the attribute of the same name
_LAYOUT_OWNERS = ("builtin.module", "gpu.module")
_FREE_ENTRIES = {
    *(f"dlti.{space}_memory_space" for space in ("default", "alloca", "program", "global")),
    *("dlti.stack_alignment", "dlti.function_pointer_alignment", "dlti.legal_int_widths", "dlti.mangling_mode"),
}
_DEFAULT_POINTER = (64, 8)  # the size and alignment that MLIR compares with for an address space without an entry
_UNDER_ALIGNED = "preferred alignment is expected to be at least as large as ABI alignment"


@attribute_rule("dlti")
def _dialect_attribute(op: Shape, name: str) -> None:
    attribute = op.attributes[name]
    if name not in _ATTRIBUTES:
        raise op.plain_error(f"attribute '{name}' not supported by dialect", Code.ATTRIBUTE, name)
    if not isinstance(attribute, DialectAttr) or attribute.name != name:
        raise op.plain_error(f"'{name}' is expected to be a #{name} attribute", Code.ATTRIBUTE, name)
    if name == _SPEC and op.name in _LAYOUT_OWNERS:
        # MLIR looks at the types before the names.
        for key, value in sorted(entries_of(attribute).items(), key=lambda entry: isinstance(entry[0], str)):
            for fault in _name_faults(key, value) if isinstance(key, str) else _type_faults(key, value):
                raise op.plain_error(fault, Code.ATTRIBUTE, name)


def _name_faults(name: str, value: Attribute) -> Iterator[str]:
    if name == "dlti.endianness":
        if value not in (string_attr("big"), string_attr("little")):
            yield f"'{name}' data layout entry is expected to be either 'big' or 'little'"
    elif "." in name and dialect_of(name) == "dlti" and name not in _FREE_ENTRIES:
        yield f"unknown data layout entry name: {name}"
    elif "." in name and dialect_of(name) == "builtin":  # other dialects count only once something has loaded them
        yield "the 'builtin' dialect does not support identifier data layout entries"


def _numbers(value: Attribute | None) -> tuple[int, ...]:
    return value.elements if isinstance(value, DenseElementsAttr) and isa(value, "#dense integers") else ()


def _type_faults(type_: Type, value: Attribute) -> Iterator[str]:
    numbers = _numbers(value)
    are_i64 = isinstance(value, DenseElementsAttr) and value.type.element is I64
    expected = f"expected layout attribute for '{type_}' to be a dense integer elements attribute"
    if type_ is INDEX:
        if not isinstance(value, IntegerAttr):
            yield "expected integer attribute in the data layout entry for 'index'"
    elif isa(type_, "integer", "float"):
        entry = f"data layout entry #dlti.dl_entry<{type_}, {value}>"
        if not are_i64:
            yield f"expected a dense i64 elements attribute in the {entry}"
        elif len(numbers) not in (1, 2):
            yield f"expected 1 or 2 elements in the {entry}"
        elif numbers[-1] < numbers[0]:
            yield f"preferred alignment is expected to be greater than or equal to the abi alignment in {entry}"
    elif isinstance(type_, PointerType):
        if len(numbers) not in (3, 4):
            yield f"{expected} with 3 or 4 elements"
        elif not are_i64:
            yield f"expected i64 parameters for '{type_}'"
        elif numbers[2] < numbers[1]:
            yield _UNDER_ALIGNED
    elif isinstance(type_, StructType):
        if len(numbers) not in (1, 2):
            yield f"{expected} of 1 or 2 elements"
        elif not are_i64:
            yield f"expected i64 entries for '{type_}'"
        elif type_ not in (StructType(()), StructType((), True)):
            yield f"unexpected layout attribute for struct '{type_}'"
        elif numbers[-1] < numbers[0]:
            yield _UNDER_ALIGNED
    elif not type_.text.startswith("!"):
        yield "unexpected data layout for a built-in type"
    elif not isinstance(type_, ArrayType):
        yield "data layout specified for a type that does not support it"


def _layout(op: OpForm) -> dict[Type | str, Attribute]:
    spec = op.attributes.get(_SPEC)
    usable = op.name in _LAYOUT_OWNERS and isinstance(spec, DialectAttr) and spec.name == _SPEC and not spec.foreign
    return entries_of(spec) if usable and isinstance(spec, DialectAttr) else {}


@context_rule(*_LAYOUT_OWNERS)
def _combines_with_enclosing_layouts(op: Operation) -> None:
    if not (inner := _layout(op.shape)):
        return
    outer: dict[Type | str, Attribute] = {}
    for ancestor in op.ancestors():
        outer = _layout(ancestor.shape) | outer
    if not all(_may_override(outer, key, value) for key, value in inner.items()):
        raise op.plain_error("data layout does not combine with layouts of enclosing ops", Code.ATTRIBUTE, _SPEC)


def _may_override(outer: Mapping[Type | str, Attribute], key: Type | str, value: Attribute) -> bool:
    if isinstance(key, str):
        return outer.get(key, value) is value
    if not isinstance(key, PointerType) or not any(isinstance(each, PointerType) for each in outer):
        return True
    old, new = _numbers(outer[key]) if key in outer else _DEFAULT_POINTER, _numbers(value)
    return min(len(old), len(new)) < 2 or not new[1] or (old[0] == new[0] and old[1] % new[1] == 0)
