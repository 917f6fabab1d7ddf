"""Equivalents of AMDGPU intrinsics.

Two families have none. For `asyncmark`, `wait.asyncmark` and the `async` forms of the older LDS loads, the compiler
itself works out the wait counts. Named barriers in address space 15 get their numbers from the compiler too.
"""

from __future__ import annotations

from ..calls import Argument
from .table import Replacement, equivalent

_FALSE = Argument("i1", "false")


@equivalent(r"(amdgcn\.wmma\.\w+\.16x16x(?:32\.b?f16|4\.f32))(?:\..*)?")
def _wmma_without_negation(new: Replacement, name: str) -> Argument:
    a, b, modifier, c, reuse_a, reuse_b = new.arguments
    return new.intrinsic(name, [_FALSE, a, _FALSE, b, modifier, c, reuse_a, reuse_b])


@equivalent(r"(amdgcn\.tensor\.(?:load\.to|store\.from)\.lds)")
def _tensor_copy(new: Replacement, name: str) -> Argument:
    """No chip reads the fifth group yet, and the short instruction is chosen where the third and fourth are zero."""
    first, second, third, fourth, _, policy = new.arguments
    if third.value == fourth.value == "zeroinitializer":
        return new.intrinsic(f"{name}.d2", [first, second, policy])
    return new.intrinsic(name, [first, second, third, fourth, policy])


@equivalent(r"amdgcn\.make\.buffer\.rsrc\.p\d+\.p\d+\.i(\d+)")
def _buffer_resource(new: Replacement, width: str) -> Argument:
    base, stride, records, flags = new.arguments
    if width != "64":
        records = new.instruction("i64", f"{'zext' if int(width) < 64 else 'trunc'} {records} to i64")
    return new.intrinsic("amdgcn.make.buffer.rsrc", [base, stride, records, flags])


@equivalent(r"amdgcn\.ptr\.s\.buffer\.load(?:\..*)?")
def _scalar_buffer_load(new: Replacement) -> Argument:
    resource, offset, policy = new.arguments
    bits = new.instruction("i128", f"ptrtoint {resource} to i128")
    words = new.instruction("<4 x i32>", f"bitcast {bits} to <4 x i32>")
    return new.intrinsic("amdgcn.s.buffer.load", [words, offset, policy])
