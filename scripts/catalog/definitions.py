"""Enums, dialect types and attributes, and the constraints that ops place on them."""

from __future__ import annotations

import re
import zlib
from typing import Any

from .conditions import Translator, condition_of, without_namespace
from .records import Record, Records

Entry = dict[str, Any]

_PARAMETER_KINDS = {
    "bool": "bool",
    "StringRef": "string",
    "Type": "type",
    "MemRefType": "type ranked memref",
    "VectorType": "type vector",
    "AffineMap": "attribute #affine map",
    "StringAttr": "attribute #string",
    "IntegerAttr": "attribute #integer",
    "BoolAttr": "attribute #bool",
    "ArrayAttr": "attribute #array",
    "DictionaryAttr": "attribute #dictionary",
    "FlatSymbolRefAttr": "attribute #flat symbol",
}
_TYPE_KINDS = {
    **{f"{kind.title()}Type": kind for kind in ("integer", "index", "float", "complex", "function")},
    **{f"{kind.title()}Type": kind for kind in ("shaped", "vector", "tensor")},
    "RankedTensorType": "ranked tensor",
    "BaseMemRefType": "memref",
    "MemRefType": "ranked memref",
    "UnrankedMemRefType": "unranked memref",
}
_ATTRIBUTE_KINDS = {
    **{f"{kind.title()}Attr": f"#{kind}" for kind in ("typed", "integer", "float", "bool", "dictionary")},
    "AffineMapAttr": "#affine map",
}
_NAMESPACE_DIALECTS = {"LLVM": "llvm", "NVVM": "nvvm", "ROCDL": "rocdl"}


def one_line(text: str) -> str:
    return " ".join(text.split())


def compact(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value}


def dialect_of(record: Record) -> str:
    namespace = without_namespace(_namespace(record)).partition("::")[0]
    return _NAMESPACE_DIALECTS.get(namespace, namespace)


