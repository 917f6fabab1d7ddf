"""MLIR's calling convention: a memref is passed field by field, and several results come back in one struct."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.types import MemRefType, Type
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import Block, LoweringError, Op, Region, Value
from .converter import Converter, Values
from .descriptors import Descriptor, describe_static
from .types import fields_of, llvm_type, packed, parameter_types, signature_of, uses_bare_pointers
from .unranked import moved_to_heap, moved_to_stack

Attributes = Mapping[str, a.Attribute]
# Given a memref parameter's attributes and the types that it is passed as, the attributes of each of those.
Spread = Callable[[Attributes, Sequence[Type]], Sequence[Attributes]]


def define_function(
    converter: Converter,
    op: Op,
    attributes: Attributes,
    extra_arguments: Callable[[], Values] = tuple,
    spread: Spread | None = None,
) -> Op:
    """The `llvm.func` for an op with a name, a function type and a body.

    `extra_arguments` runs at the top of the body, and gives the entry block's arguments that are not parameters.
    """
    form, bare = op.form, uses_bare_pointers(op.form)
    source, signature = form.value("function_type"), signature_of(form)

    def prologue() -> Block:
        entry = converter.start(Block(signature.inputs))
        waiting, values = list(entry.arguments), []
        for type_ in source.inputs:
            count = len(parameter_types(type_, bare))
            values.append(assembled(converter, type_, waiting[:count], bare))
            del waiting[:count]
        for old, new in zip(op.regions[0].blocks[0].arguments, [*values, *extra_arguments()], strict=True):
            converter.retype([old])
            converter.replace(old, new)
        return entry

    own = {
        "sym_name": form.attributes["sym_name"],
        "function_type": a.TypeAttr(signature),
        **signature_attributes(form, source.inputs, source.results, bare, spread),
    }
    body = converter.convert_region(op.regions[0], prologue) if op.regions[0].blocks else Region([])
    return add_function(converter, {**attributes, **own}, body)


def add_function(converter: Converter, attributes: Mapping[str, a.Attribute | None], body: Region) -> Op:
    """`body` is already converted."""
    function = converter.create("llvm.func", {}, (), (), **attributes)
    function.regions = [body]
    return function


def discardable_attributes(form: OpForm) -> dict[str, a.Attribute]:
    """Those that the op does not declare."""
    assert form.spec
    return {name: value for name, value in form.attributes.items() if name not in form.spec.attributes}


def check_carried_over(converter: Converter, written: Attributes) -> None:
    """On the `llvm.func`, an attribute that was only a note may have a meaning, and so must be of the right kind."""
    spec = converter.catalog.op("llvm.func")
    assert spec
    for name in sorted(written.keys() & spec.attributes.keys()):
        constraint, value = spec.attributes[name].constraint, written[name]
        if not constraint.holds(value) or (constraint.enum and not _is_case(converter, constraint.enum, value)):
            raise LoweringError(f"as an attribute of 'llvm.func', '{name}' must be: {constraint.summary}")


def _is_case(converter: Converter, enum: str, value: a.Attribute) -> bool:
    return isinstance(value, a.IntegerAttr) and value.value in converter.catalog.enum(enum).cases.values()


def signature_attributes(
    form: OpForm, inputs: Sequence[Type], results: Sequence[Type], bare: bool, spread: Spread | None = None
) -> dict[str, a.Attribute | None]:
    """Of a function or a call. Packed results lose theirs, and so does a memref passed in parts, without `spread`."""
    parameters: list[Attributes] = []
    for type_, written in zip(inputs, written_attributes(form, "arg_attrs", len(inputs)), strict=True):
        types = parameter_types(type_, bare)
        if spread and isinstance(type_, MemRefType):
            parameters += spread(written, types)
        else:
            parameters += [written] if len(types) == 1 else [{}] * len(types)
    returned = written_attributes(form, "res_attrs", 1) if len(results) == 1 else []
    return {"arg_attrs": attribute_list(parameters), "res_attrs": attribute_list(returned)}


def written_attributes(form: OpForm, name: str, count: int) -> list[Attributes]:
    """Those of each parameter or result, with the types of `llvm.byval` and the like converted."""
    return [
        {
            key: a.TypeAttr(llvm_type(value.value))
            if key.startswith("llvm.") and isinstance(value, a.TypeAttr)
            else value
            for key, value in each.entries
        }
        for each in form.value(name) or [a.dictionary_attr({})] * count
    ]


def attribute_list(dictionaries: Sequence[Attributes]) -> a.ArrayAttr | None:
    return a.ArrayAttr(tuple(map(a.dictionary_attr, dictionaries))) if any(dictionaries) else None


def expanded(converter: Converter, value: Value, bare: bool = False) -> list[Value]:
    """The arguments that a value is passed as."""
    if not isinstance(value.source_type, MemRefType):
        return [value]
    if bare:
        return [Descriptor(converter, value).aligned()]
    return [converter.extract(value, *position) for position, _ in fields_of(value.type)]


def assembled(converter: Converter, type_: Type, parts: Values, bare: bool = False) -> Value:
    """The reverse of `expanded`."""
    if not isinstance(type_, MemRefType):
        return parts[0]
    if bare:
        return describe_static(converter, type_, parts[0])
    value = converter.poison(type_)
    for (position, _), part in zip(fields_of(value.type), parts, strict=True):
        value = converter.insert(value, part, *position)
    return value


def return_values(converter: Converter, values: Values) -> None:
    """Ends the current block of the function in hand."""
    bare = uses_bare_pointers(converter.root.form)
    parts = [_leaving(converter, value, bare) for value in values]
    if len(parts) > 1:
        struct = converter.poison(packed([part.type for part in parts]))
        for at, part in enumerate(parts):
            struct = converter.insert(struct, part, at)
        parts = [struct]
    converter.create("llvm.return", {"arg": parts})


def received(converter: Converter, returned: Values, types: Sequence[Type], bare: bool) -> list[Value]:
    """The values of these source types that a call's result, if it has one, holds."""
    parts = [converter.extract(returned[0], at) for at in range(len(types))] if len(types) > 1 else returned
    return [_arriving(converter, part, type_, bare) for part, type_ in zip(parts, types, strict=True)]


def _leaving(converter: Converter, value: Value, bare: bool) -> Value:
    if not isinstance(type_ := value.source_type, MemRefType):
        return value
    if type_.ranked:
        return Descriptor(converter, value).aligned() if bare else value
    return moved_to_heap(converter, value)


def _arriving(converter: Converter, value: Value, type_: Type, bare: bool) -> Value:
    if not isinstance(type_, MemRefType):
        return value
    if type_.ranked:
        return describe_static(converter, type_, value) if bare else value
    return moved_to_stack(converter, converter.viewed_as(value, type_))
