"""Checks an op alone against its catalog entry, then against its dialect's rules, in MLIR's order and words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from .. import hooks
from ..catalog import DIALECTS, dialect_of
from ..catalog.predicates import evaluate, isa
from ..catalog.specs import Argument, OpSpec, Relation
from ..ir.attributes import Attribute, DenseArrayAttr, DialectAttr, IntegerAttr
from ..ir.types import DYNAMIC, I32, TOKEN, ShapedType, TensorType, Type, VectorType, element_of
from ..problems import Code
from ..syntax.form import even_groups, groups_of
from ..syntax.shape import Shape


def verify_alone(op: Shape) -> None:
    """Raises the first error, since each check relies on those before it."""
    if spec := op.spec:
        _check_structure(op, spec)
        _check_attributes(op, spec)
        _check_types(op, "operand", spec.operands, op.operand_groups, op.operand_types)
        _check_types(op, "result", spec.results, op.result_groups, op.result_types)
        if TOKEN in op.operand_types or TOKEN in op.result_types:
            _check_tokens(op)
        inherent = (value for name, value in op.attributes.items() if name in spec.attributes)
        if any(part.foreign for part in (*op.operand_types, *op.result_types, *inherent)):
            return
        for relation in spec.relations:
            if not _holds(op, relation):
                raise op.error(f"failed to verify that {relation.summary}", Code.TYPE_MISMATCH)
        for trait, check in _TRAITS.items():
            if trait in spec.traits:
                check(op)
        for rule in hooks.rule.all(op.name):
            rule(op)
        op.sound = True
    for name, value in op.attributes.items():
        if "." in name and dialect_of(name) in DIALECTS and not value.foreign:
            for attribute_rule in hooks.attribute_rule.all(dialect_of(name)):
                attribute_rule(op, name)


def _check_structure(op: Shape, spec: OpSpec) -> None:
    _check_count(op, "region", [blocks.endswith("*") for blocks in spec.regions.values()], len(op.regions))
    op.result_groups = _groups(op, "result", spec.results, op.result_groups, len(op.result_types))
    _check_count(op, "successor", [bool(arity) for arity in spec.successors.values()], len(op.successors))
    op.operand_groups = _groups(op, "operand", spec.operands, op.operand_groups, len(op.operand_types))


def _check_count(op: Shape, noun: str, flexible: Sequence[bool], found: int) -> None:
    fixed = flexible.count(False)
    if found == fixed or (found > fixed and any(flexible)):
        return
    if any(flexible):
        message = f"expected {fixed} or more {noun}s" + f", but found {found}" * (noun == "operand")
    elif noun == "successor":
        message = f"requires {fixed} successor{'s' * (fixed != 1)} but found {found}"
    elif fixed < 2:
        one = "a single" if noun == "operand" else "one"
        message = f"requires {one} {noun}" if fixed else f"requires zero {noun}s"
    else:
        message = f"expected {fixed} {noun}s" + f", but found {found}" * (noun == "operand")
    raise op.error(
        message, {"operand": Code.OPERAND, "result": Code.RESULT, "region": Code.REGION}.get(noun, Code.BRANCH)
    )


def _groups(
    op: Shape, noun: str, declared: Mapping[str, Argument], parsed: dict[str, slice], count: int
) -> dict[str, slice]:
    """Which values belong to which name. A custom form has already said."""
    key, code = f"{noun}SegmentSizes", Code(noun)
    _check_count(op, noun, [bool(argument.arity) for argument in declared.values()], count)
    if not op.has_trait(f"AttrSized{noun.title()}Segments"):
        groups = parsed or even_groups(declared, count)
        if groups is None:
            raise op.error(f"has {count} {noun}s, which its variadic groups cannot share evenly", code)
        return groups
    sizes = op.attributes.pop(key, None) or op.attributes.pop(f"{noun}_segment_sizes", None)
    if parsed:
        return parsed
    sizes = sizes or DenseArrayAttr(I32, (0,) * len(declared))
    if not isinstance(sizes, DenseArrayAttr) or sizes.element is not I32:
        raise op.error(f"requires dense i32 array attribute '{key}'", code)
    if len(sizes.value) != len(declared):
        raise op.plain_error(f"size mismatch in attribute conversion: {len(sizes.value)} vs {len(declared)}", code)
    if min(sizes.value) < 0:
        raise op.error(f"'{key}' attribute cannot have negative elements", code)
    if sum(sizes.value) != count:
        raise op.error(
            f"{noun} count ({count}) does not match with the total size ({sum(sizes.value)}) "
            f"specified in attribute '{key}'",
            code,
        )
    return groups_of(dict(zip(declared, sizes.value, strict=True)))


def _check_attributes(op: Shape, spec: OpSpec) -> None:
    assert op.environment
    if spec.handwritten_syntax and not op.generic:
        _drop_other_kinds(op, spec)
    if missing := [
        name for name, declared in spec.attributes.items() if declared.required and name not in op.attributes
    ]:
        raise op.error(f"requires attribute '{min(missing)}'", Code.ATTRIBUTE)
    for name, declared in spec.attributes.items():
        attribute = op.attributes.get(name)
        if (
            declared.constraint.keyword
            and isinstance(attribute, DialectAttr)
            and f"#{attribute.name}" == declared.constraint.syntax
        ):
            op.attributes[name] = IntegerAttr(
                I32, op.environment.enum(declared.constraint.enum).number(attribute.value)
            )
    op.name_enums(op.environment.enum)
    for name, attribute in op.attributes.items():
        if name in spec.attributes and not attribute.foreign and not _fits(op, spec.attributes[name], attribute):
            summary = spec.attributes[name].constraint.summary
            message = f"'{op.name}' op attribute '{name}' failed to satisfy constraint: {summary}"
            in_attr_dict = not op.generic and not spec.handwritten_syntax and name not in op.attribute_spans
            raise op.plain_error(f"custom op '{op.name}' " * in_attr_dict + message, Code.ATTRIBUTE, name)
    for name, operand in spec.operands.items():
        if operand.sizes and sum(op.value(operand.sizes) or ()) != len(op.types(name)):
            raise op.error(
                f"{name} count ({len(op.types(name))}) does not match with the total size "
                f"({sum(op.value(operand.sizes) or ())}) specified in attribute '{operand.sizes}'",
                Code.OPERAND,
            )


def _drop_other_kinds(op: Shape, spec: OpSpec) -> None:
    """Where its parser is hand-written, MLIR silently forgets an op's own attribute that it cannot store."""
    for name in sorted(op.attributes.keys() & spec.attributes.keys()):
        attribute, constraint = op.attributes[name], spec.attributes[name].constraint
        if constraint.kind and not attribute.foreign and not isa(attribute, constraint.kind):
            op.warn(f"attribute '{name}' is ignored, since it must be {constraint.summary or constraint.kind}", name)
            del op.attributes[name]


