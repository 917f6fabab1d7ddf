"""Converts the ops of the source dialects into llvm, nvvm and rocdl ops, writing each block afresh from top to bottom.

A value has its `source_type` and, as `type`, the LLVM type that stands for it, so no casts are needed in between. A
conversion may create ops of any dialect: those of a source dialect are converted on the spot.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.catalog import Catalog, dialect_of
from mlir_gpu_grammar.document.dominance import post_order
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import VOID, ArrayType, LLVMFunctionType, StructType
from mlir_gpu_grammar.ir.types import I1, I64, FloatType, Type, VectorType, element_of
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import Block, LimitError, Op, Region, TooLargeError, Value, blame
from .forms import attribute_from, new_form
from .loading import load
from .types import llvm_type, signature_of

FINAL_DIALECTS = ("llvm.", "nvvm.", "rocdl.")
Values = Sequence[Value]
# Returns what replaces the op's results: one value, several, or None if it has none.
Conversion = Callable[["Converter", Op], Value | Values | None]
_CONVERSIONS: dict[str, Conversion] = {}


def converts(*names: str) -> Callable[[Conversion], Conversion]:
    def register(function: Conversion) -> Conversion:
        _CONVERSIONS.update(dict.fromkeys(names, function))
        return function

    return register


@dataclass
class ModuleState:
    """What the conversions of one module's functions share."""

    catalog: Catalog
    vendor: str  # "nvidia" or "amd"
    chip: str | None
    line_of: Callable[[Operation], int] | None  # counted from 0; None for an op that is lowered by itself
    for_assembly: bool = False  # whether the IR goes on to a back end
    on_device: bool = False  # whether it is a `gpu.module`, written or outlined
    own: dict[str, OpForm] = field(default_factory=dict)  # the symbols that the file gives it
    symbols: dict[str, Op] = field(default_factory=dict)  # the declarations and globals that conversions added


