"""The operand bundles that LLVM's verifier allows on `llvm.assume`."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import IntegerType

from ..ir import LoweringError, Op
from .builder import operands
from .facts import attribute_rank, on_record
from .validity import forbid
from .values import Number, Val

_KINDS = {"pointer": PointerType, "integer": IntegerType}
# Each tag's lists of operands. Any other attribute is one of functions, and takes none.
_OPERANDS = {
    "align": ["pointer, integer", "pointer, integer, integer"],
    "dereferenceable": ["pointer, integer"],
    "separate_storage": ["pointer, pointer"],
    "ignore": ["", "value", "value, value"],
    **{
        tag: [wanted]
        for wanted, tags in {
            "value, constant": "alignstack allockind allocsize captures dereferenceable_or_null memory nofpclass "
            "uwtable vscale_range",
            "value": "allocalign allocptr byref byval dead_on_return dead_on_unwind elementtype immarg inalloca "
            "initializes inreg nest noalias noext nofree nonnull noundef preallocated range readnone readonly "
            "returned signext sret swiftasync swifterror swiftself writable writeonly zeroext",
        }.items()
        for tag in tags.split()
    },
}


def check_assumption(op: Op, condition: Val, version: str) -> None:
    """Of a call that has bundles. The lists of operands are certain only for LLVM 22."""
    tags = op.form.value("op_bundle_tags")
    for tag, given in zip(tags, op.form.nested("op_bundle_operands", operands(op, "op_bundle_operands")), strict=True):
        known = tag.value in _OPERANDS or attribute_rank(tag.value) is not None
        forbid(not known, f"the tag {tag}, which is not the name of an attribute")
        allowed = _OPERANDS.get(tag.value, [""])
        if on_record("llvm.assume", version) and not any(
            _fit(each.replace(",", "").split(), given) for each in allowed
        ):
            raise LoweringError(f"the tag {tag} takes {' or '.join(f'({each})' for each in allowed)}")
    if condition.text != "true":
        raise LoweringError("LLVM allows operand bundles only where its condition is the constant true")


def _fit(kinds: Sequence[str], given: Sequence[Val]) -> bool:
    return len(kinds) == len(given) and all(
        isinstance(value.type, _KINDS.get(kind, object)) and (kind != "constant" or isinstance(value, Number))
        for kind, value in zip(kinds, given, strict=True)
    )
