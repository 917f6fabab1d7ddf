"""Takes a draft one version on. Whatever follows from comparing the op's two catalog entries is done here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.catalog.specs import Argument, OpSpec
from mlir_gpu_grammar.ir.attributes import FALSE, TRUE, Attribute, DialectAttr, IntegerAttr, integer_attr
from mlir_gpu_grammar.ir.types import I32
from mlir_gpu_grammar.syntax.form import OpForm

from .changes import changes_to
from .draft import Draft
from .values import NoEquivalentError, ValueStep, built, keywords_in, wrapped_enum

T = TypeVar("T")

# Versions whose ops do not declare these still read them, from the attribute dictionary.
_READ_UNDECLARED = ("sym_name", "sym_visibility", "workgroup_attributions")


def advance(draft: Draft, step: ValueStep) -> None:
    before = draft.form(step.source)
    for change in changes_to(draft.name, step.source, step.target):
        change(draft, before)
    old, new = before.spec, catalog(step.target).op(draft.name)
    assert old
    if new is None:
        raise NoEquivalentError("that version lacks this op")
    if "args" in old.operands and "args" not in new.operands:
        _name_arguments(draft, new)
    _exchange_immediates(draft, before, new, step)
    if "args" in new.operands and "args" not in old.operands:
        draft.operands = {"args": [operand for name in _argument_names(old) for operand in draft.operands[name]]}
    draft.attributes, draft.settled = _attributes(draft, before, new, step) | draft.settled, {}
    operands = _regrouped(draft.operands, new.operands, "operand")
    draft.operands = {name: [each._replace(type=step(each.type)) for each in group] for name, group in operands.items()}
    results = _regrouped(draft.results, new.results, "result")
    draft.results = {name: list(map(step, types)) for name, types in results.items()}


def _regrouped(groups: dict[str, list[T]], declared: Mapping[str, Argument], noun: str) -> dict[str, list[T]]:
    """A name that went is taken to be renamed to a required one that came."""
    gone = [name for name in groups if name not in declared and groups[name]]
    came = [name for name in declared if name not in groups and declared[name].arity != "?"]
    if len(gone) > len(came):
        raise NoEquivalentError(f"it has no {noun} '{gone[len(came)]}' there")
    renamed = dict(zip(came, gone, strict=False))
    return {name: groups.get(renamed.get(name, name), []) for name in declared}


# Operands in one version that are attributes in the other


def _argument_names(spec: OpSpec) -> list[str]:
    """In the order that its intrinsic takes them."""
    names = list(spec.operands)
    for name, position in sorted(spec.intrinsic.immediates.items() if spec.intrinsic else (), key=lambda at: at[1]):
        names.insert(position, name)
    return names


def _name_arguments(draft: Draft, new: OpSpec) -> None:
    names, arguments = _argument_names(new), draft.operands["args"]
    if len(names) != len(arguments):
        raise NoEquivalentError(f"it has {len(arguments)} operands, where its intrinsic takes {len(names)}")
    draft.operands = {name: [argument] for name, argument in zip(names, arguments, strict=True)}


def _exchange_immediates(draft: Draft, before: OpForm, new: OpSpec, step: ValueStep) -> None:
    for name in [name for name in draft.operands if name in new.attributes]:
        (operand,) = draft.operands.pop(name)
        if (number := draft.constant(operand)) is None:
            raise NoEquivalentError(f"'{name}' is an attribute there, and {operand.text} is not a constant")
        draft.settled[name] = _from_number(number, new.attributes[name], step.target)
    assert before.spec
    listed = _argument_names(before.spec) if "args" in new.operands else new.operands
    for name in (name for name in listed if name in before.spec.attributes):
        number = _number(draft.attributes.pop(name, None) or _default(before, name, step.source), step.source)
        draft.operands[name] = [draft.add_constant(integer_attr(I32, number))]


# Attributes


def _attributes(draft: Draft, before: OpForm, new: OpSpec, step: ValueStep) -> dict[str, Attribute]:
    assert before.spec
    old, attributes = before.spec.attributes, {}
    for name, value in draft.attributes.items():
        if name in old and name in new.attributes:
            attributes[name] = _retyped(value, old[name], new.attributes[name], step)
        elif name not in old or name in _READ_UNDECLARED:
            attributes[name] = step(value)
        elif before.is_set(name):
            raise NoEquivalentError(f"it has no attribute '{name}' there")
    after = OpForm(new.name, new)
    for name in (old.keys() & new.attributes.keys()) - attributes.keys() - draft.settled.keys():
        if old[name].default not in (None, new.attributes[name].default):
            value = _retyped(_default(before, name, step.source), old[name], new.attributes[name], step)
            if after.default(name) is None or value is not _default(after, name, step.target):
                attributes[name] = value
    return attributes


def _retyped(value: Attribute, old: Argument, new: Argument, step: ValueStep) -> Any:
    wanted = new.constraint
    if wanted is old.constraint or wanted.enum:
        return step(value)
    was_enum = isinstance(value, DialectAttr) and wrapped_enum(f"#{value.name}", step.source)
    if isinstance(value, DialectAttr) and was_enum and (enum := wrapped_enum(wanted.syntax, step.target)):
        return built(wanted.syntax, {"value": keywords_in(enum, value.value)}, step.target)
    if wanted.literal_type and (was_enum or isinstance(value, IntegerAttr)):
        return _from_number(_number(value, step.source), new, step.target)
    return step(value)


def _default(form: OpForm, name: str, version: str) -> Any:
    assert form.spec
    declared, plain = form.spec.attributes[name], form.default(name)
    if declared.constraint.enum:
        plain = catalog(version).enum(declared.constraint.enum).number(plain)
    elif wrapped_enum(declared.constraint.syntax, version):
        return built(declared.constraint.syntax, {"value": plain}, version)
    return (FALSE, TRUE)[plain] if isinstance(plain, bool) else _from_number(plain, declared, version)


def _number(value: Any, version: str) -> int:
    enum = wrapped_enum(f"#{value.name}", version) if isinstance(value, DialectAttr) else None
    return enum.number(value.value) if enum else int(value.value)


def _from_number(number: int, declared: Argument, version: str) -> Any:
    constraint = declared.constraint
    if constraint.enum or not (enum := wrapped_enum(constraint.syntax, version)):
        attribute = integer_attr(constraint.literal_type or I32, number)
        if attribute.value != number and attribute.value % 2**32 != number:
            raise NoEquivalentError(f"'{declared.name}' cannot be {number} there")
        return attribute
    if (keywords := enum.keywords(number)) is None:
        raise NoEquivalentError(f"'{declared.name}' is written with keywords there, and none means {number}")
    return built(constraint.syntax, {"value": keywords}, version)