def _fits(op: Shape, declared: Argument, attribute: Attribute) -> bool:
    constraint = declared.constraint
    if not constraint.enum:
        return constraint.holds(attribute)
    stored_right = isinstance(attribute, IntegerAttr) and attribute.type is constraint.literal_type
    return stored_right and op.value(declared.name) is not None


def _check_types(
    op: Shape, noun: str, declared: Mapping[str, Argument], groups: Mapping[str, slice], types: Sequence[Type]
) -> None:
    for name, argument in declared.items():
        start, stop = groups[name].start, groups[name].stop
        if (argument.arity == "?" and stop - start > 1) or (not argument.arity and stop - start != 1):
            allowed = "0 or 1 element" if argument.arity else "1 element"
            raise op.error(
                f"{noun} group starting at #{start} requires {allowed}, but found {stop - start}", Code(noun)
            )
        for at in range(start, stop):
            if not types[at].foreign and not argument.constraint.holds(types[at]):
                summary = "variadic of " * (argument.arity == "*") + argument.constraint.summary
                if "any type" in summary and op.since("2026-08"):
                    summary = summary.replace("any type", "any non-token type")
                span = op.uses[at].span if noun == "operand" else op.name_span
                raise op.error(f"{noun} #{at} must be {summary}, but got '{types[at]}'", Code(noun), span)