class Definitions:
    def __init__(self, records: Records) -> None:
        self._constraints: dict[str, Entry] = {}
        self._wording: dict[str, Entry] = {}  # what only messages show, and so has no part in a constraint's name
        self._enums = {_cpp_name(enum, enum.className): enum for enum in records.of_class("EnumInfo")}
        self._values = {
            _cpp_name(value, value.cppClassName): value for value in records.of_class("AttrOrTypeDef") if value.mnemonic
        }
        self.translator = Translator({cpp: _sigil(value) + _name(value) for cpp, value in self._values.items()})

    @property
    def constraints(self) -> dict[str, Entry]:
        return {name: entry | self._wording[name] for name, entry in self._constraints.items()}

    def enums(self, dialect: str) -> dict[str, Entry]:
        wrapped = {_enum_name(value.enum) for value in self._values.values() if value.is_a("EnumAttr")}
        enums = {_enum_name(enum): enum for enum in self._enums.values() if dialect_of(enum) == dialect}
        return {name: _enum(enum, name in wrapped) for name, enum in enums.items()}

    def values(self, dialect: str, sigil: str) -> dict[str, Entry]:
        wanted = (value for value in self._values.values() if value.dialect.name == dialect and _sigil(value) == sigil)
        return {_name(value): self._value(value) for value in wanted}

    def type_constraint(self, record: Record) -> str:
        builds = record.builderCall and self.translator.translate(record.builderCall)
        syntax = self._stripped_syntax(record.cppType)
        entry = {"test": self._test(record), "builds": builds, "syntax": syntax}
        return self._register(record, entry, _TYPE_KINDS.get(without_namespace(record.cppType)))

    def attribute_constraint(self, record: Record) -> str:
        if record.is_a("EnumProp"):
            entry = {"enum": _enum_name(record.enum), "type": "i32", "keyword": record.mnemonic}
            return self._register(record, entry | {"syntax": record.attrForm and f"#{_name(record.attrForm)}"})
        while record.is_a("OptionalAttr", "DefaultValuedAttr", "DefaultValuedOptionalAttr"):
            record = record.baseAttr
        storage = without_namespace(record.storageType or "")
        if storage not in self._values and (enum := self._enums.get(storage.removesuffix("Attr"))):
            return self._register(record, {"enum": _enum_name(enum), "type": f"i{enum.bitwidth}"})
        syntax = self._stripped_syntax(storage)
        if dense := re.fullmatch(r"DenseI(\d+)ArrayAttr", storage):
            syntax = f"array i{dense[1]}"
        elif record.record_name == "SymbolNameAttr":
            syntax = "symbol name"
        elif storage in ("UnitAttr", "TypeAttr", "ArrayAttr", "StringAttr", "SymbolRefAttr", "FlatSymbolRefAttr"):
            syntax = storage.removesuffix("Attr").removeprefix("Flat").lower()
        entry = {"test": self._test(record), "type": self._literal_type(record), "syntax": syntax}
        return self._register(record, entry, _ATTRIBUTE_KINDS.get(storage))

    def _literal_type(self, record: Record) -> str | None:
        """The type that an op's syntax implies for a number."""
        if not record.valueType or not record.storageType.strip().endswith(("IntegerAttr", "FloatAttr", "BoolAttr")):
            return None
        return self.translator.translate(record.valueType.builderCall).split("'")[1]

    def default(self, record: Record) -> str:
        """An attribute's default value, spelled as a literal or an enum keyword."""
        cpp_type = record.interfaceType or record.returnType
        enum = self._find(self._enums, cpp_type, record) or self._enums.get(_in_own_namespace(cpp_type))
        return self._literal(record.defaultValue, enum)

    def _literal(self, cpp: str, enum: Record | None) -> str:
        if enum is None:
            return cpp
        symbol = cpp.rpartition("::")[2]
        zero = cpp in ("{}", "0")
        case = next(case for case in enum.enumerants if case.symbol == symbol or (zero and not case.value))
        return "()" if enum.is_a("BitEnumBase") and not case.value else str(case.str)

    def _test(self, record: Record) -> str:
        # The null test in array constraints guards against what no text can spell.
        return self.translator.translate(condition_of(record.predicate).replace("return attr && ", "return "))

    def _stripped_syntax(self, cpp_type: str) -> str | None:
        value = self._values.get(without_namespace(cpp_type))
        return _sigil(value) + _name(value) if value else None

    def _register(self, record: Record, entry: Entry, parsed_as: str | None = None) -> str:
        entry = compact({"summary": one_line(record.summary or "")} | entry)
        name = record.record_name
        if record.anonymous or self._constraints.get(name, entry) != entry:
            name = f"{record.classes[-1]}_{zlib.crc32(repr(entry).encode()):08x}"
        self._constraints[name] = entry
        exact = record.summary if "\n" not in (record.summary or "") else None  # diagnostics keep its stray spaces
        self._wording[name] = self._wording.get(name, {}) | compact({"summary": exact, "parsed_as": parsed_as})
        return name

    def _value(self, value: Record) -> Entry:
        parameters = {name: self._parameter(parameter, value) for name, parameter in value.parameters}
        return compact({"parameters": parameters, "format": one_line(value.assemblyFormat or "")})

    def _parameter(self, parameter: Record | str, owner: Record) -> str:
        cpp = without_namespace(parameter if isinstance(parameter, str) else parameter.cppType)
        many = re.fullmatch(r"ArrayRef<(.*)>", cpp)
        cpp = re.sub(r"(?:ArrayRef|std::optional)<(.*)>", r"\1", cpp)
        enum = self._find(self._enums, cpp, owner)
        if enum:
            kind = f"enum {_enum_name(enum)}"
        elif value := self._find(self._values, cpp, owner):
            kind = f"attribute {_sigil(value)}{_name(value)}"
        elif re.fullmatch(r"unsigned(?: int)?|u?int\w*|APInt", cpp):
            kind = "dwarf" if isinstance(parameter, Record) and parameter.parser else "integer"
        else:
            kind = _PARAMETER_KINDS.get(cpp, "attribute")
        kind += "*" if many else ""
        default = None if isinstance(parameter, str) else parameter.defaultValue
        if not default:
            return kind
        return f"{kind}?" if default.endswith("()") else f"{kind} = {self._literal(default, enum)}"

    @staticmethod
    def _find(table: dict[str, Record], cpp_type: str, near: Record) -> Record | None:
        """C++ names may leave out the namespaces that they are used in."""
        name = without_namespace(cpp_type)
        matches = [record for key, record in table.items() if key == name or key.endswith(f"::{name}")]
        if len(matches) > 1:
            matches = [record for record in matches if dialect_of(record) == dialect_of(near)]
        return matches[0] if matches else None


def _enum(enum: Record, wrapped: bool) -> Entry:
    flags = enum.is_a("BitEnumBase")
    return compact(
        {
            "summary": one_line(enum.summary),
            "cpp_name": wrapped and enum.is_a("EnumAttrInfo") and enum.cppType,
            "cases": {case.str: case.value for case in enum.enumerants},
            "separator": flags and enum.separator,
            "quoted": flags and bool(enum.printBitEnumQuoted) and not wrapped,  # an EnumAttr has its own syntax
        }
    )


def _cpp_name(record: Record, name: str) -> str:
    return without_namespace(f"{_namespace(record)}::{name}")


def _enum_name(enum: Record) -> str:
    return f"{dialect_of(enum)}.{enum.className}"


def _name(value: Record) -> str:
    return f"{value.dialect.name}.{value.mnemonic}"


def _sigil(value: Record) -> str:
    return "#" if value.is_a("AttrDef") else "!"


def _namespace(record: Record) -> str:
    return str(record.dialect.cppNamespace if record.is_a("AttrOrTypeDef") else record.cppNamespace or "")


def _in_own_namespace(cpp_type: str) -> str:
    """`LLVM::Linkage` is an alias of `LLVM::linkage::Linkage`."""
    namespace, _, name = without_namespace(cpp_type).rpartition("::")
    return f"{namespace}::{name.lower()}::{name}"
