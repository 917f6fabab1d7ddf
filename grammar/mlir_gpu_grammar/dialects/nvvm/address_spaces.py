"""NVVM's numbering of LLVM's address spaces."""

from __future__ import annotations

from enum import IntEnum

from ...ir.llvm_types import PointerType
from ...syntax.form import OpForm


class AddressSpace(IntEnum):
    GENERIC = 0
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4
    SHARED_CLUSTER = 7


def space_of(op: OpForm, operand: str) -> int:
    pointer = op.type(operand)
    assert isinstance(pointer, PointerType)
    return pointer.address_space
