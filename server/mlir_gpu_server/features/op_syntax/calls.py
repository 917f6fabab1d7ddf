"""The function whose arguments the cursor is among."""

from __future__ import annotations

import re
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.ir.llvm_types import LLVMFunctionType
from mlir_gpu_grammar.ir.types import FunctionType, Type
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.lexical import SYMBOL, symbol_value

from .parts import Place
from .site import Site

ARGUMENTS = {  # the operands that each op passes on
    "func.call": "operands",
    "llvm.call": "callee_operands",
    "llvm.invoke": "callee_operands",
    "gpu.launch_func": "kernelOperands",
}
_REFERENCE = re.compile(rf"{SYMBOL}(?:\s*::\s*{SYMBOL})*")


class Call(NamedTuple):
    name: str
    callee: Operation
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    variadic: bool
    argument: int  # which one the cursor is at


def call_at(site: Site, place: Place) -> Call | None:
    op = site.op
    if not op or op.name not in ARGUMENTS or not (reference := _REFERENCE.search(op.text)):
        return None
    name = ARGUMENTS[op.name]
    passed = [at for part, at in place.passed if part[:2] == ("operand", name)]
    if any(part[:2] == ("operand", name) for part in place.coming):
        argument = len(passed)
    elif passed and ")" not in site.before[passed[-1] :]:
        argument = len(passed) - 1
    else:
        return None
    callee = symbol_named(op, reference[0])
    type_ = signature_of(callee) if callee else None
    if not callee or not type_:
        return None
    variadic = isinstance(type_, LLVMFunctionType) and type_.variadic
    return Call(reference[0], callee, type_.inputs, type_.results, variadic, argument)


def symbol_named(user: Operation, reference: str) -> Operation | None:
    try:
        path = tuple(map(symbol_value, re.findall(SYMBOL, reference)))
    except InvalidError:
        return None
    return user.find_symbol(SymbolRefAttr(path))[0]


def signature_of(function: Operation) -> FunctionType | LLVMFunctionType | None:
    type_ = function.shape.value("function_type")
    return type_ if isinstance(type_, FunctionType | LLVMFunctionType) else None
