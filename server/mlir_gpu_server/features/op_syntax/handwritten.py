"""Templates for the syntax that has no assembly format. `templates.py` explains the notation."""

from __future__ import annotations

_SIGNATURE = "(«%argument: type(argument), ...») «-> type(result)»"
_BUFFERS = "«workgroup(%buffer : type(buffer), ...)» «private(%buffer : type(buffer), ...)»"
_CALL = "«$CConv» «$TailCallKind» ⟦$callee¦%pointer⟧(%callee_operands...)"
_CALL_TAIL = "«vararg($var_callee_type)» attr-dict : (type(callee_operands)) -> (type(results))"
_LINKED = "«$linkage» «$visibility_» «$unnamed_addr» «thread_local»"
_FRAGMENTS = "A[%operandA...] B[%operandB...] C[%operandC...]"
_SPARSE = "sparseMetadata[%sparseMetadata] selector[%sparsitySelector]"
_SCALES = "scaleA[%scaleAData, %byteIdA, %threadIdA] scaleB[%scaleBData, %byteIdB, %threadIdB]"
_MMA_TAIL = "keyed-list attr-dict : (type(operandA), type(operandB), type(operandC)) -> type(res)"
_AFFINE = "$map(%{0}...)«[%symbols...]» attr-dict"


def _launch_clause(keyword: str, index: str, size: str, operand: str) -> str:
    sizes = ", ".join(f"%{size}{axis} = %{operand}Size{axis.upper()}" for axis in "xyz")
    return f"{keyword}(%{index}x, %{index}y, %{index}z) in ({sizes})"


OPS = {
    "affine.apply": _AFFINE.format("mapOperands"),
    "affine.max": _AFFINE.format("operands"),
    "affine.min": _AFFINE.format("operands"),
    "arith.select": "%condition, %true_value, %false_value attr-dict : «type(condition),» type(result)",
    "func.func": f"«private» $sym_name{_SIGNATURE} keyword-dict {{body}}",
    "gpu.func": f"$sym_name{_SIGNATURE} {_BUFFERS} «kernel» keyword-dict {{body}}",
    "gpu.launch": (
        f"«async» «[%asyncDependencies...]» «{_launch_clause('clusters', 'c', 'cluster_', 'cluster')}» "
        f"{_launch_clause('blocks', 'b', 'grid_', 'grid')} {_launch_clause('threads', 't', 'block_', 'block')} "
        "«dynamic_shared_memory_size %dynamicSharedMemorySize» «module($module)» «function($function)» "
        f"«cooperative» {_BUFFERS} {{body}} attr-dict"
    ),
    "gpu.warp_execute_on_lane_0": (
        "(%laneid)[$warp_size] «args(%args... : type(args))» «-> (type(results))» {warpRegion} attr-dict"
    ),
    "llvm.call": f"{_CALL} {_CALL_TAIL}",
    "llvm.call_intrinsic": "$intrin(%args...) attr-dict : (type(args)) -> (type(results))",
    "llvm.func": (
        f"«$linkage» «$visibility_» «$unnamed_addr» «$CConv» $sym_name{_SIGNATURE} «comdat($comdat)» "
        "keyword-dict {body}"
    ),
    "llvm.invoke": (
        f"{_CALL.replace('«$TailCallKind» ', '')} to ^normalDest«(%normalDestOperands... : type(normalDestOperands))» "
        f"unwind ^unwindDest«(%unwindDestOperands... : type(unwindDestOperands))» {_CALL_TAIL}"
    ),
    "llvm.mlir.alias": f"{_LINKED} $sym_name attr-dict : $alias_type {{initializer}}",
    "llvm.mlir.global": (
        f"{_LINKED} «constant» $sym_name(«$value») «comdat($comdat)» attr-dict : $global_type «{{initializer}}»"
    ),
    "memref.alloca_scope": "«-> (type(results))» {bodyRegion} attr-dict",
    "memref.dma_start": (
        "%source[%sourceIndices...], %target[%targetIndices...], %count, %tag[%tagIndices...] "
        "«, %stride, %countPerStride» : type(source), type(target), type(tag)"
    ),
    "memref.generic_atomic_rmw": "%memref[%indices...] : type(memref) {atomic_body} attr-dict",
    "nvvm.mma.block_scale": f"{_FRAGMENTS} {_SCALES} {_MMA_TAIL}",
    "nvvm.mma.sp.block_scale": f"{_FRAGMENTS} {_SPARSE} {_SCALES} {_MMA_TAIL}",
    "nvvm.mma.sp.sync": f"{_FRAGMENTS} {_SPARSE} {_MMA_TAIL}",
    "nvvm.mma.sync": f"{_FRAGMENTS} {_MMA_TAIL}",
    "scf.execute_region": "«-> (type(results))» «no_inline» {region} attr-dict",
    "scf.for": (
        "«unsigned» %i = %lowerBound to %upperBound step %step "
        "«iter_args(%carried = %initArgs, ...) -> (type(results))» «: type(lowerBound)» {region} attr-dict"
    ),
    "scf.forall": (
        "(%i...) ⟦in (%dynamicUpperBound...)¦= (%dynamicLowerBound...) to (%dynamicUpperBound...) "
        "step (%dynamicStep...)⟧ «shared_outs(%shared = %outputs, ...) -> (type(results))» {region} attr-dict"
    ),
    "scf.if": "%condition «-> (type(results))» {thenRegion} «else {elseRegion}» attr-dict",
    "scf.parallel": (
        "(%i...) = (%lowerBound...) to (%upperBound...) step (%step...) "
        "«init (%initVals...) -> (type(results))» {region} attr-dict"
    ),
    "scf.while": "(%carried = %inits, ...) : (type(inits)) -> (type(results)) {before} do {after} keyword-dict",
    "vector.contract": "attr-dict %lhs, %rhs, %acc : type(lhs), type(rhs) into type(acc)",
    "vector.mask": "%mask «, %passthru» {maskRegion} attr-dict : type(mask) «-> type(results)»",
    "vector.outerproduct": "%lhs, %rhs «, %acc» attr-dict : type(lhs), type(rhs)",
    "vector.transfer_read": "%base[%indices...], %padding «, %mask» attr-dict : type(base), type(vector)",
    "vector.transfer_write": "%valueToStore, %base[%indices...] «, %mask» attr-dict : type(valueToStore), type(base)",
}

