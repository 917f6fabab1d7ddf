"""The LLVM dialect's types, which every GPU dialect and the lowering share."""

from __future__ import annotations

from functools import lru_cache

from .interned import joined, quoted, to_bytes
from .types import FloatType, IntegerType, TokenType, Type, VectorType


class LLVMType(Type):
    def body(self) -> str:
        """The spelling without `!llvm.`, used inside other LLVM types."""
        raise NotImplementedError

    def spell(self) -> str:
        return f"!llvm.{self.body()}"


class KeywordType(LLVMType):
    keyword: str

    def body(self) -> str:
        return self.keyword


class PointerType(LLVMType):
    address_space: int = 0

    def body(self) -> str:
        return f"ptr<{self.address_space}>" if self.address_space else "ptr"


class ArrayType(LLVMType):
    size: int
    element: Type

    def body(self) -> str:
        return f"array<{self.size} x {_nested(self.element)}>"


class StructType(LLVMType):
    fields: tuple[Type, ...]
    packed: bool = False
    name: str | None = None
    opaque: bool = False

    def body(self) -> str:
        name = "" if self.name is None else f"{quoted(self.name)}, "
        fields = f"{'packed ' * self.packed}({joined(map(_nested, self.fields))})"
        return f"struct<{name}{'opaque' if self.opaque else fields}>"


class StructReference(LLVMType):
    """An identified struct, named inside its own body."""

    name: str

    def body(self) -> str:
        return f"struct<{quoted(self.name)}>"


class LLVMFunctionType(LLVMType):
    result: Type
    inputs: tuple[Type, ...]
    variadic: bool = False

    @property
    def results(self) -> tuple[Type, ...]:
        return () if self.result is VOID else (self.result,)

    def body(self) -> str:
        return f"func<{_nested(self.result)} ({joined([*map(_nested, self.inputs), *['...'] * self.variadic])})>"


class TargetType(LLVMType):
    name: str
    parameters: tuple[Type | int, ...] = ()

    @property
    def is_spirv(self) -> bool:
        """Only these have a zero and can be globals."""
        return self.name.startswith("spirv.")

    def body(self) -> str:
        parameters = (_nested(part) if isinstance(part, Type) else part for part in self.parameters)
        return f"target<{joined([quoted(self.name), *parameters])}>"


class ByteType(LLVMType):
    width: int

    def body(self) -> str:
        return f"byte<{self.width}>"


KEYWORDS = ("void", "token", "label", "metadata", "ppc_fp128", "x86_amx")
VOID, TOKEN, LABEL, METADATA, PPC_FP128, X86_AMX = map(KeywordType, KEYWORDS)
POINTER = PointerType()
VALUELESS = (VOID, TOKEN, TokenType(), LABEL, METADATA)  # nothing in memory has one of these types
_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")


def _nested(type_: Type) -> str:
    return type_.body() if isinstance(type_, LLVMType) else type_.text


def is_llvm_float(type_: Type) -> bool:
    return type_ is PPC_FP128 or (isinstance(type_, FloatType) and type_.name in _FLOATS)


def is_llvm_vector(type_: Type) -> bool:
    if not isinstance(type_, VectorType) or type_.rank != 1:
        return False
    element = type_.element
    return _is_signless(element) or is_llvm_float(element) or isinstance(element, PointerType | ByteType)


def is_llvm_outer(type_: Type) -> bool:
    """Whether LLVM has this kind of type, whatever is nested in it."""
    if isinstance(type_, VectorType):
        return type_.rank == 1
    return isinstance(type_, LLVMType | TokenType) or _is_signless(type_) or is_llvm_float(type_)


@lru_cache(256)  # the same struct of 500 fields is asked about on every line
def is_llvm_compatible(type_: Type) -> bool:
    parts = {p for p in type_.parameters if isinstance(p, Type)} if isinstance(type_, TargetType) else parts_of(type_)
    return type_.foreign or (is_llvm_outer(type_) and all(map(is_llvm_compatible, set(parts))))


def is_loadable(type_: Type) -> bool:
    if isinstance(type_, StructType):
        return not type_.opaque
    if isinstance(type_, TargetType):
        return type_.is_spirv or type_.name == "aarch64.svcount"
    return is_llvm_outer(type_) and type_ not in VALUELESS and not isinstance(type_, LLVMFunctionType)


def holds_string(type_: Type, text: str) -> bool:
    """Whether it is an array of exactly that many bytes."""
    if not isinstance(type_, ArrayType) or not isinstance(type_.element, IntegerType):
        return False
    return type_.element.width == 8 and type_.size == len(to_bytes(text))


def _is_signless(type_: Type) -> bool:
    return isinstance(type_, IntegerType) and not type_.signedness


def parts_of(type_: Type) -> tuple[Type, ...]:
    if isinstance(type_, ArrayType | VectorType):
        return (type_.element,)
    if isinstance(type_, StructType):
        return type_.fields
    return (type_.result, *type_.inputs) if isinstance(type_, LLVMFunctionType) else ()
