"""The regions that end in `gpu.yield`."""

from __future__ import annotations

from ....ir import Block, Op, Region, Value
from ...converter import Converter, Values
from ...forms import new_form


def evaluate(converter: Converter, region: Region, arguments: Values) -> Values:
    """Converts a copy of the region here, so it can be evaluated at several places. Gives what it yields."""
    copy = _copied(region, {})
    entry, ends = copy.blocks[0], [block.ops[-1] for block in copy.blocks if block.ops[-1].name == "gpu.yield"]
    converter.retype(entry.arguments)
    for old, new in zip(entry.arguments, arguments, strict=True):
        converter.replace(old, new)
    entry.arguments, types = [], ends[0].form.operand_types
    for end in ends:
        end.form = new_form(converter.catalog, "scf.yield", {"results": types}, (), {})
    inlined = Op(new_form(converter.catalog, "scf.execute_region", {}, types, {}), [], converter.origin)
    inlined.regions = [copy]
    converter.convert(inlined)
    return inlined.results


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
