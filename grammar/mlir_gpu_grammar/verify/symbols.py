"""The ops that define symbols. Each op that uses one has its own rule for what it must be."""

from __future__ import annotations

from ..document.tree import Operation
from ..ir.attributes import StringAttr
from ..problems import Code

_VISIBILITIES = ("public", "private", "nested")


def check_symbol(op: Operation) -> None:
    name, parent = op.shape.symbol, op.parent
    assert name is not None
    if parent is None or parent.has_trait("SymbolTable"):
        first = next(rival for rival in op.region.symbols[name] if not rival.shape.opaque)
        if first is not op:
            raise op.plain_error(f"redefinition of symbol named '{name}'", Code.REDEFINITION, "sym_name")
    elif parent.shape.spec and op.has_trait("Symbol"):
        raise op.error("symbol's parent must have the SymbolTable trait", Code.PARENT)
    visibility = op.shape.attributes.get("sym_visibility") if op.has_trait("Symbol") else None
    if isinstance(visibility, StringAttr) and visibility.value not in _VISIBILITIES:
        message = f'visibility expected to be one of ["public", "private", "nested"], but got {visibility}'
        raise op.error(message, Code.ATTRIBUTE, "sym_visibility")
