"""Makes a kernel of the body of a `gpu.launch`. What the body takes from the host becomes its parameters."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.dialects.gpu.attributions import WORKGROUP_COUNT, workgroup_count
from mlir_gpu_grammar.dialects.gpu.launch_syntax import index_count
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.types import I32, I64, INDEX, FunctionType

from .conversions.forms import attribute_from, new_form
from .importer import import_body
from .ir import Op, Region, Value

# What the body's arguments stand for, three by three.
_INDICES = ("block_id", "thread_id", "grid_dim", "block_dim", "cluster_id", "cluster_dim_blocks")


def kernel_name(launch: Operation) -> str:
    owners = [op.shape.symbol for op in launch.ancestors() if op.has_trait("Function")]
    return (launch.shape.sound and launch.shape.value("function")) or "_".join([*filter(None, owners[:1]), "kernel"])


def outline(launch: Operation) -> Op:
    """The `gpu.func`."""
    catalog, (body, captured) = launch.region.section.catalog, import_body(launch)
    entry, count = body.blocks[0], index_count(launch.shape.has("clusterSizeX"))
    used = dict.fromkeys(_operands(body))
    parameters = [value for value in used if value in captured]
    reads, spelling = [], "#gpu.dim<{}>" if catalog.since("2026-11") else "#gpu<dim {}>"
    for at, index in enumerate(entry.arguments[:count]):
        if index in used:
            axis = attribute_from(catalog, spelling.format("xyz"[at % 3]))
            reads.append(
                Op(new_form(catalog, f"gpu.{_INDICES[at // 3]}", {}, [INDEX], {"dimension": axis}), [], launch)
            )
            reads[-1].results, index.definer = [index], reads[-1]
    entry.ops[:0], entry.arguments[:count] = reads, parameters
    for block in body.blocks:
        if block.ops[-1].name == "gpu.terminator":
            block.ops[-1].form = new_form(catalog, "gpu.return", {}, (), {})
    attributes = {
        "sym_name": a.string_attr(kernel_name(launch)),
        "function_type": a.TypeAttr(FunctionType(tuple(value.type for value in parameters), ())),
        "kernel" if catalog.since("2026-08") else "gpu.kernel": a.UNIT,
        WORKGROUP_COUNT: a.IntegerAttr(I64, workgroup_count(launch.shape)),
        **dict(_known_sizes(launch)),
    }
    kernel = Op(new_form(catalog, "gpu.func", {}, (), attributes), [], launch)
    kernel.regions = [body]
    return kernel


def _operands(region: Region) -> Iterator[Value]:
    """An op's own come after those of the ops inside it, which is the order of MLIR's parameters."""
    for op in (op for block in region.blocks for op in block.ops):
        for inner in op.regions:
            yield from _operands(inner)
        yield from op.operands


def _known_sizes(launch: Operation) -> Iterator[tuple[str, a.Attribute]]:
    for kind in ("block", "grid"):
        owners = [value.owner for axis in "XYZ" for value in launch.operands(f"{kind}Size{axis}") if value]
        constants = [
            op.shape.value("value") for op in owners if isinstance(op, Operation) and op.has_trait("ConstantLike")
        ]
        sizes = tuple(size for size in constants if isinstance(size, int) and 0 < size < 2**31)
        if len(sizes) == 3:
            yield f"known_{kind}_size", a.DenseArrayAttr(I32, sizes)
