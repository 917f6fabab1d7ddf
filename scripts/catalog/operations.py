"""One catalog entry for each op record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from .conditions import UntranslatableError, condition_of
from .definitions import Definitions, Entry, compact, one_line
from .records import Record

# The traits and interfaces that bear on parsing, verifying or lowering, under shorter names.
_TRAITS = {
    "IsTerminator": "Terminator",
    "IsIsolatedFromAbove": "Isolated",
    "HasOnlyGraphRegion": "GraphRegion",
    "SymbolOpInterface": "Symbol",
    "FunctionOpInterface": "Function",
    "BranchOpInterface": "Branch",
    "WeightedBranchOpInterface": "WeightedBranch",
    "CastOpInterface": "Cast",
    "MaskableOpInterface": "Maskable",
    "InferTypeOpInterface": "InferType",
    "AliasAnalysisOpInterface": "AliasAnalysis",
    "BasicPtxBuilderInterface": "InlinePtx",
    "AlwaysSpeculatableImplTrait": "Speculatable",
} | {
    name: name
    for name in (
        *("AttrSizedOperandSegments", "AttrSizedResultSegments", "SameVariadicOperandSize", "SameVariadicResultSize"),
        *("SameOperandsAndResultType", "SameOperandsAndResultShape", "SameOperandsAndResultElementType"),
        *("SameTypeOperands", "SameOperandsShape", "SameOperandsElementType", "Elementwise", "ConstantLike"),
        *("SymbolTable", "NoTerminator", "SingleBlock", "NoRegionArguments", "AutomaticAllocationScope"),
    )
}
_GENERIC_CALL = re.compile(
    r"\s*auto \*inst = LLVM::detail::createIntrinsicCall\(\s*builder, moduleTranslation, &opInst,\s*"
    r"llvm::Intrinsic::(\w+),\d+,\{(.*?)\},\{(.*?)\},\{(.*?)\},\{(.*?)\}\);"
)
_PLAIN_CALL = re.compile(
    r"\s*(?:\$\w+ = )?createIntrinsicCall\(\s*builder,\s*llvm::Intrinsic::(\w+)(?:,\s*\{([\s\w$,]*)\})?\);\s*"
)


def op_name(op: Record) -> str:
    return f"{op.opDialect.name}.{op.opName}"


class Operations:
    def __init__(self, definitions: Definitions, ops: list[Record], intrinsics: dict[str, str]) -> None:
        self._definitions = definitions
        self._intrinsics = intrinsics
        self._classes = {(op.opDialect.name, op.record_name.partition("_")[2] or op.record_name): op for op in ops}

    def entry(self, op: Record) -> Entry:
        arguments = _named(op.arguments, "operand")
        operands = {name: record for name, record in arguments.items() if record.is_a("TypeConstraint")}
        traits = list(_flattened(op.traits))
        native = [_native_name(trait) for trait in traits]
        return compact(
            {
                "operands": {name: self._value(record) for name, record in operands.items()},
                "attributes": {
                    name: self._attribute(record) for name, record in arguments.items() if name not in operands
                },
                "results": {name: self._value(record) for name, record in _named(op.results, "result").items()},
                "regions": {name: _region(record) for name, record in op.regions},
                "successors": {name: "*" * record.is_a("VariadicSuccessor") for name, record in op.successors},
                "traits": sorted({_TRAITS[name] for name in native if name in _TRAITS}),
                "parents": self._named_ops(op, native, "HasParent"),
                "implicit_terminator": "".join(self._named_ops(op, native, "SingleBlockImplicitTerminator")),
                "relations": list(self._relations(traits)),
                "format": one_line(op.assemblyFormat or ""),
                "handwritten_syntax": bool(op.hasCustomAssemblyFormat),
                "handwritten_rules": bool(op.hasVerifier or op.hasRegionVerifier),
                "chips": "".join(name[len("NVVMRequires") :] for name in native if name.startswith("NVVMRequires")),
                "intrinsic": self._intrinsic(op, list(operands)),
                "link": next(iter(re.findall(r"\((https://docs\.nvidia\.com/[^)\s]+)\)", op.description or "")), ""),
            }
        )

    def _value(self, record: Record) -> str:
        if record.is_a("VariadicOfVariadic"):
            return f"{self._definitions.type_constraint(record.baseType)}* by {record.segmentAttrName}"
        if record.is_a("Variadic", "Optional"):
            return self._definitions.type_constraint(record.baseType) + ("*" if record.is_a("Variadic") else "?")
        return self._definitions.type_constraint(record)

    def _attribute(self, record: Record) -> str:
        name = self._definitions.attribute_constraint(record)
        if record.defaultValue and self._definitions.constraints[name].get("syntax") != "unit":
            default = self._definitions.default(record)
            return f"{name}?" if default == "{}" else f"{name} = {default}"
        return f"{name}?" if record.isOptional else name

    def _relations(self, traits: list[Record]) -> Iterator[Entry]:
        """Conditions that call an op's own C++ methods are left to its hand-written rules."""
        translate = self._definitions.translator.translate
        for trait in traits:
            if not trait.is_a("PredTrait"):
                continue
            entry = {"summary": one_line(trait.summary)}
            with suppress(UntranslatableError):
                if trait.is_a("AllTypesMatch"):
                    yield entry | {"same": trait.values}
                elif trait.is_a("TypesMatchWith"):
                    yield entry | {"source": trait.lhs, "target": trait.rhs, "by": translate(trait.transformer)}
                else:
                    yield entry | {"test": translate(condition_of(trait.predicate))}

    def _named_ops(self, op: Record, traits: list[str], trait_name: str) -> list[str]:
        lists = (name.partition("<")[2].rstrip(">") for name in traits if name.startswith(f"{trait_name}<"))
        classes = (name.strip().rpartition("::")[2] for names in lists for name in names.split(","))
        return [op_name(self._classes[op.opDialect.name, name]) for name in classes]

    def _intrinsic(self, op: Record, operands: list[str]) -> Entry | None:
        """The call that an op becomes, where upstream declares it and does not compute it."""
        if call := _GENERIC_CALL.match(op.llvmBuilder or ""):
            results, overloads, positions = ([int(n) for n in re.findall(r"\d+", call[at])] for at in (2, 3, 4))
            return compact(
                {
                    "name": self._intrinsics[call[1]],
                    "overloaded_results": results,
                    "overloaded_operands": overloads,
                    "immediates": dict(zip(re.findall(r'"(\w+)"', call[5]), positions, strict=True)),
                }
            )
        call = _PLAIN_CALL.fullmatch(op.llvmBuilder or "")
        if call and re.findall(r"\$(\w+)", call[2] or "") == operands:
            return {"name": self._intrinsics[call[1]]}
        return None


def _named(arguments: list[tuple[str | None, Record]], unnamed: str) -> dict[str, Record]:
    return {
        name or f"{unnamed}{at}": record.constraint if record.is_a("OpVariable") else record
        for at, (name, record) in enumerate(arguments)
    }


def _flattened(traits: list[Record]) -> Iterator[Record]:
    for trait in traits:
        if trait.is_a("TraitList"):
            yield from _flattened(trait.traits)
        else:
            yield from _flattened(trait.baseInterfaces or [])
            yield trait


def _native_name(trait: Record) -> str:
    return re.sub(r"^::mlir::OpTrait::|::(?:Trait|Impl)$", "", trait.trait or "")


def _region(record: Record) -> str:
    """How many blocks a region may have, as `1` or `<=1`; `*` marks a variadic one."""
    blocks = re.search(r"hasNItems(OrLess)?\(\$_self, (\d+)\)", condition_of(record.predicate))
    return ("<=" * bool(blocks[1]) + blocks[2] if blocks else "") + "*" * record.is_a("VariadicRegion")
