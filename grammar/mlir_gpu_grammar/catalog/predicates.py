"""The vocabulary of the catalog's conditions, which are Python expressions about `self`."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from functools import cache
from typing import Any

from ..ir import attributes as a
from ..ir import llvm_types as llvm
from ..ir import types as t
from ..ir.floats import FLOAT_FORMATS
from ..ir.layouts import strides_of

_MAPPINGS = {f"gpu.{name}" for name in ("block", "warpgroup", "warp", "thread", "lane", "memory_space")}
_SIZED = (llvm.PointerType, llvm.StructType, llvm.ArrayType)

_CLASSES: dict[str, type | tuple[type, ...]] = {
    "type": t.Type,
    "integer": t.IntegerType,
    "float": t.FloatType,
    "index": t.IndexType,
    "complex": t.ComplexType,
    "function": t.FunctionType,
    "shaped": t.ShapedType,
    "vector": t.VectorType,
    "tensor": t.TensorType,
    "memref": t.MemRefType,
    "value semantics": (t.VectorType, t.TensorType),
    "!llvm.ptr": llvm.PointerType,
    "!llvm.struct": llvm.StructType,
    "!llvm.array": llvm.ArrayType,
    "!llvm.func": llvm.LLVMFunctionType,
    "!llvm.target": llvm.TargetType,
    "!llvm.byte": llvm.ByteType,
    "#affine map": a.AffineMapAttr,
    "#array": a.ArrayAttr,
    "#dictionary": a.DictionaryAttr,
    "#symbol": a.SymbolRefAttr,
    "#float": a.FloatAttr,
    "#integer": a.IntegerAttr,
    "#string": a.StringAttr,
    "#type": a.TypeAttr,
    "#typed": a.TypedAttr,
    "#unit": a.UnitAttr,
}
_TESTS: dict[str, Callable[[Any], bool]] = {
    "signless": lambda x: isinstance(x, t.IntegerType) and not x.signedness,
    "fixed vector": lambda x: isinstance(x, t.VectorType) and not x.scalable,
    "scalable vector": lambda x: isinstance(x, t.VectorType) and bool(x.scalable),
    "ranked tensor": lambda x: isinstance(x, t.TensorType) and x.ranked,
    "ranked memref": lambda x: isinstance(x, t.MemRefType) and x.ranked,
    "unranked memref": lambda x: isinstance(x, t.MemRefType) and not x.ranked,
    "llvm": llvm.is_llvm_outer,
    "llvm float": llvm.is_llvm_float,
    "llvm vector": llvm.is_llvm_vector,
    "loadable": llvm.is_loadable,
    "sized": lambda x: isinstance(x, _SIZED),
    "#bool": lambda x: x is a.TRUE or x is a.FALSE,
    "#i32 array": lambda x: isinstance(x, a.DenseArrayAttr) and x.element is t.I32,
    "#i64 array": lambda x: isinstance(x, a.DenseArrayAttr) and x.element is t.I64,
    "#dense integers": lambda x: isinstance(x, a.DenseElementsAttr) and isa(x.type.element, "integer", "index"),
    "#flat symbol": lambda x: isinstance(x, a.SymbolRefAttr) and len(x.path) == 1,
    "#device mapping": lambda x: isinstance(x, a.DialectAttr) and x.name in _MAPPINGS,
    "#target": lambda x: isinstance(x, a.DialectAttr) and x.name in ("nvvm.target", "rocdl.target"),
}


def isa(subject: object, *kinds: str) -> bool:
    """A kind is a key of the tables above, a dialect's `!type` or `#attribute`, or a scalar such as `i32`."""
    return any(_kind_test(kind)(subject) for kind in kinds)


@cache
def _kind_test(kind: str) -> Callable[[Any], bool]:
    if kind in _TESTS:
        return _TESTS[kind]
    if kind in _CLASSES:
        return lambda subject: isinstance(subject, _CLASSES[kind])
    if kind[0] in "#!" and kind.removeprefix("!llvm.") not in llvm.KEYWORDS:
        class_ = a.DialectAttr if kind[0] == "#" else t.DialectType
        return lambda subject: isinstance(subject, class_) and subject.name == kind[1:]
    wanted = scalar(kind)
    return lambda subject: subject is wanted


def scalar(name: str) -> t.Type:
    """The type without parameters that has this name."""
    if name.startswith("!llvm."):
        return llvm.KeywordType(name.removeprefix("!llvm."))
    if name.startswith("!"):
        return t.DialectType(name[1:])
    if name in FLOAT_FORMATS:
        return t.FloatType(name)
    if name in ("index", "none", "token"):
        return {"index": t.INDEX, "none": t.NONE, "token": t.TokenType()}[name]
    signedness, _, width = name.partition("i")
    return t.IntegerType(int(width), signedness)


def booleans_like(type_: t.Type) -> t.Type:
    return type_.with_element(t.I1) if isinstance(type_, t.ShapedType) else t.I1


def _items(subject: Any) -> Sequence[Any]:
    return subject.value if isinstance(subject, a.Attribute) else subject  # type: ignore[attr-defined,no-any-return]


def _size(subject: Sized) -> int:
    return len(_items(subject))


_VOCABULARY: dict[str, Any] = {
    "__builtins__": {"all": all, "any": any, "len": len, "map": map},
    "isa": isa,
    "scalar": scalar,
    "booleans_like": booleans_like,
    "items": _items,
    "size": _size,
    "item": lambda items, index: items[index] if index < len(items) else t.NONE,
    "type_of": lambda subject: subject.type if isinstance(subject, a.TypedAttr) else subject,
    "element": lambda type_: type_["elementType"] if isinstance(type_, t.DialectType) else t.element_of(type_),
    "strided": lambda memref: strides_of(memref) is not None,
    "vector": t.VectorType,
    "pointer": llvm.PointerType,
    "struct": lambda *fields: llvm.StructType(fields),
}


@cache
def compiled(expression: str) -> Callable[[Any], Any]:
    """Only for text from the catalog that ships with this package, never for a user's."""
    return eval(f"lambda self: {expression}", _VOCABULARY)  # type: ignore[no-any-return]


def evaluate(expression: str, subject: object) -> Any:
    """None where the expression asks for something that this kind of subject lacks."""
    try:
        return compiled(expression)(subject)
    except (AttributeError, IndexError):
        return None
