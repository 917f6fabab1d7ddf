"""Restates TableGen's C++ conditions in the vocabulary of `mlir_gpu_grammar.catalog.predicates`."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping

from lark import Lark, LarkError, Token, Transformer, v_args

from .records import Record

_CPP = r"""
?start: expression ";"?
?expression: either | either "?" expression ":" expression -> choice
?either: both | either "||" both -> either
?both: comparison | both "&&" comparison -> both
?comparison: product | product COMPARE product -> binary
?product: unary | product MULTIPLY unary -> binary
?unary: postfix | "!" unary -> negation
?postfix: atom | postfix "." NAME "(" arguments ")" -> method | postfix "[" NUMBER "]" -> item
?atom: NUMBER | VARIABLE -> variable | NAME -> name | "(" expression ")" -> group
     | NAME "(" arguments ")" -> call | NAME? "{" arguments "}" -> sequence
     | "[" "&"? "]" "(" NAME NAME ")" "{" "return" expression ";" "}" ["(" expression ")"] -> function
arguments: (expression ("," expression)*)?
COMPARE: "==" | "!=" | "<=" | ">=" | "<" | ">"
MULTIPLY: "*" | "%"
NAME: /[A-Za-z_][\w:]*\w(<[\w:, ]+>)?|[a-z]/
VARIABLE: /\$\w+/
NUMBER: /-?\d+/
%ignore /\s+/
"""

# `{0}` is the receiver or first argument. A name that is missing here makes its condition untranslatable.
_CALLS = {
    "cast": "{0}",
    "static_cast": "{0}",
    "ArrayRef": "{0}",
    "getType": "type_of({0})",
    "getValue": "{0}.value",
    "getInt": "{0}.value",
    "getElementType": "element({0})",
    "getElementTypeOrSelf": "element({0})",
    "getShape": "{0}.shape",
    "getRank": "{0}.rank",
    "hasRank": "{0}.ranked",
    "hasStaticShape": "{0}.static",
    "getNumElements": "{0}.element_count",
    "getVectorNumElements": "{0}.element_count",
    "getAddressSpace": "{0}.address_space",
    "getBody": "{0}.fields",
    "getInputs": "{0}.inputs",
    "getResults": "{0}.results",
    "getNumOperands": "len({0}.operand_types)",
    "getNumResults": "len({0}.result_types)",
    "getOperand": "{0}.operand_types[{1}]",
    "getResult": "{0}.result_types[{1}]",
    "size": "size({0})",
    "isStrided": "strided({0})",
    "isNegative": "({0} < 0)",
    "isStrictlyPositive": "({0} > 0)",
    "isPowerOf2": "({0}.bit_count() == 1 and {0} > 0)",
    "isSignlessIntOrIndex": "isa({0}, 'signless', 'index')",
    "is_contained": "({1} in {0})",
    "all_of": "all(map({1}, items({0})))",
    "isScalableVectorType": "isa({0}, 'scalable vector')",
    "isCompatibleFloatingPointType": "isa({0}, 'llvm float')",
    "isCompatibleOuterType": "isa({0}, 'llvm')",
    "isCompatibleVectorType": "isa({0}, 'llvm vector')",
    "isLoadableType": "isa({0}, 'loadable')",
    "getI1SameShape": "booleans_like({0})",
    "getValAndBoolStructType": "struct({0}, scalar('i1'))",
    "getIntegerType": "scalar('i{1}')",
    "getIndexType": "scalar('index')",
    "getContext": "None",
    "getLiteral": "struct(*{1})",
}
_INTEGERS = {"isSignlessInteger": "i", "isSignedInteger": "si", "isUnsignedInteger": "ui"}
_CLASSES = {
    "Type": "type",
    "IntegerType": "integer",
    "FloatType": "float",
    "IndexType": "index",
    "FunctionType": "function",
    "ShapedType": "shaped",
    "VectorType": "vector",
    "FixedVectorType": "fixed vector",
    "ScalableVectorType": "scalable vector",
    "TensorType": "tensor",
    "RankedTensorType": "ranked tensor",
    "BaseMemRefType": "memref",
    "MemRefType": "ranked memref",
    "UnrankedMemRefType": "unranked memref",
    "BFloat16Type": "bf16",
    "ValueSemantics": "value semantics",
    "PointerElementTypeInterface": "sized",
    "LLVMVoidType": "!llvm.void",
    "LLVMTokenType": "!llvm.token",
    "MMAMatrixType": "!gpu.mma_matrix",
    "AsyncTokenType": "!gpu.async.token",
    "SparseDnTensorHandleType": "!gpu.sparse.dntensor_handle",
    "SparseSpMatHandleType": "!gpu.sparse.spmat_handle",
    "SparseSpGEMMOpHandleType": "!gpu.sparse.spgemmop_handle",
    "AffineMapAttr": "#affine map",
    "ArrayAttr": "#array",
    "BoolAttr": "#bool",
    "DenseI32ArrayAttr": "#i32 array",
    "DenseI64ArrayAttr": "#i64 array",
    "DenseIntElementsAttr": "#dense integers",
    "DictionaryAttr": "#dictionary",
    "FlatSymbolRefAttr": "#flat symbol",
    "SymbolRefAttr": "#symbol",
    "FloatAttr": "#float",
    "IntegerAttr": "#integer",
    "StringAttr": "#string",
    "TypeAttr": "#type",
    "TypedAttr": "#typed",
    "UnitAttr": "#unit",
    "DeviceMappingAttrInterface": "#device mapping",
    "DeviceMaskingAttrInterface": "#gpu.mask",
    "TargetAttrInterface": "#target",
    "OffloadingTranslationAttrTrait": "#gpu.select_object",
    "PoisonAttrInterface": "#ub.poison",
}


class UntranslatableError(Exception):
    pass


def without_namespace(name: str) -> str:
    return re.sub(r"(?<![\w:])(?:::)?(?:(?:mlir|llvm)::)*", "", name.strip())


def condition_of(predicate: Record) -> str:
    """The C++ text that mlir-tblgen would generate for a predicate."""
    if predicate.is_a("CPred"):
        return str(predicate.predExpr)
    children = [condition_of(child) for child in predicate.children]
    match predicate.kind.record_name:
        case "PredCombinerAnd":
            return f"({' && '.join(children) or 'true'})"
        case "PredCombinerOr":
            return f"({' || '.join(children) or 'false'})"
        case "PredCombinerNot":
            return f"!({children[0]})"
        case "PredCombinerSubstLeaves":
            return children[0].replace(predicate.pattern, predicate.replacement)
    return f"{predicate.prefix}{children[0]}{predicate.suffix}"


@v_args(inline=True)
class Translator(Transformer[Token, str]):
    def __init__(self, dialect_classes: Mapping[str, str]) -> None:
        """`dialect_classes` maps C++ class names to the catalog's, such as `#nvvm.shape`."""
        super().__init__()
        self._classes = dialect_classes
        self._parser = Lark(_CPP, parser="lalr", transformer=self)

    def translate(self, cpp: str) -> str:
        try:
            return ast.unparse(ast.parse(str(self._parser.parse(without_namespace(cpp)))))
        except (LarkError, KeyError) as error:
            raise UntranslatableError(cpp) from error

    def start(self, expression: str) -> str:
        return expression

    def choice(self, condition: str, then: str, otherwise: str) -> str:
        return f"({then} if {condition} else {otherwise})"

    def either(self, left: str, right: str) -> str:
        return f"{left} or {right}"

    def both(self, left: str, right: str) -> str:
        return f"{left} and {right}"

    def binary(self, left: str, operator: str, right: str) -> str:
        return f"{left} {operator} {right}"

    def negation(self, operand: str) -> str:
        return f"(not {operand})"

    def item(self, sequence: str, index: str) -> str:
        return f"item({sequence}, {index})"

    def group(self, inner: str) -> str:
        return f"({inner})"

    def variable(self, name: str) -> str:
        return {"$_self": "self", "$_op": "self", "$_builder": "None"}.get(name, f"self.type('{name[1:]}')")

    def name(self, name: str) -> str:
        return {"true": "True", "false": "False", "elementType": "each", "attr": "each", "t": "each"}[name]

    def arguments(self, *arguments: str) -> tuple[str, ...]:
        return arguments

    def sequence(self, *parts: tuple[str, ...]) -> str:
        return f"({''.join(f'{item},' for item in parts[-1])})"

    def function(self, _type: str, _name: str, body: str, argument: str | None) -> str:
        return f"(lambda each: {body})" + (f"({argument})" if argument else "")

    def method(self, receiver: str, name: str, arguments: tuple[str, ...]) -> str:
        if name == "getTypes":
            return receiver.replace(".type(", ".types(")
        if name == "getType" and receiver.startswith("self.type("):
            return receiver
        return self.call(name, (receiver, *arguments))

    def call(self, qualified: str, arguments: tuple[str, ...]) -> str:
        path, _, template = qualified.rstrip(">").partition("<")
        owner, _, name = path.rpartition("::")
        if name in ("isa", "hasTrait", "hasPromiseOrImplementsInterface"):
            return f"isa({arguments[0]}, {', '.join(repr(self._kind(part)) for part in template.split(','))})"
        if name in _INTEGERS:
            return f"isa({arguments[0]}, '{_INTEGERS[name] + arguments[1] if arguments[1:] else 'signless'}')"
        if scalar := re.fullmatch(r"is(F\d+)|get([FI]\d+)Type", name):
            return f"isa({arguments[0]}, '{scalar[1].lower()}')" if scalar[1] else f"scalar('{scalar[2].lower()}')"
        if path == "VectorType::get":
            return f"vector({arguments[0]}, {arguments[1]})"
        if template == "LLVM::LLVMPointerType" and name == "getType":
            return f"pointer({arguments[1]})"
        if name == "get" or (name == "getType" and template):
            return f"scalar('{self._kind(template or owner)}')"
        return _CALLS[name].format(*arguments)

    def _kind(self, cpp_class: str) -> str:
        name = without_namespace(cpp_class)
        if small_float := re.fullmatch(r"Float(\d+E\w+)Type", name):
            return f"f{small_float[1]}"
        return _CLASSES.get(name.rpartition("::")[2]) or self._classes[name]
