"""A branch's `loop_annotation`, as `llvm.loop` metadata."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mlir_gpu_grammar.ir.attributes import DialectAttr

from ...ir import Op
from ..attachments import Attachment, attaches
from ..builder import Builder
from ..metadata import metadata_string
from ..values import i1, i32

# For each group of hints, its parameters in the order of the output, each with its name and how it is written.
_HINTS = {
    "": "disableNonforced disable_nonforced flag, mustProgress mustprogress flag, isVectorized isvectorized number",
    "vectorize": (
        "disable vectorize negated, predicateEnable vectorize.predicate enable, "
        "scalableEnable vectorize.scalable enable, width vectorize.width number, "
        "followupVectorized vectorize.followup_vectorized loop, followupEpilogue vectorize.followup_epilogue loop, "
        "followupAll vectorize.followup_all loop"
    ),
    "interleave": "count interleave.count number",
    "unroll": (
        "disable unroll choice, count unroll.count number, runtimeDisable unroll.runtime.disable boolean, "
        "full unroll.full flag, followupUnrolled unroll.followup_unrolled loop, "
        "followupRemainder unroll.followup_remainder loop, followupAll unroll.followup_all loop"
    ),
    "unrollAndJam": (
        "disable unroll_and_jam choice, count unroll_and_jam.count number, "
        "followupOuter unroll_and_jam.followup_outer loop, followupInner unroll_and_jam.followup_inner loop, "
        "followupRemainderOuter unroll_and_jam.followup_remainder_outer loop, "
        "followupRemainderInner unroll_and_jam.followup_remainder_inner loop, "
        "followupAll unroll_and_jam.followup_all loop"
    ),
    "licm": "disable llvm.licm.disable flag, versioningDisable licm_versioning.disable flag",
    "distribute": (
        "disable distribute negated, followupCoincident distribute.followup_coincident loop, "
        "followupSequential distribute.followup_sequential loop, followupFallback distribute.followup_fallback loop, "
        "followupAll distribute.followup_all loop"
    ),
    "pipeline": "disable pipeline.disable boolean, initiationinterval pipeline.initiationinterval number",
    "peeled": "count peeled.count number",
    "unswitch": "partialDisable unswitch.partial.disable flag",
}
# The version from which `NAME.enable` with a boolean is `NAME.enable` or `NAME.disable` alone.
_WITHOUT_BOOLEAN = {
    "vectorize": "2026-08",
    "distribute": "2026-08",
    "vectorize.predicate": "2026-08",
    "vectorize.scalable": "2026-11",
}


@attaches("loop_annotation")
def _annotation(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    yield "llvm.loop", _loop(builder, op.form.value(name))


def _loop(builder: Builder, annotation: DialectAttr) -> str:
    module = builder.module
    return module.distinct_node(
        annotation, lambda itself: [itself, *(module.node(*hint) for hint in _hints(builder, annotation) if hint)]
    )


def _hints(builder: Builder, annotation: DialectAttr) -> Iterator[list[object]]:
    for group, rows in _HINTS.items():
        if options := annotation[group] if group else annotation:
            for parameter, name, style in map(str.split, rows.split(", ")):
                if options[parameter] is not None:
                    yield _hint(builder, name, style, options[parameter])
        if not group and annotation["align"]:
            yield [metadata_string("llvm.loop.align"), i32(annotation["align"])]
    if groups := annotation["parallelAccesses"]:
        yield [metadata_string("llvm.loop.parallel_accesses"), *map(builder.module.distinct_node, groups)]


def _hint(builder: Builder, name: str, style: str, attribute: Any) -> list[object]:
    full = name if name.startswith("llvm.") else f"llvm.loop.{name}"
    match style:
        case "flag":
            return [metadata_string(full)] if attribute.value else []
        case "number":
            return [metadata_string(full), i32(attribute.value)]
        case "boolean":
            return [metadata_string(full), i1(attribute.value)]
        case "loop":
            return [metadata_string(full), _loop(builder, attribute)]
    enabled = bool(attribute.value) == (style == "enable")
    if style == "choice" or builder.since(_WITHOUT_BOOLEAN[name]):
        return [metadata_string(f"{full}.{'enable' if enabled else 'disable'}")]
    return [metadata_string(f"{full}.enable"), i1(enabled)]
