"""SSA values: each is defined once, used with its own type, and dominates its uses."""

from __future__ import annotations

from collections.abc import Iterator

from ..document.linking import defined_by, next_definition
from ..document.tree import Block, Node, Operation, Value
from ..ir.types import Type, differ
from ..problems import Code, InvalidError, Problem
from ..syntax.shape import Use


def check_uses(op: Operation) -> Iterator[tuple[Node, Problem]]:
    """Each problem with the node that it is shown on."""
    shape, names, resolve = op.shape, op.names, op.region.resolve
    for number, use in enumerate(shape.uses):
        value = resolve(names[use.slot])
        if value is None:
            yield from _unresolved(op, number, use)
        elif value.guessed:
            continue
        elif use.result >= len(value.types):
            yield op, Problem(use.span, Code.UNDEFINED_VALUE, "reference to invalid result number")
        elif differ(shape.operand_types[number], value.types[use.result]):
            yield _mismatch(op, use, shape.operand_types[number], value)
        elif obstacle := obstacle_to(op, value):
            yield op, _unavailable(op, number, use, obstacle).problem


def dominance_in_doubt(op: Operation) -> bool:
    """A quick look, for all the ops of a region whose blocks have changed."""
    for use in op.shape.uses:
        value = op.region.resolve(op.names[use.slot])
        if value and obstacle_to(op, value):
            return True
    return False


def redefinitions(node: Operation | Block) -> Iterator[Value]:
    for value in defined_by(node):
        region = node.region
        if region.values[value.name][0] is not value and not value.guessed:
            yield value
            continue
        # A foreign op may keep the names outside it apart from those inside.
        while (owner := region.owner) and not owner.shape.opaque:
            region = owner.region
            outer = region.values.get(value.name)
            if (
                outer
                and not outer[0].guessed
                and outer[0].owner.tail.order <= owner.head.order
                and outer[0].owner is not owner
            ):
                yield value
                break


def _unresolved(op: Operation, number: int, use: Use) -> Iterator[tuple[Node, Problem]]:
    """MLIR binds such a use to the next definition of its name, even out of its sight, and may then blame that."""
    name, expected = op.names[use.slot], op.shape.operand_types[number]
    value = next_definition(op, name)
    if value and value.written_in is not value.owner:
        message = f"region entry argument '{name}' is already in use"
        yield value.written_in, Problem(value.binding.span, Code.REDEFINITION, message)
    elif value and use.result < len(value.types) and differ(expected, value.types[use.result]):
        yield _mismatch(op, use, expected, value)
    elif value and value.owner.head.order > op.tail.order:
        yield op, _unavailable(op, number, use, Code.DOMINANCE).problem
        return
    yield op, Problem(use.span, Code.UNDEFINED_VALUE, f"use of undeclared SSA value name '{name}'")


def _mismatch(op: Operation, use: Use, expected: Type, value: Value) -> tuple[Node, Problem]:
    """As in MLIR, the fault lies with whichever of the two is read last. Results are read after their op."""
    actual, owner = value.types[use.result], value.owner
    if owner.tail.order < op.head.order:
        message = f"use of value '{value.name}' expects different type than prior uses: '{expected}' vs '{actual}'"
        return op, Problem(use.span, Code.TYPE_MISMATCH, message)
    message = (
        f"definition of SSA value '{value.name}#{use.result}' has type '{actual}', but it was used as '{expected}'"
    )
    return value.written_in, Problem(value.binding.span, Code.TYPE_MISMATCH, message)


def _unavailable(op: Operation, number: int, use: Use, obstacle: Code) -> InvalidError:
    if obstacle is Code.REGION:
        return op.shape.error("using value defined outside the region", obstacle, use.span)
    return op.shape.plain_error(f"operand #{number} does not dominate this use", obstacle, use.span)


def obstacle_to(op: Operation, value: Value) -> Code | None:
    """Why `op` may not use a value that it can name."""
    owner, user = value.owner, op
    region = owner.region
    while user.region is not region:
        assert user.parent
        user = user.parent
        if user.has_trait("Isolated"):
            return Code.REGION
    if owner.block is user.block:
        dominates = owner.tail.order < user.head.order or region.is_graph
    else:
        dominates = region.dominators().dominates(owner.block, user.block)
    return None if dominates or not op.region.dominators().reachable(op.block) else Code.DOMINANCE
