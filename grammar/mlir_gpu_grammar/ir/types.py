"""MLIR's builtin types, and the two classes that stand for other dialects' types."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from .floats import FLOAT_FORMATS, FloatFormat
from .interned import Interned, joined

if TYPE_CHECKING:
    from .attributes import Attribute

DYNAMIC = -(2**63)  # `?`, with the value that MLIR stores for it
_PRETTY_BODY = re.compile(r"[A-Za-z][\w.]*(?:<.*>)?", re.DOTALL | re.ASCII)


class Type(Interned):
    pass


class IntegerType(Type):
    width: int
    signedness: str = ""  # "s", "u", or "" for signless

    def spell(self) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(Type):
    def spell(self) -> str:
        return "index"


class NoneType(Type):
    def spell(self) -> str:
        return "none"


class TokenType(Type):
    def spell(self) -> str:
        return "token"


class FloatType(Type):
    name: str

    @property
    def format(self) -> FloatFormat:
        return FLOAT_FORMATS[self.name]

    @property
    def width(self) -> int:
        return self.format.width

    def spell(self) -> str:
        return self.name


class ComplexType(Type):
    element: Type

    def spell(self) -> str:
        return f"complex<{self.element}>"


class TupleType(Type):
    elements: tuple[Type, ...]

    def spell(self) -> str:
        return f"tuple<{joined(self.elements)}>"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def spell(self) -> str:
        return f"({joined(self.inputs)}) -> {result_list(self.results)}"


class ShapedType(Type):
    shape: tuple[int, ...]
    element: Type
    ranked: bool = True

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def static(self) -> bool:
        return self.ranked and DYNAMIC not in self.shape

    @property
    def element_count(self) -> int:
        return math.prod(self.shape)

    def with_element(self, element: Type) -> Self:
        fields = self.fields_by_name()
        fields["element"] = element
        return type(self)(**fields)

    def _spell(self, keyword: str, *extras: Attribute | None) -> str:
        sizes = "".join(f"{size_text(size)}x" for size in self.shape) if self.ranked else "*x"
        return f"{keyword}<{joined([sizes + self.element.text, *(extra.short for extra in extras if extra)])}>"


class VectorType(ShapedType):
    scalable: tuple[int, ...] = ()  # the positions of the scalable dimensions

    def spell(self) -> str:
        sizes = (f"[{size}]x" if at in self.scalable else f"{size}x" for at, size in enumerate(self.shape))
        return f"vector<{''.join(sizes)}{self.element}>"


class TensorType(ShapedType):
    encoding: Attribute | None = None

    def spell(self) -> str:
        return self._spell("tensor", self.encoding)


class MemRefType(ShapedType):
    layout: Attribute | None = None  # None for the identity
    memory_space: Attribute | None = None  # None for the default, which `0` also means

    def spell(self) -> str:
        return self._spell("memref", self.layout, self.memory_space)


class DialectValue(Interned):
    """A type or attribute of a known dialect, whose parameters the catalog lists."""

    name: str  # such as "nvvm.shape"
    parameters: tuple[tuple[str, Any], ...] = ()
    syntax: Any = None  # spells the parameters; see `syntax.parameters`

    def __getitem__(self, parameter: str) -> Any:
        """A parameter's value, or None for an absent optional one."""
        return dict(self.parameters).get(parameter)

    @cached_property
    def stripped(self) -> str:
        """The spelling without dialect and mnemonic, used where an op's syntax implies them."""
        return str(self.syntax.spell(self)) if self.syntax else ""

    def _qualified(self, sigil: str) -> str:
        dialect, _, mnemonic = self.name.partition(".")
        body = mnemonic + self.stripped
        return f"{sigil}{dialect}.{body}" if _PRETTY_BODY.fullmatch(body) else f"{sigil}{dialect}<{body}>"


class DialectType(DialectValue, Type):
    def spell(self) -> str:
        return self._qualified("!")


class ForeignType(Type):
    """A type that we cannot look into. Two spellings may be one type, so it is never compared."""

    spelling: str

    @property
    def foreign(self) -> bool:
        return True

    def spell(self) -> str:
        return self.spelling


UNKNOWN = ForeignType("<unknown type>")  # of the values that broken and foreign ops define
INDEX = IndexType()
NONE = NoneType()
TOKEN = TokenType()
I1, I8, I16, I32, I64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
F16, BF16, F32, F64 = (FloatType(name) for name in ("f16", "bf16", "f32", "f64"))


def element_of(type_: Type) -> Type:
    """The element of a shaped type, or the type itself."""
    return type_.element if isinstance(type_, ShapedType) else type_


def differ(first: Type, second: Type) -> bool:
    """Whether two types are certainly not the same."""
    return first is not second and not first.foreign and not second.foreign


def size_text(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def result_list(types: Sequence[Type]) -> str:
    bare = len(types) == 1 and not isinstance(types[0], FunctionType)
    return types[0].text if bare else f"({joined(types)})"
