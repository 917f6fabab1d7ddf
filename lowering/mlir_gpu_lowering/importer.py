"""Copies an op of the document, with all that it holds, into the lowering's IR."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.document import tree
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.form import OpForm

from .ir import Block, LoweringError, Op, Region, Value
from .sizes import require_convertible


def import_op(source: tree.Operation) -> Op:
    """`source` has no errors."""
    importer = _Importer()
    root = importer.op(source, {})
    importer.link(captures=False)
    return root


def import_alone(source: tree.Operation) -> Op:
    """Without its operands."""
    return _Importer().op(source, {})


def import_body(source: tree.Operation) -> tuple[Region, set[Value]]:
    """Its only region, and the values in it that come from outside."""
    importer = _Importer()
    body = importer.region(source.regions[0])
    return body, importer.link(captures=True)


class _Importer:
    def __init__(self) -> None:
        self._values: dict[tree.Value | None, Sequence[Value]] = {}
        self._ops: list[Op] = []

    def link(self, captures: bool) -> set[Value]:
        """Fills in the operands. It comes last, since a use may come before its definition."""
        captured: dict[tuple[tree.Value | None, int], Value] = {}
        for op in self._ops:
            checkpoint()
            origin = op.origin
            for slot, result, _ in origin.shape.uses:
                definition = origin.region.resolve(origin.names[slot])
                if values := self._values.get(definition):
                    op.operands.append(values[result])
                elif captures:
                    outer = Value(op.form.operand_types[len(op.operands)])
                    op.operands.append(captured.setdefault((definition, result), outer))
                else:
                    raise LoweringError("it uses a value from outside a function", origin)
        return set(captured.values())

    def op(self, source: tree.Operation, blocks: dict[str, Block]) -> Op:
        checkpoint()
        shape = source.shape
        if shape.opaque:
            raise LoweringError(
                "mlir-gpu does not know its syntax" if shape.spec else "its dialect is not known", source
            )
        if shape.spec and not shape.sound and _has_foreign_part(shape):
            raise LoweringError("it has a type or attribute of a dialect that is not known", source)
        if shape.successors and not blocks:
            raise LoweringError("it branches outside a function", source)
        require_convertible(shape.result_types, source)
        op = Op(shape, [], source)
        self._ops.append(op)
        for result in source.results:
            first = result.binding.first
            self._values[result] = op.results[first : first + result.binding.size] if first else op.results
        if shape.successors:
            op.successors = [blocks[successor.label] for successor in shape.successors]
        if source.regions:
            op.regions = [self.region(region) for region in source.regions]
        return op

    def region(self, source: tree.Region) -> Region:
        pairs = [(block, Block(block.argument_types, block)) for block in source.blocks]
        labels = {old.shape.label.label: new for old, new in pairs if old.shape}
        for old, new in pairs:
            require_convertible(old.argument_types, source.owner)
            self._values.update(
                (argument, [value]) for argument, value in zip(old.arguments, new.arguments, strict=True)
            )
            new.ops = [self.op(op, labels) for op in old.operations]
            if source.owner and (terminator := old.implied_terminator):
                yielded = list(new.ops[-1].results) if terminator.operand_types else []
                new.ops.append(Op(terminator, yielded, source.owner))
                new.ops[-1].regions = [Region([Block()]) for _ in range(terminator.required_regions)]
        return Region([new for _, new in pairs])


def _has_foreign_part(form: OpForm) -> bool:
    """Other dialects' attributes on a function's parameters do not count, since MLIR drops them."""
    assert form.spec
    own = form.spec.attributes.keys() - {"arg_attrs", "res_attrs"}
    attributes = (value for name, value in form.attributes.items() if name in own)
    return any(part.foreign for part in (*form.operand_types, *form.result_types, *attributes))