# For `custom<Name>(...)`. `{0}` is the name of its first argument, and so on. Any other directive reads no text.
DIRECTIVES = {
    "Access": "⟦read¦write⟧",
    "AllReduceOperation": "«enum(${0})»",
    "AllocaType": "(type({0})) -> type({1})",
    "AsyncDependencies": "«async» «[%{1}...]»",
    "Cache": "⟦data¦instr⟧",
    "CachePolicy": "${0}",
    "CallAttributes": "«{0} = ${0}» «, {1} = ${1}»",
    "Clauses": "«(⟦catch¦filter⟧ %{0} : type({0}))»",
    "ComparedType": "type({0})",
    "DefaultCase": "{{{0}}}",
    "DynamicIndexList": "[%{0}...]",
    "GEPIndices": "%{0}...",
    "GlobalMemrefOpTypeAndInitialValue": "${0} «= ⟦uninitialized¦${1}⟧»",
    "IndirectBrOpSucessors": "[^{1}«(%{2}... : type({2}))», ...]",
    "LLVMLinkage": "«${0}»",
    "LaunchDimType": "«: type({0})»",
    "LaunchFuncOperands": "«args(%{0} : type({0}), ...)»",
    "MNKDimensionList": "${0} x ${1} x ${2}",
    "OffloadingHandler": "«<${0}>»",
    "OpBundles": '«["tag"(%{0}... : type({0})), ...]»',
    "Permutation": "(d0, d1) -> (d1, d0)",
    "Predicate": '"${0}"',
    "SwitchCases": "«case ${0} {{{1}}} ...»",
    "cf.SwitchOpCases": "default: ^{1}«(%{2}... : type({2}))» «, ${4}: ^{5}«(%{6}... : type({6}))», ...»",
    "llvm.SwitchOpCases": "[«${1}: ^{2}«(%{3}... : type({3}))», ...»]",
}

# Attributes that such syntax sets without naming them.
IMPLIED = frozenset(
    {"function_type", "arg_attrs", "res_attrs", "sym_visibility", "op_bundle_sizes", "op_bundle_tags", "unsignedCmp"}
    | {"workgroup_attrib_attrs", "private_attrib_attrs", "workgroup_attributions", "thread_local_", "vscale_range"}
    | {"staticLowerBound", "staticUpperBound", "staticStep"}
)
