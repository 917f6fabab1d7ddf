"""How LLVM spells types and names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from mlir_gpu_grammar.ir import llvm_types as llvm
from mlir_gpu_grammar.ir.interned import joined, quoted, to_bytes
from mlir_gpu_grammar.ir.types import FloatType, IntegerType, TokenType, Type, VectorType

from ..ir import LimitError, LoweringError

_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}
_MANGLED_KEYWORDS = {"void": "isVoid", "metadata": "Metadata", "ppc_fp128": "ppcf128", "x86_amx": "x86amx"}
_PLAIN_NAME = re.compile(r"[-A-Za-z._][-\w.]*", re.ASCII)
_NOT_IN_NAMES = re.compile(rb"^\d|[^-$.\w]")


def identifier(sigil: str, name: str) -> str:
    """LLVM numbers what has an empty name, and MLIR allows only one such symbol or struct."""
    if "\0" in name:
        raise LoweringError("LLVM does not allow a null character in a name")
    return sigil + (name if _PLAIN_NAME.fullmatch(name) else quoted(name) if name else "0")


def address_space(number: int) -> str:
    """Nothing for the default one."""
    if not 0 <= number < 2**24:
        raise LoweringError(f"LLVM's address spaces are below 2^24, and this one is {number}")
    return f"addrspace({number})" if number else ""


def metadata_name(name: str) -> str:
    """Of named metadata, or of a kind of attachment."""
    if not name:
        raise LoweringError("LLVM needs a name for this metadata")
    return "!" + _NOT_IN_NAMES.sub(lambda found: b"\\%02X" % found[0][0], to_bytes(name)).decode()


@lru_cache(maxsize=4096)
def spell(type_: Type) -> str:
    match type_:
        case IntegerType(width) if 0 < width <= 2**23:
            return f"i{width}"
        case FloatType(name) if name in _FLOATS:
            return _FLOATS[name]
        case llvm.PointerType(space):
            return f"ptr {address_space(space)}" if space else "ptr"
        case VectorType((size,), element) if size < 2**32:
            return f"<{'vscale x ' * bool(type_.scalable)}{size} x {spell(element)}>"
        case llvm.ArrayType(size, element):
            return f"[{size} x {spell(element)}]"
        case llvm.StructType():
            return struct_body(type_) if type_.name is None else identifier("%", type_.name)
        case llvm.LLVMFunctionType(result, inputs, variadic):
            return f"{spell(result)} ({joined([*map(spell, inputs), *['...'] * variadic])})"
        case llvm.TargetType(name, parameters):
            return f"target({joined([quoted(name), *(spell(p) if isinstance(p, Type) else p for p in parameters)])})"
        case llvm.KeywordType(keyword):
            return keyword
        case llvm.ByteType(width):
            return f"b{width}"
        case TokenType():
            return "token"
    raise LimitError(f"LLVM IR has no type for '{type_}'")


def struct_body(struct: llvm.StructType) -> str:
    body = f"{{ {joined(map(spell, struct.fields))} }}" if struct.fields else "{}"
    return "opaque" if struct.opaque else f"<{body}>" if struct.packed else body


def mangle(type_: Type) -> str:
    """As part of an overloaded intrinsic's name."""
    match type_:
        case FloatType(name):
            return name
        case llvm.PointerType(space):
            return f"p{space}"
        case VectorType((size,), element):
            return f"{'nx' * bool(type_.scalable)}v{size}{mangle(element)}"
        case llvm.ArrayType(size, element):
            return f"a{size}{mangle(element)}"
        case llvm.StructType(fields, _, name):
            return f"sl_{''.join(map(mangle, fields))}s" if name is None else f"s_{name}s"
        case llvm.TargetType(name, parameters):
            return f"t{name}{''.join(f'_{mangle(p) if isinstance(p, Type) else p}' for p in parameters)}t"
    return _MANGLED_KEYWORDS.get(spell(type_), spell(type_))


def members(aggregate: Type) -> tuple[Type, ...]:
    """The type of each element of a struct, array or vector."""
    if isinstance(aggregate, llvm.StructType):
        return aggregate.fields
    if isinstance(aggregate, llvm.ArrayType):
        return (aggregate.element,) * aggregate.size
    return (aggregate.element,) * aggregate.element_count if isinstance(aggregate, VectorType) else ()


def named_structs(type_: Type) -> Iterator[llvm.StructType]:
    if isinstance(type_, llvm.StructType) and type_.name is not None:
        yield type_
    for part in dict.fromkeys(type_.parameters if isinstance(type_, llvm.TargetType) else llvm.parts_of(type_)):
        yield from named_structs(part) if isinstance(part, Type) else ()
