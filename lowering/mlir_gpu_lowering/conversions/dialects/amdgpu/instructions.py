"""Makes rocdl ops, whose immediate arguments are operands in one MLIR version and attributes in another."""

from __future__ import annotations

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import Constraint, EnumSpec, OpSpec, ValueSpec
from mlir_gpu_grammar.ir.attributes import Attribute, integer_attr
from mlir_gpu_grammar.ir.types import I32, Type

from ....ir import LimitError, Op, Value
from ...converter import Converter


def perform(converter: Converter, name: str, results: list[Type], *operands: Value, **rest: Value | int) -> list[Value]:
    """`rest` goes by the newest names, in the intrinsic's order. What is no attribute in this version is an operand."""
    spec, values, attributes = spec_of(converter, name), list(operands), {}
    for key, given in rest.items():
        if isinstance(given, Value):
            values.append(given)
        elif key in spec.attributes:
            attributes[key] = _immediate(converter, spec.attributes[key].constraint, given)
        else:
            values.append(converter.constant(I32, given))
    groups = {group: values if group == "args" else [values[at]] for at, group in enumerate(spec.operands)}
    return converter.create(spec.name, groups, results, (), **attributes).results


def compute(converter: Converter, name: str, result: Type, *operands: Value, **rest: Value | int) -> Value:
    return perform(converter, name, [result], *operands, **rest)[0]


def spec_of(converter: Converter, name: str) -> OpSpec:
    if (spec := converter.catalog.op(f"rocdl.{name}")) is None:
        raise LimitError(f"it becomes 'rocdl.{name}', which MLIR {converter.catalog.version} does not have")
    return spec


def flags_of(converter: Converter, name: str, **flags: bool) -> dict[str, bool]:
    """The flags that are set, all of which the instruction must have."""
    chosen = {flag: True for flag, value in flags.items() if value}
    if missing := chosen.keys() - spec_of(converter, name).attributes.keys():
        raise LimitError(f"it becomes 'rocdl.{name}', which has no '{min(missing)}'")
    return chosen


def enum_number(converter: Converter, op: Op, attribute: str) -> int:
    assert op.form.spec
    _, enum = _enum_attribute(converter.catalog, op.form.spec.attributes[attribute].constraint)
    return enum.number(op.form.value(attribute))


def _enum_attribute(catalog: Catalog, constraint: Constraint) -> tuple[ValueSpec, EnumSpec]:
    wrapper = catalog.value(constraint.syntax)
    assert wrapper
    return wrapper, catalog.enum(wrapper.parameters["value"].detail)


def _immediate(converter: Converter, constraint: Constraint, number: int) -> Attribute:
    if not constraint.syntax.startswith("#"):
        return integer_attr(constraint.literal_type or I32, int(number))
    wrapper, enum = _enum_attribute(converter.catalog, constraint)
    keywords = enum.written(enum.keywords(number))
    body = f"<{keywords}>" if "<" in wrapper.format else f" {keywords}"
    return converter.attribute(f"#rocdl<{wrapper.name.removeprefix('#rocdl.')}{body}>")
