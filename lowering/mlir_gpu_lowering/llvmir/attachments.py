"""The metadata that an op's attributes put on its instructions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from mlir_gpu_grammar.catalog import dialect_of

from ..ir import LoweringError, Op

if TYPE_CHECKING:
    from .builder import Builder

Attachment = tuple[str, str]  # a kind without its `!`, and a node
# It is asked once for all ops of one form, and only if they have the attribute, whose name it is given.
Attacher = Callable[["Builder", Op, str], Iterable[Attachment]]
_ATTACHERS: dict[str, Attacher] = {}


def attaches(*attributes: str) -> Callable[[Attacher], Attacher]:
    """Names an op's own attribute, a dialect's such as `rocdl.last_use`, or `DIALECT.*` for the rest of those."""

    def register(function: Attacher) -> Attacher:
        _ATTACHERS.update(dict.fromkeys(attributes, function))
        return function

    return register


def own_attachments(builder: Builder, op: Op) -> list[Attachment]:
    """For the op's last instruction."""
    declared = op.form.spec.attributes if op.form.spec else {}
    names = (name for name in op.form.attributes if name in declared and name in _ATTACHERS)
    return [each for name in names for each in _ATTACHERS[name](builder, op, name)]


def dialect_attachments(builder: Builder, op: Op, names: Iterable[str]) -> list[Attachment]:
    """For all of the op's instructions."""
    found: list[Attachment] = []
    for name in sorted(names):
        if not (attacher := _ATTACHERS.get(name) or _ATTACHERS.get(f"{dialect_of(name)}.*")):
            raise LoweringError(f"its attribute '{name}' has no meaning on an instruction")
        found += attacher(builder, op, name)
    return found
