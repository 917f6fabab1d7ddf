"""The regions that end in `gpu.yield`."""

from __future__ import annotations

from ....ir import Block, Op, Region, Value
from ...converter import Converter, Values
from ...forms import new_form


def evaluate(converter: Converter, region: Region, arguments: Values) -> Values:
    """Converts a copy of the region here, so it can be evaluated at several places. Gives what it yields."""
    copy = _copied(region, {})
    entry, ends = copy.blocks[0], [block.ops[-1] for block in copy.blocks if block.ops[-1].name == "gpu.yield"]
    if len(copy.blocks) == 1:
        return converter.inline(entry, arguments).operands
    after = converter.new_block([value.source_type for value in ends[0].operands])
    for end in ends:
        end.form = new_form(converter.catalog, "cf.br", {"destOperands": end.form.operand_types}, (), {})
        end.successors = [after]
    converter.jump(entry, arguments)
    converter.convert_blocks(copy)
    return converter.start(after).arguments


def _copied(region: Region, copies: dict[Value, Value]) -> Region:
    blocks = {block: Block([each.source_type for each in block.arguments], block.origin) for block in region.blocks}
    pairs = [(op, Op(op.form, [], op.origin), block) for block in region.blocks for op in block.ops]
    for old, new in blocks.items():
        copies.update(zip(old.arguments, new.arguments, strict=True))
    for op, copy, _ in pairs:
        copies.update(zip(op.results, copy.results, strict=True))
    for op, copy, block in pairs:
        copy.operands = [copies.get(operand, operand) for operand in op.operands]
        copy.successors = [blocks[successor] for successor in op.successors]
        copy.regions = [_copied(inner, copies) for inner in op.regions]
        blocks[block].ops.append(copy)
    return Region(list(blocks.values()))
