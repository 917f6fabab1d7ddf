"""What an op's translation writes its instructions with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import VOID, LLVMFunctionType, StructType
from mlir_gpu_grammar.ir.types import Type

from ..ir import Block, LoweringError, Op
from . import folding
from .facts import Signature, signature_of
from .types import identifier, mangle, spell
from .values import Constant, Val

if TYPE_CHECKING:
    from .context import ModuleContext

# Returns the op's result, if it has one.
Translation = Callable[["Builder", Op], Val | None]
TRANSLATIONS: dict[str, Translation] = {}
MARK = "\0"  # surrounds a provisional number; LLVM wants them in the order of the text, which is known last


def translates(*names: str) -> Callable[[Translation], Translation]:
    def register(function: Translation) -> Translation:
        TRANSLATIONS.update(dict.fromkeys(names, function))
        return function

    return register


def operands(op: Op, *names: str) -> list[Val]:
    """Those of the given catalog names, or else all."""
    return [value.translated for value in ([v for name in names for v in op.named(name)] if names else op.operands)]


def operand(op: Op, name: str) -> Val:
    return op.operand(name).translated  # type: ignore[no-any-return]


def optional_operand(op: Op, name: str) -> Val | None:
    return next(iter(operands(op, name)), None)


def result_type(op: Op) -> Type:
    return op.form.result_types[0] if op.results else VOID


class Builder:
    def __init__(self, module: ModuleContext) -> None:
        self.module = module
        self.lines: list[str] = []  # of the block in hand
        self.defined: list[str] = []  # the provisional numbers of that block, in order
        self.labels: dict[Block, str] = {}
        self._count = 0

    def since(self, version: str) -> bool:
        return self.module.catalog.since(version)

    def fresh_name(self) -> str:
        self._count += 1
        self.defined.append(str(self._count))
        return f"%{MARK}{self._count}{MARK}"

    def emit(self, instruction: str) -> None:
        self.lines.append("  " + instruction)

    def define(self, type_: Type, instruction: str) -> Val:
        if type_ is VOID:
            self.emit(instruction)
            return Val(VOID, "")
        name = self.fresh_name()
        self.lines.append(f"  {name} = {instruction}")
        return Val(type_, name)

    def cast(self, kind: str, value: Val, type_: Type, flags: str = "") -> Val:
        if value.type is type_:
            return value
        folded = isinstance(value, Constant) and folding.cast(kind, value, type_)
        return folded or self.define(type_, f"{kind} {flags}{value} to {spell(type_)}")

    def binary(self, name: str, left: Val, right: Val, flags: str = "") -> Val:
        folded = isinstance(left, Constant) and isinstance(right, Constant) and folding.binary(name, left, right)
        return folded or self.define(left.type, f"{name} {flags}{left}, {right.text}")

    def extract(self, container: Val, position: Sequence[int], type_: Type) -> Val:
        folded = isinstance(container, Constant) and folding.extraction(container, position)
        return folded or self.define(type_, f"extractvalue {container.typed}, {joined(position)}")

    def insert(self, container: Val, value: Val, position: Sequence[int]) -> Val:
        constant = isinstance(container, Constant) and isinstance(value, Constant)
        folded = constant and folding.insertion(container, value, position)  # type: ignore[arg-type]
        return folded or self.define(container.type, f"insertvalue {container.typed}, {value}, {joined(position)}")

    def intrinsic(
        self,
        name: str,
        arguments: Sequence[Val] = (),
        result: Type = VOID,
        overloads: Iterable[Type] | None = None,
        prefix: str = "",
        written: Sequence[str] | None = None,
        suffix: str = "",
    ) -> Val:
        """Declares and calls one. `overloads` are needed only where LLVM 22 does not say how the name is mangled.

        `prefix` holds flags and result attributes, `written` the arguments with attributes, and `suffix` the rest.
        """
        types = [argument.type for argument in arguments]
        found = self._overloads(name, types, result, strict=overloads is None or not self.since("2026-08"))
        callee = identifier("@", ".".join([name, *map(mangle, found if overloads is None else overloads)]))
        declared = (signature_of(name) or Signature([], [])).parameters
        variadic = "..." in declared
        type_ = LLVMFunctionType(result, tuple(types[: len(declared) - 1] if variadic else types), variadic)
        self.module.declare(callee, type_)
        return self.define(
            result,
            f"call {prefix}{spell(type_ if variadic else result)} {callee}({joined(written or arguments)}){suffix}",
        )

    def _overloads(self, name: str, parameters: list[Type], result: Type, strict: bool) -> list[Type]:
        if (signature := signature_of(name)) is None:
            return []
        split = len(signature.results) > 1 and isinstance(result, StructType)
        results = list(result.fields) if split else [result] * (result is not VOID)  # type: ignore[attr-defined]
        pairs = list(zip(signature.results + signature.parameters, results + parameters, strict=False))
        counts_fit = len(results) == len(signature.results) and (
            len(parameters) == len(signature.parameters) or "..." in signature.parameters
        )
        if strict and not (counts_fit and all(wanted in ("any", "_", "...", spell(given)) for wanted, given in pairs)):
            raise LoweringError(
                f"{name} takes ({joined(signature.parameters)}) and gives ({joined(signature.results)}), "
                f"but this would call it with ({joined(map(spell, parameters))}) for ({joined(map(spell, results))})"
            )
        return [given for wanted, given in pairs if wanted == "any"]