def _check_tokens(op: Shape) -> None:
    for verb, noun, types, trait in (
        ("consumes", "operand", op.operand_types, "TokenConsumer"),
        ("produces", "result", op.result_types, "TokenProducer"),
    ):
        if TOKEN in types and not op.has_trait(trait):
            raise op.error(f"{verb} token {noun} #{types.index(TOKEN)} but does not have the {trait}Trait", Code(noun))


def _holds(op: Shape, relation: Relation) -> bool:
    if relation.same:
        return len({type_ for name in relation.same for type_ in op.types(name)}) <= 1
    if relation.test:
        return bool(evaluate(relation.test, op))
    if not op.has(relation.source):
        return True
    derived = evaluate(relation.by, op.type(relation.source))
    found = op.types(relation.target)
    return found == list(derived) if isinstance(derived, tuple) else all(type_ is derived for type_ in found)


def compatible_shapes(types: Sequence[Type]) -> bool:
    """Whether all are scalars, or all are shaped with sizes that could be equal."""
    shaped = [type_ for type_ in types if isinstance(type_, ShapedType)]
    if len(shaped) not in (0, len(types)) or len({bool(getattr(type_, "scalable", ())) for type_ in shaped}) > 1:
        return False
    shapes = [type_.shape for type_ in shaped if type_.ranked]
    return len(set(map(len, shapes))) <= 1 and all(
        len(set(sizes) - {DYNAMIC}) <= 1 for sizes in zip(*shapes, strict=True)
    )


def _same_elements(types: Sequence[Type]) -> bool:
    return len(set(map(element_of, types))) <= 1


def _trait(test: Callable[[Sequence[Type]], bool], with_results: bool, message: str) -> Callable[[Shape], None]:
    def check(op: Shape) -> None:
        if not test(op.operand_types + op.result_types * with_results):
            raise op.error(message, Code.TYPE_MISMATCH)

    return check


def _check_elementwise(op: Shape) -> None:
    operands, results = (
        [type_ for type_ in types if isinstance(type_, VectorType | TensorType)]
        for types in (op.operand_types, op.result_types)
    )
    if results and not operands:
        raise op.error("if a result is non-scalar, then at least one operand must be non-scalar")
    if operands and not results:
        raise op.error("if an operand is non-scalar, then there must be at least one non-scalar result")
    if operands and len(results) != len(op.result_types):
        raise op.error("if an operand is non-scalar, then all results must be non-scalar")
    if len(set(map(type, operands + results))) > 1 or not compatible_shapes(operands + results):
        raise op.error("all non-scalar operands/results must have the same shape and base type")


_ALL = "for all operands and results"
_TRAITS: dict[str, Callable[[Shape], None]] = {
    "SameOperandsAndResultType": _trait(
        lambda types: _same_elements(types) and compatible_shapes(types), True, f"requires the same type {_ALL}"
    ),
    "SameTypeOperands": _trait(
        lambda types: len(set(types)) <= 1, False, "requires all operands to have the same type"
    ),
    "SameOperandsAndResultShape": _trait(compatible_shapes, True, f"requires the same shape {_ALL}"),
    "SameOperandsShape": _trait(compatible_shapes, False, "requires the same shape for all operands"),
    "SameOperandsAndResultElementType": _trait(_same_elements, True, f"requires the same element type {_ALL}"),
    "SameOperandsElementType": _trait(_same_elements, False, "requires the same element type for all operands"),
    "Elementwise": _check_elementwise,
}
