"""The `%values` that an op may use, those of the right type first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from mlir_gpu_grammar.catalog.predicates import evaluate
from mlir_gpu_grammar.catalog.specs import Constraint, OpSpec
from mlir_gpu_grammar.document.linking import defined_by
from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.types import UNKNOWN, Type
from mlir_gpu_grammar.syntax.op_parser import StatementParser
from mlir_gpu_grammar.syntax.shape import Parsed
from mlir_gpu_grammar.verify.values import obstacle_to

from ..op_syntax.calls import call_at, signature_of
from ..op_syntax.expected import part_at
from ..op_syntax.parts import Part, Place, place_of
from ..op_syntax.site import Site
from .items import LIMIT, Completion, Kind, detail

_RIGHT, _POSSIBLE, _UNKNOWN, _WRONG = range(4)
_MOST_TYPES, _PER_TYPE = 12, 5
_RETURNS = ("func.return", "llvm.return", "gpu.return")


def values(site: Site) -> list[Completion]:
    op, place = site.op, place_of(site)
    part = part_at(site, place) if site.sigil else place.at_cursor("%")
    if not op or (part and site.spec and site.spec.regions and part.name not in site.spec.operands):
        return []  # the op declares a name here
    fit = _fit(site, place, part)
    name, hash_, number = site.typed.partition("#")
    ranked = []
    for value, depth in _candidates(op, name or "%", fit).items():
        distance = op.head.order - value.owner.head.order
        for at, type_ in enumerate(value.types[:LIMIT]):
            if not hash_ or (value.name == name and str(at).startswith(number)):
                label = f"{value.name}#{at}" if len(value.types) > 1 or hash_ else value.name
                ranked.append(((fit(type_), value.guessed, distance < 0, depth, abs(distance)), label, type_, value))
    ranked.sort(key=lambda each: each[0])
    found: dict[str, Completion] = {}
    for _, label, type_, value in ranked:
        if label not in found and value.owner is not op and value.name != "%" and not obstacle_to(op, value):
            found[label] = Completion(label, Kind.VALUE, "" if type_ is UNKNOWN else detail(type_.text))
            if len(found) == LIMIT:
                break
    return list(found.values())


def _candidates(op: Operation, prefix: str, fit: Callable[[Type], int]) -> dict[Value, int]:
    """A bounded choice, with how many regions further out each is: the nearest, the best typed and the best named."""
    found: dict[Value, int] = {}
    for depth, user in enumerate((op, *op.ancestors())):
        if depth and user.has_trait("Isolated"):
            break
        region = user.region
        index, at = region.indexed_values(), region.index_of(user)
        near = [value for item in region.items[max(0, at - LIMIT) : at] for value in defined_by(item)]
        near += user.block.arguments[:LIMIT] + region.entry.arguments[:LIMIT]
        if len(prefix) > 1 or len(near) < LIMIT:  # or the first names in the alphabet would only cost time
            near += (region.values[name][0] for name in index.names_from(prefix, LIMIT))
        fitting = sorted((rank, n, type_) for n, type_ in enumerate(index.by_type) if (rank := fit(type_)) < _UNKNOWN)
        for rank, _, type_ in fitting[:_MOST_TYPES]:
            near += index.around(type_, user.head.order, LIMIT if rank == _RIGHT or len(fitting) == 1 else _PER_TYPE)
        found |= {value: depth for value in near if value.name.startswith(prefix) and value.binding.slot >= 0}
    return found


def _fit(site: Site, place: Place, part: Part | None) -> Callable[[Type], int]:
    exact = _exact_type(site, place, part)
    declared = site.spec.operands.get(part.name) if site.spec and part else None
    constraint = declared.constraint if declared and declared.constraint.test != "True" else None
    if not exact and not constraint:
        return lambda _: _UNKNOWN

    def fit(type_: Type) -> int:
        if type_ is exact:
            return _RIGHT
        if type_ is UNKNOWN:
            return _UNKNOWN
        return _POSSIBLE if constraint and _allows(constraint, type_) else _WRONG

    return fit


@lru_cache(maxsize=4096)
def _allows(constraint: Constraint, type_: Type) -> bool:
    return not type_.foreign and constraint.holds(type_)


def _exact_type(site: Site, place: Place, part: Part | None) -> Type | None:
    return next((each for each in _implied_types(site, place, part) if each and each is not UNKNOWN), None)


def _implied_types(site: Site, place: Place, part: Part | None) -> Iterator[Type | None]:
    """From the op's own text, or else from what it calls, returns from or branches to, or from its other operands."""
    op, spec = site.op, site.spec
    assert op
    if whole := site.shape_with("%"):
        uses = zip(whole.uses, whole.operand_types, strict=False)
        yield from (type_ for use, type_ in uses if use.span[0] == len(site.before))
    if not spec or not part:
        return
    at = slice(part.number, part.number + 1)
    if call := call_at(site, place):
        yield from call.inputs[call.argument :][:1]
    if op.parent and op.name in _RETURNS and (signature := signature_of(op.parent)):
        yield from signature.results[at]
    if op.parent and op.name == "scf.yield":
        yield from op.parent.shape.result_types[at]
    labels = [successor.label for successor in op.shape.successors if successor.span[0] < len(site.before)]
    if labels and part.name in spec.forwards.values():
        for block in op.region.labels.get(labels[-1], ())[:1]:
            yield from block.argument_types[at]
    yield related_type(spec, part.name, {name: types[0] for name, types in operand_types(site, place).items()})


def operand_types(site: Site, place: Place) -> dict[str, list[Type]]:
    """Of the values before the cursor, by the name of the operand that each is."""
    op, found = site.op, dict[str, list[Type]]()
    parser = StatementParser(Parsed(site.before), site.environment)
    for part, offset in place.passed:
        if op and part.kind == "operand" and offset in parser.slots:
            parser.advance(offset)
            use = parser.operand()
            value = op.region.resolve(op.names[use.slot])
            known = value and use.result < len(value.types)
            found.setdefault(part.name, []).append(value.types[use.result] if value and known else UNKNOWN)
    return found


def related_type(spec: OpSpec, name: str, known: dict[str, Type]) -> Type | None:
    """The type that the catalog gives an operand or result, once those of some operands are known."""
    known = {other: type_ for other, type_ in known.items() if not type_.foreign}
    same = [other for relation in spec.relations if name in relation.same for other in relation.same]
    if "SameOperandsAndResultType" in spec.traits or ("SameTypeOperands" in spec.traits and name in spec.operands):
        same += spec.operands
    if found := next((known[other] for other in same if other in known), None):
        return found
    for relation in spec.relations:
        source = spec.operands.get(relation.source) if relation.target == name and relation.source in known else None
        if source and _allows(source.constraint, known[source.name]):
            derived = evaluate(relation.by, known[source.name])
            return derived if isinstance(derived, Type) else None
    return None
