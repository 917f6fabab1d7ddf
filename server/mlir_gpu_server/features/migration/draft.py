"""An op on its way to another version, and what it may ask of the ops around it."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.document.tree import Block, Operation, Region, Scope
from mlir_gpu_grammar.ir.attributes import Attribute, DenseElementsAttr, IntegerAttr, wrapped
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.printing.files import result_group
from mlir_gpu_grammar.syntax.form import OpForm, groups_of
from mlir_gpu_grammar.syntax.shape import Shape

from .values import NoEquivalentError

_CONSTANTS = ("llvm.mlir.constant", "arith.constant")


class Operand(NamedTuple):
    text: str  # such as `%a#1`
    type: Type


class Additions:
    """The values and declarations that rewrites have added to a section so far."""

    def __init__(self) -> None:
        self.values: dict[tuple[Block, str], str] = {}
        self.symbols: set[tuple[Region, str]] = set()
        self.stems = Counter[tuple[Scope, str]]()

    def fresh_name(self, stem: str, region: Region) -> str:
        while True:
            number = self.stems[region.scope, stem]
            self.stems[region.scope, stem] += 1
            name = f"%{stem}_{number}" if number else f"%{stem}"
            if not any(region.scope.mentioning(name)) and not region.resolve(name):
                return name


def operand_texts(shape: Shape, names: tuple[str, ...]) -> list[str]:
    return [names[slot] + (f"#{result}" if end - start > 1 else "") for slot, result, (start, end) in shape.uses]


class Draft:
    def __init__(self, op: Operation, shape: Shape, additions: Additions) -> None:
        self.op = op
        self.name = shape.name
        operands = list(map(Operand, operand_texts(shape, op.names), shape.operand_types))
        self.operands = {name: operands[group] for name, group in shape.operand_groups.items()}
        self.results = {name: shape.result_types[group] for name, group in shape.result_groups.items()}
        self.attributes = dict(shape.attributes)
        self.settled: dict[str, Attribute] = {}  # attributes that a change has put in the next version's terms
        self.values: dict[tuple[Block, str], str] = {}  # the names of new ops that go before it, by their text
        self.declarations: dict[tuple[Region, str], tuple[Operation, str]] = {}  # with the op that each precedes
        self.result_names = [result_group(op.names[each.slot], each.size) for each in shape.bindings]
        self.following: list[str] = []  # new ops that go after it
        self.generic = shape.generic
        self._additions = additions

    def form(self, version: str) -> OpForm:
        form = OpForm(self.name, catalog(version).op(self.name))
        form.attributes = dict(self.attributes)
        form.operand_groups = groups_of({name: len(group) for name, group in self.operands.items()})
        form.result_groups = groups_of({name: len(group) for name, group in self.results.items()})
        form.operand_types = [operand.type for group in self.operands.values() for operand in group]
        form.result_types = [type_ for group in self.results.values() for type_ in group]
        form.name_enums(catalog(version).enum)
        return form

    @property
    def operand_texts(self) -> list[str]:
        return [operand.text for group in self.operands.values() for operand in group]

    def constant(self, operand: Operand) -> int | None:
        """The integer that it is, or that fills it."""
        value = self.op.region.resolve(operand.text.partition("#")[0])
        if not value or not isinstance(value.owner, Operation):
            return None
        match value.owner.shape.attributes.get("value") if value.owner.name in _CONSTANTS else None:
            case IntegerAttr(value=number):
                return wrapped(operand.type, number)
            case DenseElementsAttr(value=(int(number),)):
                return number
        return 0 if value.owner.name == "llvm.mlir.zero" else None

    def results_are_used(self) -> bool:
        for value in self.op.results:
            for node in self.op.region.scope.mentioning(value.name):
                uses = node.shape.uses if isinstance(node, Operation) else ()
                if any(node.names[use.slot] == value.name for use in uses) and node.region.resolve(value.name) is value:
                    return True
        return False

    def add(self, stem: str, text: str, type_: Type) -> Operand:
        """The result of a new op before this one, or of the same op that was added earlier in its block."""
        key = self.op.block, text
        name = self._additions.values.get(key) or self.values.get(key)
        if not name:
            name = self.values[key] = self._additions.fresh_name(stem, self.op.region)
        return Operand(name, type_)

    def add_constant(self, value: IntegerAttr) -> Operand:
        return self.add(f"c{value.value}_{value.type}", f"llvm.mlir.constant({value}) : {value.type}", value.type)

    def cast_operand(self, name: str, type_: Type) -> None:
        text, old = self.operands[name][0]
        if old is not type_:
            self.operands[name] = [self.add("cast", f"llvm.bitcast {text} : {old} to {type_}", type_)]

    def cast_result(self, type_: Type, cast: str = "llvm.bitcast") -> None:
        """Gives its one result this type. The result's name goes to a `cast` back, so that its users stay."""
        ((group, (old,)),) = self.results.items()
        self.results[group] = [type_]
        if old is not type_ and self.result_names:
            name, self.result_names = self.result_names[0], [self._additions.fresh_name("uncast", self.op.region)]
            self.following.insert(0, f"{name} = {cast} {self.result_names[0]} : {type_} to {old}")

    def declare(self, symbol: str, signature: str) -> None:
        """A function in the nearest symbol table, unless that has one of this name."""
        member = next((op for op in self.op.ancestors() if op.region.may_be_symbol_table), None)
        if member is None:
            raise NoEquivalentError(f"it becomes a call of @{symbol}, and is in no function")
        if symbol not in member.region.symbols and (member.region, symbol) not in self._additions.symbols:
            self.declarations[member.region, symbol] = member, f"llvm.func @{symbol}{signature}"

    def keep_additions(self) -> None:
        self._additions.values.update(self.values)
        self._additions.symbols.update(self.declarations)
