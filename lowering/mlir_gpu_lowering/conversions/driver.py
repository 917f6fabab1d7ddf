"""Applies the patterns to every op of a function."""

from __future__ import annotations

from mlir_gpu_grammar.hooks import import_all
from mlir_gpu_grammar.pacing import checkpoint

from ..ir import LoweringError, Op, Region, Value, blame
from .converter import Converter, ModuleState
from .placeholders import remove_placeholders
from .rewriter import PATTERNS, Rewriter

import_all(f"{__package__}.nvvm")


def convert(root: Op, module: ModuleState, final: bool) -> list[Op]:
    """What a top-level op becomes, after the symbols that it is the first to need. If it fails, it adds none.

    A `final` op holds nothing of a source dialect.
    """
    known = len(module.symbols)
    try:
        if not final:
            remove_placeholders(root)
        produced = [root] if final else Converter(module, root).run()
        if any(op.operands for op in produced):
            raise LoweringError("it has no meaning outside a function")
        for op in produced:
            _apply_patterns(op)
    except Exception:
        for name in list(module.symbols)[known:]:
            del module.symbols[name]
        raise
    return [*list(module.symbols.values())[known:], *produced]


def convert_body(function: Op, module: ModuleState) -> None:
    Converter(module, function).run_on_body()
    _apply_patterns(function)


def _apply_patterns(root: Op) -> None:
    replaced: dict[Value, Value] = {}
    for region in root.regions:
        _convert_region(region, replaced)
    for op in root.walk() if replaced else ():
        op.operands = [replaced.get(operand, operand) for operand in op.operands]


def _convert_region(region: Region, replaced: dict[Value, Value]) -> None:
    for block in region.blocks:
        at = 0
        while at < len(block.ops):
            checkpoint()
            op = block.ops[at]
            if op.form.name in PATTERNS:
                op.operands = [replaced.get(operand, operand) for operand in op.operands]
                rewriter = Rewriter(op, region, block, replaced)
                try:
                    results = PATTERNS[op.name](rewriter, op)
                except Exception as error:
                    raise blame(error, op) from error
                if results is not None:
                    replaced.update(zip(op.results, results, strict=True))
                    block.ops[at : at + 1] = rewriter.created  # which are converted in their turn
                    continue
            for inner in op.regions:
                _convert_region(inner, replaced)
            at += 1
