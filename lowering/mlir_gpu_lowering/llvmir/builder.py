"""What an op's translation writes its instructions with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import VOID, LLVMFunctionType
from mlir_gpu_grammar.ir.types import Type, element_of

from ..ir import Block, Op
from . import folding
from .attachments import Attachment
from .facts import on_record, signature_of
from .signatures import Mistyped, check_call, overloaded_types, returned_type
from .types import identifier, mangle, spell
from .values import Constant, Val

if TYPE_CHECKING:
    from .context import ModuleContext

# Returns the op's result if it has one, and a list if it has several.
Translation = Callable[["Builder", Op], Val | Sequence[Val] | None]
TRANSLATIONS: dict[str, Translation] = {}
_indices = lru_cache(maxsize=1024)(joined)  # the same few come up in long runs of `insertvalue`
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


def constants(*values: Val) -> Sequence[Constant]:
    """Empty unless they all are."""
    for value in values:
        if not isinstance(value, Constant):
            return ()
    return values  # type: ignore[return-value]


class Builder:
    def __init__(self, module: ModuleContext) -> None:
        self.module = module
        self.lines: list[str] = []  # the instructions of the block in hand
        self.defined: list[str] = []  # the provisional numbers of that block, in order
        self.labels: dict[Block, str] = {}
        self._count = 0
        self._attached: dict[tuple[int, int], tuple[str, dict[str, str]]] = {}  # by block and place

    def since(self, version: str) -> bool:
        return self.module.catalog.since(version)

    def fresh_name(self) -> str:
        self._count += 1
        self.defined.append(number := str(self._count))
        return f"%{MARK}{number}{MARK}"

    def emit(self, instruction: str) -> None:
        self.lines.append("  " + instruction)

    def define(self, type_: Type, instruction: str) -> Val:
        if type_ is VOID:
            self.emit(instruction)
            return Val(VOID, "")
        name = self.fresh_name()
        self.lines.append(f"  {name} = {instruction}")
        return Val(type_, name)

    def attach(self, attachments: Iterable[Attachment], at: int = -1) -> None:
        """Adds metadata to an instruction of the block in hand."""
        bare, nodes = self._attached.setdefault((id(self.lines), at % len(self.lines)), (self.lines[at], {}))
        nodes.update(attachments)
        self.lines[at] = joined([bare, *self.module.attachments(nodes.items())])

    def cast(self, kind: str, value: Val, type_: Type, flags: str = "") -> Val:
        if value.type is type_:
            return value
        folded = isinstance(value, Constant) and folding.cast(self.module.layout, kind, value, type_)
        return folded or self.define(type_, f"{kind} {flags}{value.typed} to {spell(type_)}")

    def binary(self, name: str, left: Val, right: Val, flags: str = "") -> Val:
        constant = isinstance(left, Constant) and isinstance(right, Constant)
        folded = constant and folding.binary(self.module.layout, name, left, right)  # type: ignore[arg-type]
        return folded or self.define(left.type, f"{name} {flags}{left.typed}, {right.text}")

    def negate(self, value: Val, flags: str = "") -> Val:
        folded = isinstance(value, Constant) and folding.negation(value)
        return folded or self.define(value.type, f"fneg {flags}{value}")

    def compare(self, instruction: str, predicate: str, left: Val, right: Val, type_: Type, flags: str = "") -> Val:
        both = constants(left, right)
        folded = both and folding.comparison(self.module.layout, predicate, type_, *both)
        return folded or self.define(type_, f"{instruction} {flags}{predicate} {left.typed}, {right.text}")

    def extract_element(self, vector: Val, index: Val) -> Val:
        folded = (both := constants(vector, index)) and folding.lane_extraction(*both)
        return folded or self.define(element_of(vector.type), f"extractelement {vector.typed}, {index.typed}")

    def insert_element(self, vector: Val, value: Val, index: Val) -> Val:
        folded = (known := constants(vector, value, index)) and folding.lane_insertion(*known)
        return folded or self.define(vector.type, f"insertelement {vector.typed}, {value.typed}, {index.typed}")

    def extract(self, container: Val, position: Sequence[int], type_: Type) -> Val:
        folded = isinstance(container, Constant) and folding.extraction(container, position)
        return folded or self.define(type_, f"extractvalue {container.typed}, {_indices(tuple(position))}")

    def insert(self, container: Val, value: Val, position: Sequence[int]) -> Val:
        folded = (both := constants(container, value)) and folding.insertion(both[0], both[1], position)
        return folded or self.define(
            container.type, f"insertvalue {container.typed}, {value.typed}, {_indices(tuple(position))}"
        )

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
        version = self.module.catalog.version
        signature, claimed, mangled = signature_of(name, version), result, list(overloads or ())
        if signature and (overloads is None or on_record(name, version)):
            result = returned_type(signature, claimed, mangled)
            check_call(name, signature, result, arguments)
            if overloads is None:
                mangled = overloaded_types(signature, result, arguments)
        callee = identifier("@", symbol := ".".join([name, *map(mangle, mangled)]))
        types, declared = [argument.type for argument in arguments], signature.parameters if signature else []
        variadic = "..." in declared
        type_ = LLVMFunctionType(result, tuple(types[: len(declared) - 1] if variadic else types), variadic)
        self.module.declare(symbol, type_)
        prefix += f"addrspace({space}) " if (space := self.module.layout.program_space) else ""
        call = f"call {prefix}{spell(type_ if variadic else result)} {callee}({joined(written or arguments)}){suffix}"
        value = self.define(result, call)
        return value if result is claimed else Mistyped(claimed, name, result)
