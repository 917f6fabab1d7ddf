"""Rules for `gpu.launch` and `gpu.launch_func`."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.attributes import UNIT, SymbolRefAttr
from ...ir.types import differ
from ...problems import Code
from ...syntax.shape import Shape
from . import attributions
from .kernels import CONTAINER_MODULE, is_kernel
from .launch_syntax import index_count

_CLUSTER_SIZES = ("clusterSizeX", "clusterSizeY", "clusterSizeZ")


@rule("gpu.launch", "gpu.launch_func")
def _one_async_model(op: Shape) -> None:
    waits, has_token = op.has("asyncDependencies"), op.has("asyncToken")
    if waits and not has_token and op.since("2026-08"):
        message = "dependency operands require the dependency-based async model i.e. returning a token"
        raise op.error(message, Code.OPERAND, "asyncDependencies")
    if op.types("asyncObject") and has_token and op.since("2026-08"):
        raise op.error("stream-based and dependency-based async models are mutually exclusive", at="asyncObject")


@rule("gpu.launch")
def _whole_cluster(op: Shape) -> None:
    if len({op.has(size) for size in _CLUSTER_SIZES}) > 1:
        raise op.error("cluster size must be all present", Code.OPERAND)


@context_rule("gpu.launch")
def _launch_body(op: Operation) -> None:
    body, indices = op.regions[0], index_count(op.shape.has("clusterSizeX"))
    entry = body.first_block
    if entry is None:
        raise op.error("body region is empty", Code.REGION)
    if entry.shape and entry.shape.invalid:
        return
    least, types = indices + attributions.workgroup_count(op.shape), entry.argument_types
    if len(types) < least:
        counted = f"expected at least {least} region arguments, but got {len(types)}"
        raise op.error(counted if op.since("2026-08") else "unexpected number of region arguments", Code.REGION)
    attributions.check(op, types[indices:])
    for block in body.blocks:
        last = block.terminator
        if last and not last.shape.opaque and not last.shape.successors and last.name != "gpu.terminator":
            raise last.plain_error("expected 'gpu.terminator' or a terminator with successors", Code.TERMINATOR)


@rule("gpu.launch_func")
def _cluster_sizes_agree(op: Shape) -> None:
    types = [type_ for size in _CLUSTER_SIZES for type_ in op.types(size)]
    if len(types) == 3 and len(set(types)) > 1:
        raise op.error("expects types of the cluster dimensions must be the same", Code.TYPE_MISMATCH, "clusterSizeX")


@context_rule("gpu.launch_func")
def _launch_is_in_a_container(op: Operation) -> None:
    module = next((each for each in op.ancestors() if each.name == "builtin.module"), None)
    unknown = module.shape.opaque if module else op.region.section.is_excerpt
    if not unknown and not (module and module.shape.attributes.get(CONTAINER_MODULE) is UNIT):
        raise op.error(
            f"expected the closest surrounding module to have the '{CONTAINER_MODULE}' attribute", Code.PARENT
        )


@context_rule("gpu.launch_func")
def _launch_matches_kernel(op: Operation) -> None:
    # MLIR checks only the launches that stand directly in one of the module's functions.
    module = op.parent and op.parent.parent
    if not module or module.name != "builtin.module" or not (kernel := _find_kernel(op)):
        return
    if not kernel.has_trait("Function"):
        message = f"referenced kernel '{op.shape.attributes['kernel']}' is not a function"
        raise op.error(message, Code.UNDEFINED_SYMBOL, "kernel")
    if not is_kernel(kernel.shape):
        raise op.error("kernel function is missing the 'gpu.kernel' attribute", at="kernel")
    if kernel.name != "gpu.func" or not kernel.shape.sound:
        return
    inputs, given = kernel.shape.value("function_type").inputs, op.shape.types("kernelOperands")
    if len(given) != len(inputs):
        raise op.error(f"got {len(given)} kernel operands but expected {len(inputs)}", Code.OPERAND, "kernelOperands")
    uses = op.shape.uses[op.shape.operand_groups["kernelOperands"]]
    for number, (found, wanted) in enumerate(zip(given, inputs, strict=True)):
        if differ(found, wanted):
            raise op.error(f"type of function argument {number} does not match", Code.TYPE_MISMATCH, uses[number].span)


def _find_kernel(op: Operation) -> Operation | None:
    """None where it cannot be looked at, as in a `gpu.binary`."""
    reference = op.shape.attributes["kernel"]
    assert isinstance(reference, SymbolRefAttr)
    root = reference.path[0]
    container, certain = op.find_symbol(SymbolRefAttr((root,)))
    if container is None and certain:
        raise op.error(f"kernel container '{root}' is undefined", Code.UNDEFINED_SYMBOL, "kernel")
    if container is None or container.shape.opaque or container.name == "gpu.binary":
        return None
    if container.name != "gpu.module":
        raise op.error(f"kernel module '{root}' is undefined", Code.UNDEFINED_SYMBOL, "kernel")
    kernel, certain = op.find_symbol(SymbolRefAttr((root, reference.value)) if op.since("2026-08") else reference)
    if kernel is None and certain:
        raise op.error(f"kernel function '{reference}' is undefined", Code.UNDEFINED_SYMBOL, "kernel")
    return kernel if kernel and kernel.shape.spec and not kernel.shape.opaque else None