class Converter:
    def __init__(self, module: ModuleState, root: Op) -> None:
        self.module = module
        self.catalog = module.catalog
        self.on_device = module.on_device
        self.root = root  # the function or global in hand
        self.origin: Operation = root.origin  # new ops keep the source line of the op being converted
        self.block = Block()  # where new ops go
        self.produced = self.block.ops  # what `root` has become
        ops = list(root.walk())
        self.unused = {value for op in ops for value in op.results} - {value for op in ops for value in op.operands}
        self._created: Counter[Operation] = Counter()  # ops, by their origin
        self._entry: Block | None = None
        self._blocks: list[Block] = []
        self._replaced: dict[Value, Value] = {}

    def run(self) -> list[Op]:
        self.convert(self.root)
        self._resolve_operands(self.produced)
        return self.produced

    def run_on_body(self) -> None:
        """Leaves the function itself as it is."""
        self.root.regions = [self.convert_region(region) for region in self.root.regions]
        self._resolve_operands([self.root])

    def _resolve_operands(self, tops: list[Op]) -> None:
        for op in (inner for top in tops for inner in top.walk()):
            op.operands = list(map(self.resolved, op.operands))

    # Converting what exists

    def convert(self, op: Op) -> None:
        checkpoint()
        outer, self.origin = self.origin, op.origin
        try:
            self.retype(op.results)
            if op.name.startswith(FINAL_DIALECTS):
                self.block.ops.append(op)
                op.regions = [self.convert_region(region) for region in op.regions]
            else:
                load(dialect_of(op.name))
                if op.name not in _CONVERSIONS:
                    raise LimitError("mlir-gpu has no lowering for this op")
                made = _CONVERSIONS[op.name](self, op)
                for old, new in zip(op.results, [made] if isinstance(made, Value) else made or (), strict=True):
                    self.replace(old, new)
        except Exception as error:
            raise blame(error, op) from error.__cause__ or error
        self.origin = outer

    def convert_region(self, region: Region, prologue: Callable[[], Block] | None = None) -> Region:
        """A function's body. `prologue` may start it with a block of its own, which the old entry's ops then join."""
        outer = self.block, self._blocks, self._entry
        self._blocks, self._entry = [], None
        self.convert_blocks(region, prologue() if prologue else None)
        converted = Region(self._blocks)
        self.block, self._blocks, self._entry = outer
        return converted

    def convert_blocks(self, region: Region, entry: Block | None = None) -> None:
        """Appends a region's blocks to the function. With `entry`, the first one's ops go to the current block."""
        for block in region.blocks:
            self.retype(block.arguments)
        edges, before = region.edges(), self._blocks
        reached = post_order(region.blocks[0], edges)[::-1] if len(region.blocks) > 1 else []
        parts: dict[Block, list[Block]] = {block: [] for block in region.blocks}
        for block in dict.fromkeys([*reached, *region.blocks]):  # definitions before uses, yet laid out as written
            self._blocks = parts[block]
            ops, block.ops = block.ops, []
            if not (entry and block is region.blocks[0]):
                self.start(block)
            for op in ops:
                self.convert(op)
        self._blocks = before
        before += (block for part in parts.values() for block in part)

    def inline(self, block: Block, arguments: Values = ()) -> Op:
        """Converts all of a block but its terminator, here, and returns that. A block can be inlined once."""
        self.retype(block.arguments)
        for old, new in zip(block.arguments, arguments, strict=True):
            self.replace(old, new)
        for op in block.ops[:-1]:
            self.convert(op)
        return block.ops[-1]

    def retype(self, values: Values) -> None:
        for value in values:
            value.type = self.llvm_type(value.source_type)

    def llvm_type(self, type_: Type) -> Type:
        return llvm_type(type_)

    def replace(self, old: Value, new: Value) -> None:
        assert old.type is new.type, f"{new.type} in place of {old.type}"
        self._replaced[old] = new

    def resolved(self, value: Value) -> Value:
        while value in self._replaced:
            value = self._replaced[value]
        return value

    def viewed_as(self, value: Value, source_type: Type) -> Value:
        """The same value under a source type that it stands for, to hand to an op of a source dialect."""
        view = Value(source_type)
        self.retype([view])
        self.replace(view, value)
        return view

    def constant_of(self, value: Value) -> a.Attribute | None:
        """Known only once its definition has been converted."""
        definer = self.resolved(value).definer
        return definer.form.attributes["value"] if definer and definer.name == "llvm.mlir.constant" else None

    # Creating ops

    def spend(self, ops: int) -> None:
        """Of those that the source op in hand may be lowered to."""
        self._created[self.origin] += ops
        if self.module.line_of is None and self._created[self.origin] > limits.INSTANCE_OPS:
            raise TooLargeError(limits.TOO_LONG_TO_SHOW)
        if self._created[self.origin] > limits.UNROLLED_OPS:
            raise TooLargeError(limits.UNROLLS_TOO_FAR)

    def create(
        self,
        name: str,
        operands: Mapping[str, Values],
        results: Sequence[Type] = (),
        successors: Sequence[Block] = (),
        /,  # so that a user's attribute can have any name
        **attributes: a.Attribute | None,
    ) -> Op:
        """Operands go by their catalog names. An attribute that is None is left out."""
        self.spend(1)
        final = name.startswith(FINAL_DIALECTS)
        types = {group: [v.type if final else v.source_type for v in values] for group, values in operands.items()}
        given = {key: value for key, value in attributes.items() if value}
        form = new_form(self.catalog, name, types, list(map(self.llvm_type, results)) if final else results, given)
        op = Op(form, [value for group in form.operand_groups for value in operands.get(group, ())], self.origin)
        op.successors = successors
        for result, type_ in zip(op.results, results, strict=True):
            result.source_type = type_
        self.convert(op)
        return op

    def op(self, name: str, *operands: Value, type: Type | None = None, **attributes: a.Attribute | None) -> Value:
        """One with a single result, by default of its first operand's type. The last group takes any spare operands."""
        spec = self.catalog.op(name)
        names = list(spec.operands) if spec else []
        groups = {group: operands[at : at + 1 if group != names[-1] else None] for at, group in enumerate(names)}
        return self.create(name, groups, [type or operands[0].source_type], (), **attributes).results[0]

    def attribute(self, text: str) -> a.Attribute:
        """From its MLIR spelling, such as `#llvm.linkage<internal>`. Never for text that came from the user."""
        return attribute_from(self.catalog, text)

    def enum(self, name: str, keyword: str) -> a.IntegerAttr:
        """For an enum that is stored as an i64, such as `llvm.ICmpPredicate`."""
        return a.IntegerAttr(I64, self.catalog.enum(name).number(keyword))

    def constant(self, type_: Type, number: float) -> Value:
        """A scalar, or a splat of a one-dimensional vector."""
        target = self.llvm_type(type_)
        scalar = element_of(target)
        bits = scalar.format.encode(float(number)) if isinstance(scalar, FloatType) else a.wrapped(scalar, int(number))
        value: a.Attribute
        if isinstance(target, VectorType):
            value = a.DenseElementsAttr(target, (bits,))
        else:
            value = a.FloatAttr(scalar, bits) if isinstance(scalar, FloatType) else a.IntegerAttr(scalar, bits)
        return self.op("llvm.mlir.constant", type=type_, value=value)

    def poison(self, type_: Type) -> Value:
        return self.op("llvm.mlir.poison", type=type_)

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        """Of integers or pointers."""
        type_ = left.type.with_element(I1) if isinstance(left.type, VectorType) else I1
        return self.op("llvm.icmp", left, right, type=type_, predicate=self.enum("llvm.ICmpPredicate", predicate))

    def extract(self, container: Value, *position: int) -> Value:
        type_ = container.type
        for index in position:
            assert isinstance(type_, ArrayType | StructType)
            type_ = type_.element if isinstance(type_, ArrayType) else type_.fields[index]
        at = a.DenseArrayAttr(I64, position)
        return self.op("llvm.extractvalue", container, type=type_, position=at) if position else container

    def insert(self, container: Value, value: Value, *position: int) -> Value:
        at = a.DenseArrayAttr(I64, position)
        return self.op("llvm.insertvalue", container, value, position=at) if position else value

    # Symbols

    def add_symbol(self, name: str, kind: str, **attributes: a.Attribute) -> a.SymbolRefAttr:
        """An `llvm.func` declaration or an `llvm.mlir.global`, added to the module unless one of this name has been."""
        form = new_form(self.catalog, kind, {}, (), {"sym_name": a.string_attr(name), **attributes})
        added = self.module.symbols.get(name)
        if not (present := added.form if added else self.module.own.get(name)):
            self.module.symbols[name] = Op(form, [], self.origin)
            self.module.symbols[name].regions = [Region([])]
        elif _identity(present) != _identity(form):
            type_ = form.value("function_type") or form.value("global_type")
            raise LimitError(f"it needs @{name} as a '{type_}', but the module has something else of that name")
        return a.SymbolRefAttr((name,))

    def unused_name(self, prefix: str) -> str:
        """The prefix and the first number that makes a name that the module does not have."""
        names = (f"{prefix}{number}" for number in count())
        return next(name for name in names if name not in self.module.symbols and name not in self.module.own)

    def call(self, callee: str, arguments: Values, results: Sequence[Type] = ()) -> list[Value]:
        """Of a library function, which this declares."""
        type_ = LLVMFunctionType(self.llvm_type(results[0]) if results else VOID, tuple(v.type for v in arguments))
        symbol = self.add_symbol(callee, "llvm.func", function_type=a.TypeAttr(type_))
        return self.create("llvm.call", {"callee_operands": arguments}, results, callee=symbol).results

    # Blocks

    def new_block(self, types: Sequence[Type] = ()) -> Block:
        block = Block(types, self.origin)
        self.retype(block.arguments)
        return block

    def start(self, block: Block) -> Block:
        """Appends it to the function, and makes it the one that new ops go to."""
        self._blocks.append(block)
        self.block, self._entry = block, self._entry or block
        return block

    @contextmanager
    def at_entry(self) -> Iterator[None]:
        """New ops go to the top of the function, where a stack slot is made once however often it is used."""
        if not self._entry:
            raise LimitError("it has no meaning outside a function")
        outer, self.block = self.block, Block()
        yield
        self._entry.ops[:0], self.block = self.block.ops, outer

    def jump(self, target: Block, values: Values = ()) -> None:
        self.create("llvm.br", {"destOperands": values}, (), [target])

    def jump_if(
        self, condition: Value, then: Block, otherwise: Block, then_values: Values = (), other_values: Values = ()
    ) -> None:
        operands = {"condition": [condition], "trueDestOperands": then_values, "falseDestOperands": other_values}
        self.create("llvm.cond_br", operands, (), [then, otherwise])

    def choose(
        self,
        condition: Value,
        types: Sequence[Type],
        then: Callable[[], Values],
        otherwise: Callable[[], Values] = tuple,
    ) -> Values:
        """An if-else that yields values of these types."""
        first, second, join = self.new_block(), self.new_block(), self.new_block(types)
        self.jump_if(condition, first, second)
        for block, body in ((first, then), (second, otherwise)):
            self.start(block)
            self.jump(join, body())
        return self.start(join).arguments

    def loop(
        self,
        start: Value,
        stop: Value,
        step: Value,
        initial: Values,
        body: Callable[[Value, Values], Values],
        predicate: str = "slt",
    ) -> Values:
        """A counted loop. `body` takes the counter and the carried values, and gives the next ones."""
        head = self.new_block([value.source_type for value in (start, *initial)])
        inside, after = self.new_block(), self.new_block()
        counter, *carried = head.arguments
        self.jump(head, [start, *initial])
        self.start(head)
        self.jump_if(self.compare(predicate, counter, stop), inside, after)
        self.start(inside)
        following = body(counter, carried)
        self.jump(head, [self.op("llvm.add", counter, step), *following])
        self.start(after)
        return carried


def _identity(symbol: OpForm) -> object:
    """What must agree for one symbol to serve as another."""
    if "function_type" in symbol.attributes:
        return signature_of(symbol)
    return symbol.name, *map(symbol.value, ("global_type", "addr_space", "value"))
